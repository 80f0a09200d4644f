#include "harness/standings.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace shakedown {
namespace {

using Progress = Standing::Progress;

bool among(const auto& list, const auto& item) { return std::ranges::find(list, item) != list.end(); }

Standing fresh_standing(const Plan& plan, const std::string& node, const std::string& node_class) {
  Standing standing{node, node_class, {Progress::not_planned}};
  for (const Step& step : plan.steps) {
    const bool planned = step.scope == Scope::controller
                             ? node == kSchedulerNode
                             : node != kSchedulerNode && (step.node_class.empty() || step.node_class == node_class);
    standing.steps.push_back(planned && !step.stability ? Progress::open : Progress::not_planned);
  }
  return standing;
}

void count_job(Standing& standing, const JobRecord& record, const Steps& steps, const Conclusion& conclusion) {
  const Job& job = record.job;
  for (const int step : steps) {
    Progress& progress = standing.steps.at(step);
    if (among(conclusion.settled, step)) {
      progress = Progress::settled;
      std::erase(standing.broken, step);
    }
    if (progress == Progress::settled || record.reopened || among(conclusion.redo, step)) continue;
    progress = Progress::given_up;
    if (job.scope == Scope::group && among(conclusion.broken, step) && !among(standing.broken, step))
      standing.broken.push_back(step);
  }
  standing.failed.at(static_cast<std::size_t>(job.scope)) &= job.follows == 0 || conclusion.settled.empty();
  if (record.reopened || !conclusion.redo.empty()) return;
  standing.doubted |= job.suspect;
  if (job.nodes.size() == 1 && conclusion.segments == 0) standing.absence = conclusion.detail;
}

using ByName = std::unordered_map<std::string_view, Standing*>;

void count_on_all(const Plan& plan, const JobRecord& record, const Conclusion& conclusion, const ByName& by_name,
                  int class_size) {
  // What a node had to do by itself, it owes again once it has fellows: none of that crossed the fabric.
  Steps steps = record.job.steps;
  if (record.job.nodes.size() == 1 && class_size > 1)
    std::erase_if(steps, [&](int step) {
      return plan.step(step).scope == Scope::group || plan.step(step).scope == Scope::all_nodes;
    });
  for (const std::string& node : record.job.tested()) count_job(*by_name.at(node), record, steps, conclusion);
  for (const std::string& node : conclusion.failed)
    by_name.at(node)->failed.at(static_cast<std::size_t>(record.job.scope)) = true;
  if (record.reopened) return;
  for (const std::string& node : conclusion.lost) by_name.at(node)->absence = conclusion.detail;
}

}  // namespace

bool Standing::has_failed() const { return unstable || among(failed, true); }

std::string Standing::unfit_for(Scope phase) const {
  if (!absence.empty()) return absence;
  if (std::any_of(failed.begin(), failed.begin() + static_cast<int>(phase), [](bool bad) { return bad; }))
    return "the node was left out, having failed already";
  return phase == Scope::all_nodes && !broken.empty() ? "the node was left out, since its group's job broke" : "";
}

std::string Standing::unfit_for_stability() const {
  if (node == kSchedulerNode) return "it is no node";
  if (has_failed()) return "the node was left out, having failed already";
  return absence;
}

std::vector<Standing> standings(const Plan& plan, const Journal& journal) {
  std::vector<Standing> all;
  for (const std::string& node : journal.nodes()) all.push_back(fresh_standing(plan, node, plan.site.class_of(node)));
  std::unordered_map<std::string, int> class_sizes;
  for (const Standing& standing : all) ++class_sizes[standing.node_class];
  if (std::ranges::count(plan.steps, Scope::controller, &Step::scope) > 0 && !among(journal.nodes(), kSchedulerNode))
    all.push_back(fresh_standing(plan, kSchedulerNode, ""));
  ByName by_name;
  for (Standing& standing : all) by_name[standing.node] = &standing;

  for (const JobRecord& record : journal.jobs()) {
    if (!record.conclusion) {
      for (const std::string& node : record.job.nodes)
        if (by_name.contains(node)) by_name.at(node)->busy = true;
      continue;
    }
    const Conclusion& conclusion = *record.conclusion;
    for (const std::string& node : record.job.stability ? conclusion.failed : Words{})
      by_name.at(node)->unstable |= !among(record.repaired, node);
    if (!record.repaired.empty() || record.job.stability || record.job.tidies != 0) continue;
    count_on_all(plan, record, conclusion, by_name, class_sizes[by_name.at(record.job.nodes.front())->node_class]);
  }
  return all;
}

}  // namespace shakedown
