#include "harness/stability/mix.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <unordered_map>

namespace shakedown {
namespace {

// Nodes stand idle while the machine empties for a job on all of them, so each has this many others in between.
constexpr std::size_t kJobsBetweenWholeOnes = 4;
// A node whose own jobs keep going wrong rests for twice as long after each, up to so many times the first rest.
constexpr double kLongestRest = 32;

struct Past {
  int failures = 0;  // of its own jobs, in a row
  bool suspect = false;
  double last_ended = 0;
};

class Mix {
 public:
  Mix(const Plan& plan, const Journal& journal) : plan_(plan), journal_(journal) {
    for (const JobRecord& record : std::span(journal.jobs()).subspan(journal.stability().first_job - 1)) {
      const Job& job = record.job;
      if (!job.stability) continue;
      std::size_t& since = since_whole_[plan.site.class_of(job.nodes.front())];
      since = job.scope == Scope::all_nodes ? 0 : since + job.nodes.size();
      if (!record.conclusion || record.conclusion->void_job) continue;
      for (const std::string& node : job.nodes) {
        Past& past = pasts_[node];
        past = {completed(record) ? 0 : past.failures + (job.nodes.size() == 1 ? 1 : 0), !completed(record),
                record.ended};
      }
    }
  }

  bool resting(const std::string& node, double now) {
    const Past& past = pasts_[node];
    const double rest =
        std::max(1.0, plan_.site.settle_seconds()) * std::min(std::exp2(past.failures - 1), kLongestRest);
    return past.failures > 0 && now < past.last_ended + rest;
  }

  // `size` counts the class's nodes that are at work or idle.
  void fill(const std::string& node_class, Words idle, std::size_t size) {
    // After a job has gone wrong, each of its nodes shows alone whether it was at fault.
    for (const std::string& node : idle)
      if (pasts_[node].suspect) add(draw(node_class, Scope::each_node), {node});
    std::erase_if(idle, [&](const std::string& node) { return pasts_[node].suspect; });
    if (idle.empty()) return;

    const auto since = since_whole_.find(node_class);
    if (const int step = draw(node_class, Scope::all_nodes);
        step != 0 && (since == since_whole_.end() || since->second >= kJobsBetweenWholeOnes * size)) {
      if (idle.size() == size) add(step, idle);
      return;
    }
    for (std::size_t left = idle.size(); left > 1; --left) std::swap(idle[left - 1], idle[random_() % left]);
    while (!idle.empty()) {
      const int shared = idle.size() > 1 && random_() % 2 == 0 ? draw(node_class, Scope::group) : 0;
      const std::size_t nodes = shared == 0 ? 1 : std::min(idle.size(), group_size(size));
      const auto first = idle.end() - static_cast<std::ptrdiff_t>(nodes);
      add(shared == 0 ? draw(node_class, Scope::each_node) : shared, {first, idle.end()});
      idle.erase(first, idle.end());
    }
  }

  std::vector<Job> jobs() && { return std::move(jobs_); }

 private:
  // One of the mix's steps of this scope; 0 if there is none.
  int draw(const std::string& node_class, Scope scope) {
    Steps choices;
    for (int number = 1; number <= std::ssize(plan_.steps); ++number)
      if (const Step& step = plan_.step(number);
          step.stability && step.scope == scope && (step.node_class.empty() || step.node_class == node_class))
        choices.push_back(number);
    return choices.empty() ? 0 : choices[random_() % choices.size()];
  }

  // A power of two, up to half the class.
  std::size_t group_size(std::size_t nodes) {
    return std::size_t{2} << (random_() % std::max<std::size_t>(1, std::bit_width(nodes / 4)));
  }

  void add(int step, Words nodes) {
    std::ranges::sort(nodes);
    const int number = static_cast<int>(journal_.jobs().size() + jobs_.size()) + 1;
    jobs_.push_back({.number = number,
                     .nodes = nodes,
                     .attempt = number,
                     .steps = {step},
                     .scope = plan_.step(step).scope,
                     .stability = true});
  }

  const Plan& plan_;
  const Journal& journal_;
  std::unordered_map<std::string, Past> pasts_;
  std::map<std::string, std::size_t> since_whole_;  // by class: its nodes' jobs since the last on all of them
  std::mt19937_64 random_{(static_cast<std::uint64_t>(plan_.stability.seed) << 32U) + journal_.jobs().size()};
  std::vector<Job> jobs_;
};

}  // namespace

bool completed(const JobRecord& record) {
  return record.conclusion && !record.conclusion->wrong && record.conclusion->settled == record.job.steps;
}

std::vector<Job> next_in_mix(const Plan& plan, const Journal& journal, std::span<const Standing> standings,
                             const std::function<bool(const std::string&)>& usable, double now) {
  Mix mix(plan, journal);
  std::map<std::string, std::pair<Words, std::size_t>> classes;
  for (const Standing& standing : standings) {
    if (!standing.unfit_for_stability().empty() || journal.stability().left_out.contains(standing.node) ||
        !usable(standing.node) || mix.resting(standing.node, now))
      continue;
    auto& [idle, size] = classes[standing.node_class];
    if (!standing.busy) idle.push_back(standing.node);
    ++size;
  }
  for (const auto& [name, nodes] : classes) mix.fill(name, nodes.first, nodes.second);
  return std::move(mix).jobs();
}

}  // namespace shakedown
