// Criteria on measured figures: each by itself, their variation, or their total, mean or median.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "acceptance/clause.hpp"
#include "acceptance/contract.hpp"
#include "acceptance/criteria.hpp"
#include "acceptance/findings.hpp"
#include "acceptance/outliers.hpp"
#include "acceptance/wording.hpp"
#include "store/likeness.hpp"
#include "store/link_figures.hpp"
#include "store/pattern.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

using State = Clause::State;

class Hearing {
 public:
  Hearing(Docket& docket, std::size_t index, bool whole_run)
      : docket_(docket),
        table_(docket.table),
        index_(index),
        criterion_(docket.run.criteria[index]),
        clause_(docket, criterion_),
        whole_run_(whole_run) {}

  CriterionVerdict hold() && {
    for (std::size_t node = 0; node < docket_.selected; ++node)
      if (clause_.is_owed_by(node)) owing_[docket_.result.nodes[node].node_class].push_back(node);
    for (const Docket::Stretch stretch : docket_.stretches) {
      const std::uint32_t row = docket_.row(stretch.front());
      // The retest of a link has been put in the place of its first figure.
      if (table_.parameters[row].contains(kRetest) && !criterion_.parameters.contains(kRetest)) continue;
      if (std::ranges::binary_search(docket_.matcher.candidates(row), index_) &&
          std::ranges::includes(table_.parameters[row], criterion_.parameters))
        hear(stretch);
    }
    find_unmeasured();
    count_gaps();
    if (is_sum()) return conclude_sums();
    charge_misses();
    return std::move(clause_).conclude();
  }

 private:
  enum class Seen : std::uint8_t { nothing, stand_in, figure };
  struct Gap {
    std::size_t node = 0;
    std::uint32_t row = 0;  // of another node
    std::size_t parts = 0;
    std::size_t usual = 0;
  };
  struct Miss {
    std::size_t figure = 0;
    double value = 0;
  };

  bool is_sum() const { return criterion_.kind != CriterionKind::each && criterion_.kind != CriterionKind::variation; }

  void hear(Docket::Stretch stretch) {
    std::vector<Seen>& seen = seen_[table_.metric[docket_.row(stretch.front())]];
    seen.resize(docket_.standings.size());
    std::map<std::tuple<std::size_t, std::string_view, Facts>, std::pair<std::size_t, std::vector<double>>> repeats;
    for (const std::size_t index : stretch) {
      const FigureVerdict& figure = docket_.result.figures[index];
      if (figure.outcome == Outcome::not_applicable || !docket_.matcher.applies(criterion_, figure.row)) continue;
      const std::size_t node = docket_.node_of(index);
      if (std::isnan(figure.value)) {
        seen[node] = Seen::figure;
        count_valueless(index);
      } else if (criterion_.kind == CriterionKind::variation) {
        auto& pool = repeats[{node, table_.part[figure.row], work_of(table_.provenance[figure.row])}];
        pool.first = index;
        add_repeats(index, pool.second);
      } else {
        seen[node] = std::max(seen[node], is_sum() ? add_to_sum(index) : weigh(index, figure.value));
      }
    }
    find_gaps(stretch);
    for (const auto& [key, pool] : repeats)
      if (Seen& state = seen[std::get<0>(key)]; pool.second.size() > 1)
        state = std::max(state, weigh(pool.first, variation(pool.second)));
  }

  // A node owes as many parts with these parameters as most of its class have. Jobs of several nodes need not all be of
  // one size, and so are left out.
  void find_gaps(Docket::Stretch stretch) {
    if (criterion_.kind == CriterionKind::variation || !is_owed_by_nodes(table_.metric[docket_.row(stretch.front())]))
      return;
    std::vector<std::size_t> parts(docket_.standings.size());
    std::pair<std::size_t, std::uint32_t> latest{parts.size(), 0};
    for (const std::size_t index : stretch) {
      const std::uint32_t row = docket_.row(index);
      if (is_joint(table_, row)) return;
      if (docket_.result.figures[index].outcome == Outcome::not_applicable ||
          in_stability_phase(table_.provenance[row]) || !docket_.matcher.applies(criterion_, row))
        continue;
      if (const std::pair place(docket_.node_of(index), table_.part.codes()[row]);
          std::exchange(latest, place) != place)
        ++parts[place.first];
    }
    for (const auto& [name, nodes] : owing_) {
      std::vector<std::size_t> counts;
      counts.reserve(nodes.size());
      for (const std::size_t node : nodes) counts.push_back(parts[node]);
      const auto middle = counts.begin() + std::ssize(counts) / 2;
      std::ranges::nth_element(counts, middle, std::greater());
      for (const std::size_t node : nodes)
        if (parts[node] < *middle) gaps_.push_back({node, docket_.row(stretch.front()), parts[node], *middle});
    }
  }

