#include "harness/next_jobs.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <unordered_map>

namespace shakedown {

std::vector<Job> next_jobs(const Plan& plan, std::span<const std::string> nodes,
                           std::span<const JournalEntry> journal) {
  std::unordered_map<std::string_view, const JournalEntry*> latest;
  int number = 0;
  for (const JournalEntry& entry : journal) {
    latest[entry.job.node] = &entry;
    number = std::max(number, entry.job.number);
  }

  std::vector<int> every_step(plan.steps.size());
  std::iota(every_step.begin(), every_step.end(), 1);
  std::vector<Job> jobs;
  for (const std::string& node : nodes) {
    const JournalEntry* last = latest[node];
    if (!last) {
      jobs.push_back({++number, node, 1, every_step});
    } else if (!last->retest.empty() && last->job.attempt <= plan.retests) {
      jobs.push_back({++number, node, last->job.attempt + 1, last->retest});
    }
  }
  return jobs;
}

}  // namespace shakedown
