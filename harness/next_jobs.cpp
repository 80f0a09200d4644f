#include "harness/next_jobs.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "harness/standings.hpp"

namespace shakedown {
namespace {

using Members = std::vector<Standing*>;
using Progress = Standing::Progress;

class Planner {
 public:
  Planner(const Plan& plan, const Journal& journal) : plan_(plan), journal_(journal), all_(standings(plan, journal)) {
    for (Standing& standing : all_) by_name_[standing.node] = &standing;
  }

  std::vector<Job> decide() && {
    add_tidying();
    if (journal_.cancelled()) return std::move(jobs_);
    add_retests();
    std::map<std::string, Members> classes;
    for (Standing& standing : all_)
      if (standing.node != kSchedulerNode) classes[standing.node_class].push_back(&standing);
    for (const auto& [name, members] : classes) add_phase(members);
    if (quiet())
      for (Standing& standing : all_)
        if (standing.node == kSchedulerNode) add({&standing}, Scope::controller);
    return std::move(jobs_);
  }

 private:
  Steps open_steps(const Members& members, Scope first, Scope last) const {
    Steps steps;
    for (int number = 1; number <= std::ssize(plan_.steps); ++number)
      if (const Scope scope = plan_.step(number).scope;
          scope >= first && scope <= last &&
          std::ranges::any_of(members, [&](const Standing* member) { return member->steps[number] == Progress::open; }))
        steps.push_back(number);
    return steps;
  }

  void add(const Members& members, Job job) {
    if (job.steps.empty()) return;
    job.number = static_cast<int>(journal_.jobs().size() + jobs_.size()) + 1;
    job.nodes.clear();
    for (Standing* member : members) {
      job.nodes.push_back(member->node);
      member->busy = true;
    }
    jobs_.push_back(std::move(job));
  }

  void add(const Members& members, Scope phase) {
    add(members, {.steps = open_steps(members, phase, phase), .scope = phase});
  }

  bool quiet() const {
    return jobs_.empty() &&
           std::ranges::all_of(journal_.jobs(), [](const JobRecord& job) { return job.conclusion.has_value(); });
  }

  Members members_of(const Job& job) const {
    Members members;
    for (const std::string& node : job.nodes) members.push_back(by_name_.at(node));
    return members;
  }

  // On the job's own nodes, where its files may be. Once those are gone, this host does what it can see.
  void add_tidying() {
    std::set<int> tidied;
    for (const JobRecord& record : journal_.jobs()) tidied.insert(record.job.tidies);
    for (const JobRecord& record : journal_.jobs()) {
      if (!record.conclusion || record.conclusion->untidy.empty() || tidied.contains(record.job.number)) continue;
      Job job{.steps = record.conclusion->untidy, .scope = record.job.scope, .tidies = record.job.number};
      Members members = members_of(record.job);
      std::erase_if(members, [&](const Standing* member) {
        return std::ranges::count(record.conclusion->lost, member->node) > 0;
      });
      if (!members.empty() && std::ranges::none_of(members, &Standing::busy)) add(members, job);
      if (!members.empty() || !quiet()) continue;
      job.scope = Scope::controller;
      add({&this_host_}, job);
    }
  }

  void add_retests() {
    std::set<std::pair<int, int>> followed;  // job and step
    for (const JobRecord& record : journal_.jobs())
      for (const int step : record.job.follows == 0 ? Steps{} : record.job.steps)
        followed.emplace(record.job.follows, step);
    for (const JobRecord& record : journal_.jobs()) {
      if (!record.conclusion || !record.repaired.empty() || record.job.stability) continue;
      // A retest that never got to measure anything has not been used up.
      const bool unused = record.job.attempt > 1 && record.conclusion->settled.empty() &&
                          (record.reopened || !record.conclusion->redo.empty());
      if (!unused && (record.conclusion->retest.empty() || record.job.attempt > plan_.retests)) continue;
      Job job = record.job;
      job.follows = job.number;
      if (!unused) {
        job.steps = record.conclusion->retest;
        ++job.attempt;
      }
      std::erase_if(job.steps, [&](int step) { return followed.contains({job.follows, step}); });
      if (job.steps.empty()) continue;
      const Members members = members_of(job);
      if (std::ranges::all_of(members, [](const Standing* member) { return !member->busy && member->absence.empty(); }))
        add(members, job);
    }
  }