  // A node with no figure of the metric, or with a broken one, has its finding already.
  void count_gaps() {
    for (const Gap& gap : gaps_) {
      const std::string& metric = table_.metric[gap.row];
      if (seen_.at(metric)[gap.node] != Seen::figure || valueless_.contains({gap.node, metric})) continue;
      const std::string how = gap.parts == 0 ? "was not measured, as it was on most of its class"
                                             : fmt::format("was measured on {}, but most of its class have {}",
                                                           so_many(gap.parts, "part"), gap.usual);
      clause_.count_unmeasured(
          gap.node, {.cause = "unmeasured",
                     .metric = metric,
                     .parameters = table_.parameters[gap.row],
                     .message = fmt::format("{} {} (required: {})", describe(metric, table_.parameters[gap.row]), how,
                                            describe_limits(criterion_)),
                     .clause = criterion_.clause});
    }
  }

  void add_repeats(std::size_t figure, std::vector<double>& values) const {
    const std::uint32_t row = docket_.row(figure);
    const std::vector<double> attempts = docket_.attempts(figure).values;
    const auto more = table_.provenance[row].contains(kImported) ? table_.sample_values(row) : std::span(attempts);
    values.insert(values.end(), more.begin(), more.end());
  }

  void count_valueless(std::size_t index) {
    valueless_.emplace(docket_.node_of(index), table_.metric[docket_.row(index)]);
    if (docket_.marks[index].copy) return;
    const bool broken = docket_.result.figures[index].verdict == Verdict::fail;
    ++(broken ? clause_.tally.broken : clause_.tally.unmeasured);
    if (!is_sum()) clause_.mark(docket_.answerable(index), broken ? State::missed : State::unknown);
  }

  void mark_judged(std::size_t index) {
    FigureVerdict& figure = docket_.result.figures[index];
    figure.by_contract = true;
    if (judges_speed(criterion_) && is_speed(docket_.metric(index)))
      docket_.standings[docket_.node_of(index)].speed_judged = true;
  }

  Charge charge_of(const Miss& miss) const {
    const char* side = criterion_.min && miss.value < *criterion_.min ? "below_min" : "above_max";
    return docket_.charge_of(miss.figure, criterion_.kind == CriterionKind::variation ? "variation" : side,
                             criterion_.clause);
  }

  // The judge of links has blamed someone for it already.
  bool is_dealt_with(std::size_t index) const {
    return docket_.is_a(MetricKind::link, index) && docket_.result.figures[index].judged &&
           criterion_.kind == CriterionKind::each;
  }

  // A waiver for either end of a link covers the link.
  std::size_t answerable_for(const Miss& miss) const {
    if (docket_.is_a(MetricKind::link, miss.figure))
      for (const std::string& peer : table_.peers[docket_.row(miss.figure)])
        if (waiver_for(docket_.run.terms, peer, charge_of(miss)) != nullptr) return docket_.node_named(peer);
    return docket_.answerable(miss.figure);
  }

