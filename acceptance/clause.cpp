#include "acceptance/clause.hpp"

#include <fmt/format.h>

#include <cmath>

#include "acceptance/findings.hpp"
#include "acceptance/wording.hpp"
#include "store/quantity.hpp"

namespace shakedown {

Clause::Clause(Docket& docket, const Criterion& criterion)
    : docket_(docket), criterion_(criterion), states_(docket.standings.size()) {
  tally.subject = describe_subject(criterion);
  tally.required = describe_limits(criterion);
  if (criterion.reference)
    tally.required += fmt::format(" (within {}% of {})", format_quantity(criterion.tolerance * 100, "", 12),
                                  describe_measured(*criterion.reference, criterion));
  if (criterion.share < 1)
    tally.required += fmt::format(" on {}% of the nodes", format_quantity(criterion.share * 100, "", 12));
}

bool Clause::is_owed_by(std::size_t node) const {
  const std::string& name = docket_.result.nodes[node].name;
  return node < docket_.selected && name != kSchedulerNode && docket_.matcher.holds_on(criterion_, name);
}

void Clause::consider(double value, const std::function<std::string()>& place, std::optional<std::size_t> figure) {
  const double room = margin(criterion_, value);
  if (tally.value && room >= tally.margin) return;
  tally.value = value;
  tally.margin = room;
  tally.worst = figure;
  place_ = place;
}

void Clause::count_met(std::size_t node) {
  ++tally.met;
  mark(node, State::met);
}

bool Clause::count_missed(std::size_t node, const Charge& charge) {
  const bool stands =
      criterion_.advisory || waiver_for(docket_.run.terms, docket_.result.nodes[node].name, charge) == nullptr;
  ++(stands ? tally.missed : tally.waived);
  mark(node, stands ? State::missed : State::waived);
  return stands;
}

void Clause::count_unmeasured(std::size_t node, const Finding& finding) {
  ++tally.unmeasured;
  mark(node, State::unknown);
  if (!criterion_.advisory && (docket_.standings[node].has_figure || node == docket_.cluster))
    docket_.charge(node, Verdict::incomplete, {.metric = finding.metric}, [&] { return finding; });
}

std::size_t Clause::count(State state) const { return static_cast<std::size_t>(std::ranges::count(states_, state)); }

// Waived nodes count neither for the share nor against it.
std::size_t Clause::needed() const {
  const auto nodes = static_cast<double>(count(State::met) + count(State::unknown) + count(State::missed));
  return static_cast<std::size_t>(std::ceil(criterion_.share * nodes * (1 - 1e-12)));
}

bool Clause::is_lost() const { return count(State::met) + count(State::unknown) < needed(); }

const Waiver* Clause::charge(std::size_t node, const Charge& charge, bool lost, const std::function<Finding()>& word) {
  const bool waived = waiver_for(docket_.run.terms, docket_.result.nodes[node].name, charge) != nullptr;
  const bool counts = !criterion_.advisory && (lost || waived);
  return docket_.charge(node, counts ? Verdict::fail : Verdict::pass, charge, [&] {
    Finding finding = word();
    finding.clause = criterion_.clause;
    finding.advisory = criterion_.advisory;
    if (!counts && !criterion_.advisory) finding.message += "; only a share of the nodes has to meet it";
    return finding;
  });
}

void Clause::hold_whole(double value, const Finding& about) {
  consider(value, [] { return ""; });
  if (meets(criterion_, value)) {
    count_met(docket_.cluster);
    return;
  }
  const Finding finding = with_miss(about, value, criterion_);
  const Charge missed{finding.metric, finding.part, finding.clause, finding.cause};
  count_missed(docket_.cluster, missed);
  charge(docket_.cluster, missed, true, [&] { return Finding(finding); });
}

CriterionVerdict Clause::conclude() && {
  if (is_lost())
    tally.verdict = Verdict::fail;
  else if (count(State::met) < needed() || tally.met + tally.missed + tally.waived == 0)
    tally.verdict = Verdict::incomplete;
  if (tally.value) {
    tally.measured = describe_measured(*tally.value, criterion_);
    tally.place = place_();
  }
  if (const std::size_t nodes = states_.size() - count(State::unseen) - count(State::waived);
      criterion_.share < 1 && nodes > 0) {
    tally.margin = static_cast<double>(count(State::met)) / static_cast<double>(nodes) / criterion_.share - 1;
    tally.measured =
        fmt::format("{} of {} nodes{}", count(State::met), nodes, tally.value ? "; the worst " + tally.measured : "");
  }
  return std::move(tally);
}

}  // namespace shakedown
