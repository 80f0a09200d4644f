#include "acceptance/links/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "acceptance/links/findings.hpp"

namespace shakedown {
namespace {

// More bad pairs than this in one set are counted, and not named.
constexpr std::size_t kMostNamedPairs = 200;

struct Fault {
  const LinkSet* set = nullptr;
  Explanation explanation;

  const MeasuredLink& example() const { return set->links[explanation.example]; }
  bool is_pair() const { return explanation.culprit == Culprit::pair; }
  bool is_of_node() const { return explanation.culprit <= Culprit::receiving && !explanation.only_under_load; }
};

bool has_link(const LinkSet& set, std::uint32_t node) {
  return std::ranges::any_of(set.links, [&](const MeasuredLink& link) { return link.from == node || link.to == node; });
}

class LinkJudge {
 public:
  LinkJudge(const Run& run, std::span<FigureVerdict> figures)
      : has_waivers_(!run.terms.waivers.empty()),
        matcher_(run),
        gathered_(gather_links(run, matcher_, figures)),
        figures_(figures),
        words_(run, matcher_, gathered_.wiring, figures) {
    for (const LinkSet& set : gathered_.sets)
      for (Explanation& explanation : explain(set, gathered_.wiring)) faults_.push_back({&set, std::move(explanation)});
    for (const Fault& fault : faults_)
      if (!fault.explanation.only_under_load && !fault.is_pair()) culprits_.push_back(&fault);
    // Pairs last, and only so many of them, as each bad pair is held against this list.
    const std::size_t most = culprits_.size() + kMostNamedPairs;
    for (const Fault& fault : faults_)
      if (fault.is_pair() && fault.set->matrix && culprits_.size() < most) culprits_.push_back(&fault);
  }

  std::vector<Blame> run() && {
    for (auto first = faults_.begin(); first != faults_.end();) {
      const auto last = std::find_if(first, faults_.end(), [&](const Fault& fault) { return fault.set != first->set; });
      blame({first, last});
      first = last;
    }
    for (const LinkSet& set : gathered_.sets)
      for (const MeasuredLink& link : set.links) conclude(set, link);
    for (auto& [key, entry] : entries_)
      if (entry.more > 0)
        blames_[entry.index].finding.message += fmt::format("; likewise in {} more of its kind", entry.more);
    for (Blame& blame : blames_) blame.finding.headline = link_headline(blame.finding.cause);
    return std::move(blames_);
  }

 private:
  struct Entry {
    std::size_t index = 0;  // into blames_
    std::size_t more = 0;
  };

  // The faults of one set.
  void blame(std::span<const Fault> faults) {
    std::vector<std::pair<const Fault*, Finding>> undecided;
    std::size_t pairs = 0;
    for (const Fault& fault : faults) {
      const Fault* known = fault.is_pair() ? known_cause(fault) : nullptr;
      Blame blame = words_.of(*fault.set, fault.explanation);
      if (fault.is_of_node()) name_rail(fault, blame.finding);
      if (blame.finding.verdict == Verdict::fail) mark_bad(fault);
      if (known != nullptr) {
        const Blame cause = words_.of(*known->set, known->explanation);
        blame.node = cause.node;
        blame.finding.cause = cause.finding.cause;
        blame.finding.part = cause.finding.part;
        if (known->is_of_node()) name_rail(*known, blame.finding);
      } else if (fault.is_pair() || fault.explanation.culprit == Culprit::fabric) {
        undecided.emplace_back(&fault, blame.finding);
      }
      if (fault.is_pair() && known == nullptr && ++pairs > kMostNamedPairs) blame.finding.part = "further pairs";
      // A waiver of the clause does not waive being slower than the others.
      if (has_waivers_ && !blame.finding.clause.empty() && fault.explanation.beyond_gap) {
        Blame by_fleet{blame.node, words_.of(*fault.set, fault.explanation, true).finding};
        by_fleet.finding.cause = blame.finding.cause;
        by_fleet.finding.part = blame.finding.part;
        add(std::move(by_fleet));
      }
      add(std::move(blame));
    }
    if (!undecided.empty()) name_suspects(*faults.front().set, undecided);
  }

  // A bad pair is put down to a fault that another set has found on its way, over the same network.
  const Fault* known_cause(const Fault& pair) const {
    const auto found = std::ranges::find_if(culprits_, [&](const Fault* other) {
      return other->set != pair.set && other->set->transport == pair.set->transport &&
             (pair.set->rail.empty() || other->set->rail == pair.set->rail) &&
             other->example().broken() == pair.example().broken() && !(other->is_pair() && pair.set->matrix) &&
             lies_on(other->explanation, pair.example(), gathered_.wiring) &&
             words_.of(*other->set, other->explanation).finding.verdict == Verdict::fail;
    });
    return found == culprits_.end() ? nullptr : *found;
  }