  Seen weigh(std::size_t index, double value) {
    FigureVerdict& figure = docket_.result.figures[index];
    const bool met = meets(criterion_, value);
    if (met && docket_.matcher.stands_in(criterion_, figure.row)) return Seen::stand_in;
    mark_judged(index);
    if (docket_.marks[index].copy) return Seen::figure;
    clause_.consider(
        value,
        [this, index] {
          return describe_place(docket_.result.nodes[docket_.answerable(index)].name, table_.part[docket_.row(index)]);
        },
        index);
    if (met) {
      clause_.count_met(docket_.answerable(index));
      if (criterion_.kind == CriterionKind::each) docket_.note_disagreement(index, criterion_);
    } else {
      misses_.push_back({index, value});
      clause_.count_missed(answerable_for(misses_.back()), charge_of(misses_.back()));
    }
    return Seen::figure;
  }

  // Each of a node's parts counts once, with the worst of its figures.
  Seen add_to_sum(std::size_t index) {
    const FigureVerdict& figure = docket_.result.figures[index];
    if (docket_.matcher.stands_in(criterion_, figure.row)) return Seen::stand_in;
    if (in_stability_phase(table_.provenance[figure.row]) || docket_.node_of(index) >= docket_.selected)
      return Seen::nothing;
    mark_judged(index);
    const std::string& part = table_.part[figure.row];
    auto& terms = sums_[{table_.metric[figure.row], kind_of_part(part)}];
    double& kept = terms.try_emplace({docket_.node_of(index), part}, figure.value).first->second;
    kept = criterion_.min ? std::min(kept, figure.value) : std::max(kept, figure.value);
    return Seen::figure;
  }

  bool is_owed_by_nodes(const std::string& name) const {
    const Metric* metric = find_metric(docket_.run.metrics, name);
    return metric == nullptr || (metric->subsystem != kSchedulerNode && metric->kind != MetricKind::shared);
  }

  // Of the metrics that fit a pattern, a node owes those that any node of its class has.
  void find_unmeasured() {
    std::vector<bool> accounted(docket_.selected);
    for (const auto& [name, seen] : seen_) {
      if (!is_owed_by_nodes(name)) continue;
      std::set<std::string_view> classes;
      for (std::size_t node = 0; node < docket_.selected; ++node)
        if (seen[node] != Seen::nothing) classes.insert(docket_.result.nodes[node].node_class);
      Criterion named = criterion_;
      named.metric = name;
      count_unmeasured(named, [&](std::size_t node) {
        if (!classes.contains(docket_.result.nodes[node].node_class)) return Seen::figure;
        accounted[node] = true;
        return seen[node];
      });
    }
    const auto fits = [&](const Metric& metric) { return matches_pattern(criterion_.metric, metric.name); };
    const auto owed = [&](const Metric& metric) { return fits(metric) && is_owed_by_nodes(metric.name); };
    if (std::ranges::none_of(docket_.run.metrics, fits) || std::ranges::any_of(docket_.run.metrics, owed))
      count_unmeasured(criterion_, [&](std::size_t node) { return accounted[node] ? Seen::figure : Seen::nothing; });
  }

  void count_unmeasured(const Criterion& named, const std::function<Seen(std::size_t)>& seen_on) {
    std::optional<Finding> unmatched;
    for (std::size_t node = 0; node < docket_.selected; ++node) {
      const Seen seen = seen_on(node);
      if (seen == Seen::figure || !clause_.is_owed_by(node)) continue;
      if (!unmatched) unmatched = unmatched_finding(docket_.run, named);
      clause_.count_unmeasured(node,
                               seen == Seen::nothing
                                   ? *unmatched
                                   : stand_in_finding(named, find_metric(docket_.run.metrics, named.metric)->stand_in));
    }
  }

  Finding word(const Miss& miss) const {
    if (criterion_.kind == CriterionKind::each)
      return missed_finding(docket_.run, docket_.attempts(miss.figure), criterion_);
    Finding finding = finding_about(docket_.run, docket_.result.figures[miss.figure], Verdict::fail, "variation");
    finding.message += fmt::format(" varies by {} from run to run (required: {})",
                                   describe_measured(miss.value, criterion_), describe_limits(criterion_));
    return finding;
  }

