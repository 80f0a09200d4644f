#include "harness/run_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>

#include "store/host_list.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

enum Column : std::size_t { kToSubmit, kQueued, kRunning, kDone, kFailed, kCutShort };
constexpr std::array kColumns{"to submit", "queued", "running", "done", "failed", "unfinished"};
constexpr std::array kPhases{"each node", "groups", "all nodes", "scheduler", "stability"};

std::size_t row_of(const Job& job) { return job.stability ? kPhases.size() - 1 : static_cast<std::size_t>(job.scope); }

Column column_of(const Job& job, const Conclusion& conclusion) {
  if (!conclusion.failed.empty()) return kFailed;
  return conclusion.settled.size() == job.steps.size() ? kDone : kCutShort;
}

}  // namespace

std::string run_table(const Journal& journal, const std::vector<Job>& due,
                      const std::function<bool(const Job&)>& runs) {
  std::map<std::size_t, std::array<int, kColumns.size()>> counts;
  for (const Job& job : due) ++counts[row_of(job)][kToSubmit];
  for (const JobRecord& record : journal.jobs()) {
    if (!record.repaired.empty() || record.job.tidies != 0) continue;
    auto& row = counts[row_of(record.job)];
    if (record.conclusion)
      ++row.at(column_of(record.job, *record.conclusion));
    else
      ++row.at(runs(record.job) ? kRunning : kQueued);
  }
  std::string text = fmt::format("{:10}{:>11}\n", "Jobs", fmt::join(kColumns, ""));
  for (const auto& [phase, row] : counts) text += fmt::format("{:10}{:>11}\n", kPhases.at(phase), fmt::join(row, ""));
  return text;
}

std::string describe_job(const Job& job) {
  return fmt::format("job {} on {}", job.number, clipped(fold_hosts(job.nodes), 60));
}

}  // namespace shakedown