  // A node that is bad on one rail and good on another has a bad rail.
  void name_rail(const Fault& fault, Finding& finding) const {
    if (fault.set->rail.empty() || fault.example().broken()) return;
    const std::uint32_t node = fault.explanation.first;
    bool bad_elsewhere = false;
    for (const LinkSet& set : gathered_.sets) {
      if (set.metric != fault.set->metric || set.rail.empty() || set.rail == fault.set->rail || !has_link(set, node))
        continue;
      bad_elsewhere = std::ranges::any_of(culprits_, [&](const Fault* other) {
        return other->set->rail == set.rail && other->set->metric == set.metric && other->is_of_node() &&
               other->explanation.first == node;
      });
      if (bad_elsewhere) continue;
      finding.cause = "rail";
      return;
    }
    if (bad_elsewhere) finding.part.clear();
  }

  // Damaged data is never cleared by a good link: either end may have bad memory.
  void name_suspects(const LinkSet& set, const std::vector<std::pair<const Fault*, Finding>>& undecided) {
    const std::vector<std::string>& names = gathered_.wiring.nodes;
    std::vector<bool> in_doubt(set.links.size());
    for (const auto& [fault, finding] : undecided)
      for (const std::uint32_t index : fault->explanation.links) in_doubt[index] = true;
    // In a matrix, a link that is slow for a known reason would have shown a slow node too.
    std::vector<bool> cleared(names.size());
    for (std::size_t index = 0; index < set.links.size(); ++index)
      if (const MeasuredLink& link = set.links[index]; set.matrix ? !in_doubt[index] : !figures_[link.figure].slow)
        cleared[link.from] = cleared[link.to] = true;
    for (const auto& [fault, finding] : undecided)
      for (const std::uint32_t index : fault->explanation.links) {
        const MeasuredLink& link = set.links[index];
        for (const auto& [node, partner] : {std::pair(link.from, link.to), std::pair(link.to, link.from)})
          if ((link.broken() || !cleared[node]) && suspects_.emplace(node, set.metric, finding.clause).second)
            blames_.push_back({names[node], suspect_finding(finding, names[partner])});
      }
  }

  void mark_bad(const Fault& fault) {
    for (const std::uint32_t index : fault.explanation.links) {
      FigureVerdict& figure = figures_[fault.set->links[index].figure];
      figure.verdict = Verdict::fail;
      figure.judged = figure.slow = true;
    }
  }

  // The sizes of a sweep make one finding, that of the greatest gap.
  void add(Blame blame) {
    const Finding& finding = blame.finding;
    const auto gravity = [](const Finding& one) {
      return std::pair(one.verdict, std::abs(std::log(one.measured.value_or(1) / one.expected.value_or(1))));
    };
    const auto [entry, is_new] = entries_.try_emplace(
        {blame.node, finding.cause, finding.part, finding.metric, finding.clause}, Entry{blames_.size()});
    if (is_new) {
      blames_.push_back(std::move(blame));
      return;
    }
    ++entry->second.more;
    if (Blame& kept = blames_[entry->second.index]; gravity(finding) > gravity(kept.finding)) kept = std::move(blame);
  }

  void conclude(const LinkSet& set, const MeasuredLink& link) {
    FigureVerdict& figure = figures_[link.figure];
    figure.by_fleet = std::isfinite(set.gap) && !link.broken();
    figure.judged |= figure.by_fleet || link.retested();
    if (!link.retested()) return;
    FigureVerdict& retest = figures_[link.retest];
    figure.value = retest.value;
    retest.verdict = figure.verdict;
    retest.slow = figure.slow;
    retest.by_fleet = figure.by_fleet;
    retest.judged = true;
  }

  bool has_waivers_;
  Matcher matcher_;
  LinkSets gathered_;
  std::span<FigureVerdict> figures_;
  LinkFindings words_;
  std::vector<Fault> faults_;           // set by set
  std::vector<const Fault*> culprits_;  // those that can account for a pair of another set
  std::vector<Blame> blames_;
  std::map<std::array<std::string, 5>, Entry> entries_;
  std::set<std::tuple<std::uint32_t, const Metric*, std::string>> suspects_;
};

}  // namespace

std::vector<Blame> judge_links(const Run& run, std::span<FigureVerdict> figures) {
  return figures.empty() ? std::vector<Blame>() : LinkJudge(run, figures).run();
}

}  // namespace shakedown