  // A filesystem that is too slow for every node is no fault of theirs.
  bool is_shared_fault() const {
    if (!whole_run_ || clause_.tally.met > 0 || criterion_.kind != CriterionKind::each) return false;
    std::set<std::size_t> nodes;
    for (const Miss& miss : misses_) {
      const Metric* metric = docket_.metric(miss.figure);
      if (!metric || metric->subsystem != "filesystem" || docket_.is_a(MetricKind::shared, miss.figure)) return false;
      nodes.insert(docket_.node_of(miss.figure));
    }
    return nodes.size() >= kFewestPeers && clause_.tally.waived == 0;
  }

  void charge_misses() {
    const bool lost = criterion_.share == 1 || (whole_run_ && clause_.is_lost());
    if (is_shared_fault()) {
      for (const Miss& miss : misses_) docket_.result.figures[miss.figure].slow = true;
      const Miss best = std::ranges::max(misses_, {}, [&](const Miss& miss) { return margin(criterion_, miss.value); });
      clause_.charge(docket_.cluster, charge_of(best), lost, [&] {
        Finding finding = word(best);
        finding.message += "; that is the best node's, so the fault is in what the nodes share";
        return finding;
      });
      return;
    }
    for (const Miss& miss : misses_) {
      const bool decides = lost && !criterion_.advisory;
      if (is_dealt_with(miss.figure) && decides && criterion_.share == 1) continue;
      const Waiver* waiver = clause_.charge(answerable_for(miss), charge_of(miss), lost, [&] { return word(miss); });
      FigureVerdict& figure = docket_.result.figures[miss.figure];
      if (decides && !waiver) figure.verdict = Verdict::fail;
      if (criterion_.kind == CriterionKind::variation) continue;
      figure.slow = true;
      docket_.note_disagreement(miss.figure, criterion_);
      // A waiver for a whole clause does not excuse a node that is far worse than the rest.
      docket_.marks[miss.figure].settled |= waiver ? !waiver->nodes.empty() : decides;
    }
  }

  CriterionVerdict conclude_sums() {
    // Nodes without a figure can only add to a total. Of a mean or a median they leave nothing known.
    const bool partial =
        clause_.tally.unmeasured > 0 || (clause_.tally.broken > 0 && criterion_.kind != CriterionKind::total);
    Clause whole(docket_, criterion_);
    whole.tally.unmeasured = clause_.tally.unmeasured;
    whole.tally.broken = clause_.tally.broken;
    for (const auto& [name, terms] : sums_) {
      std::vector<double> values;
      for (const auto& term : terms) values.push_back(term.second);
      double value = std::accumulate(values.begin(), values.end(), 0.0);
      if (criterion_.kind != CriterionKind::total)
        value = criterion_.kind == CriterionKind::mean ? mean(values) : median(values);
      const bool proved = criterion_.kind == CriterionKind::total &&
                          (criterion_.max ? value > *criterion_.max : meets(criterion_, value));
      if (partial && !proved) {
        whole.consider(value, [] { return ""; });
        whole.mark(docket_.cluster, State::unknown);
        continue;
      }
      const std::string& part = terms.begin()->first.second;
      whole.hold_whole(value, {.part = is_interchangeable(part) ? "" : part,
                               .metric = std::string(name.first),
                               .parameters = criterion_.parameters,
                               .message = fmt::format("the {} of {} is", to_string(criterion_.kind),
                                                      describe(std::string(name.first), criterion_.parameters))});
    }
    return std::move(whole).conclude();
  }

  Docket& docket_;
  const MeasurementTable& table_;
  std::size_t index_;
  const Criterion& criterion_;
  Clause clause_;
  bool whole_run_;
  std::map<std::string, std::vector<Seen>> seen_;                 // by metric and node
  std::map<std::string_view, std::vector<std::size_t>> owing_;    // nodes, by class
  std::set<std::pair<std::size_t, std::string_view>> valueless_;  // node and metric
  std::vector<Gap> gaps_;
  std::vector<Miss> misses_;
  // By metric and kind of part, then by node and part.
  std::map<std::pair<std::string_view, std::string_view>, std::map<std::pair<std::size_t, std::string>, double>> sums_;
};

}  // namespace

CriterionVerdict hold_figures_to(Docket& docket, std::size_t criterion, bool whole_run) {
  return Hearing(docket, criterion, whole_run).hold();
}

}  // namespace shakedown