  // Each link of a chain has a job to itself. A node that has failed is not loaded for another.
  Steps next_on_node(const Standing& member, Steps steps) const {
    const auto is_link = [&](int step) { return plan_.step(step).chain != 0; };
    if (member.has_failed())
      std::erase_if(steps, [&](int step) { return is_link(step) && plan_.step(step).chain != step; });
    const auto link = std::ranges::find_if(steps, is_link);
    steps.erase(link == steps.begin() && !steps.empty() ? link + 1 : link, steps.end());
    return steps;
  }

  // Whether any of them is in a job of that phase or an earlier one, or is about to be.
  bool at_work(const Members& members, Scope phase) const {
    std::set<std::string_view> working;
    const auto note = [&](const Job& job) {
      if (job.scope <= phase && !job.stability) working.insert(job.nodes.front());
    };
    for (const JobRecord& record : journal_.jobs())
      if (!record.conclusion) note(record.job);
    std::ranges::for_each(jobs_, note);
    return std::ranges::any_of(members, [&](const Standing* member) { return working.contains(member->node); });
  }

  static Members idle_and_fit(Members members, Scope phase) {
    std::erase_if(members, [&](const Standing* member) { return member->busy || !member->unfit_for(phase).empty(); });
    return members;
  }

  void add_phase(const Members& members) {
    // A node that has no fellows runs everything by itself.
    const Scope last = members.size() == 1 ? Scope::all_nodes : Scope::each_node;
    for (Standing* member : idle_and_fit(members, Scope::each_node))
      add({member}, {.steps = next_on_node(*member, open_steps({member}, Scope::each_node, last))});
    if (at_work(members, Scope::each_node)) return;
    const Members left_over = add_groups(members);
    if (at_work(members, Scope::all_nodes)) return;
    add_partnered(members, left_over);
    if (at_work(members, Scope::all_nodes)) return;
    if (const Members survivors = idle_and_fit(members, Scope::all_nodes); survivors.size() > 1)
      add(survivors, Scope::all_nodes);
  }

  // Neighbours go together, and a last one joins the group before it. Gives a node that found no group.
  Members add_groups(const Members& members) {
    Members waiting = idle_and_fit(members, Scope::group);
    std::erase_if(waiting, [&](Standing* member) { return open_steps({member}, Scope::group, Scope::group).empty(); });
    if (waiting.size() < 2) return waiting;
    const auto size = static_cast<std::size_t>(plan_.group_size);
    for (std::span<Standing*> rest = waiting; !rest.empty();) {
      const std::span<Standing*> group = rest.first(rest.size() > size + 1 ? size : rest.size());
      add({group.begin(), group.end()}, Scope::group);
      rest = rest.subspan(group.size());
    }
    return {};
  }

  void add_partnered(const Members& members, const Members& left_over) {
    Members proven = idle_and_fit(members, Scope::all_nodes);
    std::erase_if(proven, [&](const Standing* member) {
      for (int number = 1; number <= std::ssize(plan_.steps); ++number)
        if (plan_.step(number).scope == Scope::group && member->steps[number] == Progress::settled) return false;
      return true;
    });
    for (Standing* member : idle_and_fit(members, Scope::group)) {
      const bool suspect = !member->broken.empty() && !member->doubted;
      if (!suspect && std::ranges::find(left_over, member) == left_over.end()) continue;
      std::erase(proven, member);
      if (proven.empty()) return;
      add({member, proven.back()},
          {.steps = suspect ? member->broken : open_steps({member}, Scope::group, Scope::group),
           .scope = Scope::group,
           .partner = proven.back()->node,
           .suspect = suspect});
      proven.pop_back();
    }
  }

  const Plan& plan_;
  const Journal& journal_;
  std::vector<Standing> all_;
  std::unordered_map<std::string_view, Standing*> by_name_;
  Standing this_host_{kSchedulerNode};
  std::vector<Job> jobs_;
};

}  // namespace

std::vector<Job> next_jobs(const Plan& plan, const Journal& journal) { return Planner(plan, journal).decide(); }

}  // namespace shakedown
