#include "harness/second_look.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "acceptance/judge.hpp"
#include "harness/collection.hpp"

namespace shakedown {
namespace {

bool measures(const Job& job) { return !job.stability && job.tidies == 0 && job.scope != Scope::controller; }

bool revise(const RunFiles& files, const std::string& node_class) {
  const Site& site = files.plan.site;
  Words nodes = files.journal.nodes();
  std::erase_if(nodes, [&](const std::string& node) { return site.class_of(node) != node_class; });
  const Run run = collect_so_far(files, nodes);
  const Judgement judgement = judge(run);
  std::set<std::pair<std::string, int>> slow = slow_steps(run, judgement);
  std::set<std::string> failed;
  for (const NodeVerdict& node : judgement.nodes)
    if (node.verdict == Verdict::fail) failed.insert(node.name);

  // From the newest job back, so that a node's latest job takes its failure, and a step's latest attempt its retest.
  bool changed = false;
  std::set<std::string> unmarked = failed;
  for (int number = static_cast<int>(files.journal.jobs().size()); number > 0; --number) {
    const JobRecord& record = files.journal.job(number);
    if (!record.conclusion || !record.repaired.empty() || !measures(record.job) ||
        site.class_of(record.job.nodes.front()) != node_class)
      continue;
    const Conclusion& old = *record.conclusion;
    Words now_failed;
    std::set<int> retest(old.retest.begin(), old.retest.end());
    for (const std::string& node : record.job.tested()) {
      if (unmarked.erase(node) > 0 || (failed.contains(node) && std::ranges::count(old.failed, node) > 0))
        now_failed.push_back(node);
      for (const int step : old.settled)
        if (slow.erase({node, step}) > 0 && files.plan.step(step).can_be_retested()) retest.insert(step);
    }
    if (now_failed == old.failed && retest.size() == old.retest.size()) continue;
    files.journal.revise(number, now_failed, {retest.begin(), retest.end()});
    changed = true;
  }
  return changed;
}

}  // namespace

bool SecondLook::take(const RunFiles& files, const std::vector<Job>& due) {
  const Site& site = files.plan.site;
  std::map<std::string, const Job*> latest;
  std::set<std::string> at_work;
  for (const JobRecord& record : files.journal.jobs()) {
    if (!measures(record.job)) continue;
    const std::string node_class = site.class_of(record.job.nodes.front());
    latest[node_class] = &record.job;
    if (!record.conclusion) at_work.insert(node_class);
  }
  for (const Job& job : due)
    if (const std::string node_class = site.class_of(job.nodes.front());
        measures(job) && latest.contains(node_class) && job.scope == latest.at(node_class)->scope)
      at_work.insert(node_class);

  bool changed = false;
  for (const auto& [node_class, job] : latest)
    if (!at_work.contains(node_class) && std::exchange(last_seen_[node_class], job->number) != job->number)
      changed |= revise(files, node_class);
  return changed;
}

}  // namespace shakedown
