#include "acceptance/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "acceptance/findings.hpp"
#include "acceptance/outliers.hpp"
#include "acceptance/own_past.hpp"
#include "acceptance/slow_figures.hpp"
#include "acceptance/wording.hpp"
#include "store/host_list.hpp"
#include "store/likeness.hpp"
#include "store/statistics.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// With so many nodes of its own, a run borrows none from the baseline.
constexpr std::size_t kAmpleNodes = 20;

std::string listed(const std::set<std::string>& names) {
  return clipped(joined(std::vector(names.begin(), names.end()), ", "), 200);
}

class FleetJudge {
 public:
  explicit FleetJudge(Docket& docket)
      : docket_(docket), table_(docket.table), baseline_(docket.run.baseline), past_(docket.run), slow_(docket) {}

  void judge() {
    Likenesses likenesses(table_);
    for (const Docket::Stretch stretch : docket_.stretches) {
      if (!docket_.metric(stretch.front())) continue;
      std::map<std::tuple<std::uint32_t, std::string_view, std::string_view>, Figures> pools;
      for (const std::size_t figure : stretch) {
        const std::string& node_class = docket_.result.nodes[docket_.node_of(figure)].node_class;
        if (std::isnan(value(figure)) || docket_.marks[figure].copy || node_class.empty()) continue;
        const std::uint32_t row = docket_.row(figure);
        pools[{likenesses.number(row), docket_.is_a(MetricKind::shared, figure) ? std::string_view() : node_class,
               kind_of_part(table_.part[row])}]
            .push_back(figure);
      }
      for (auto& [key, figures] : pools) {
        const Metric* metric = docket_.metric(figures.front());
        const Facts& likeness = likenesses.facts(std::get<0>(key));
        const std::string& part = table_.part[docket_.row(figures.front())];
        judge_pool({metric, likeness, is_interchangeable(part) ? "" : part, std::move(figures),
                    least_gap(docket_.run, *metric), past_.like(metric->name, likeness)});
      }
    }
    slow_.charge_jobs();
    take_notes();
  }

 private:
  double value(std::size_t figure) const { return docket_.result.figures[figure].value; }
  const std::string& name_of(std::size_t figure) const { return docket_.result.nodes[docket_.answerable(figure)].name; }

  std::vector<double> medians_of(const std::vector<std::span<const std::size_t>>& nodes) const {
    std::vector<double> medians;
    medians.reserve(nodes.size());
    for (const auto figures : nodes)
      medians.push_back(figures.size() == 1 ? value(figures.front()) : median(values_of(docket_, figures)));
    return medians;
  }

  // A count of a few events cannot be told from chance by its ratio to the usual count.
  bool can_compare(const Pool& pool) const {
    if (!is_comparable(table_, docket_.row(pool.figures.front()), pool.metric)) return false;
    const std::vector<double> values = values_of(docket_, pool.figures);
    const bool higher = pool.metric->better == Better::higher;
    if (higher && pool.least_gap >= 1) return false;
    if (higher && is_speed(pool.metric)) return std::ranges::max(values) > 0 || !pool.past.empty();
    const double usual = median(values);
    const auto whole = [&](std::size_t figure) { return value(figure) == std::round(value(figure)); };
    const bool few_events = pool.metric->unit.empty() && pool.metric->better == Better::lower && usual < 100 &&
                            std::ranges::all_of(pool.figures, whole);
    return usual != 0 && !few_events;
  }

  void judge_pool(Pool pool) {
    if (!can_compare(pool)) {
      open_group(pool, norm_of(values_of(docket_, pool.figures)));
      return;
    }
    if (pool.past.empty() && past_.knows(pool.metric->name)) unlike_.insert(pool.metric->name);
    // The node's peers come first, since they are the better witnesses, but need to know what has shifted them all.
    const auto own_past = compare_with_past(docket_, past_, pool);
    for (Pool& apart : set_odd_parts_apart(pool)) hold_to_peers(apart);
    if (!pool.figures.empty()) {
      hold_to_peers(pool);
      hold_to_other_parts(pool);
    }
    for (const auto& [figure, yardstick] : own_past) {
      mark(figure, &FigureVerdict::by_baseline, true);
      slow_.hold(figure, yardstick);
    }
  }

  void mark(std::size_t figure, bool FigureVerdict::* judge, bool suffices) {
    docket_.result.figures[figure].*judge = true;
    // A stand-in says nothing of the real thing, but a GPU's figure is its own.
    const Facts& stand_in = docket_.metric(figure)->stand_in;
    const bool mere = !stand_in.empty() && !stand_in.contains("device") &&
                      std::ranges::includes(table_.parameters[docket_.row(figure)], stand_in);
    if (suffices && !mere && is_speed(docket_.metric(figure)))
      docket_.standings[docket_.node_of(figure)].speed_judged = true;
  }

  PeerGroup& open_group(const Pool& pool, const Norm& norm) {
    for (const std::size_t figure : pool.figures)
      docket_.result.figures[figure].group = static_cast<std::uint32_t>(docket_.result.groups.size());
    return docket_.result.groups.emplace_back(
        PeerGroup{.metric = pool.metric->name,
                  .parameters = pool.likeness,
                  .part = pool.part,
                  .node_class = docket_.result.nodes[docket_.node_of(pool.figures.front())].node_class,
                  .row = docket_.row(pool.figures.front()),
                  .figures = pool.figures.size(),
                  .nodes = by_node(docket_, pool.figures).size(),
                  .median = norm.median,
                  .spread = norm.spread});
  }

  // A part that differs in the same way on every node, as the core that serves interrupts may, is no node's fault.
  std::vector<Pool> set_odd_parts_apart(Pool& pool) {
    std::map<std::string_view, Figures> parts;
    for (const std::size_t figure : pool.figures) parts[table_.part[docket_.row(figure)]].push_back(figure);
    std::vector<Pool> odd;
    if (parts.size() < 2) return odd;
    const double usual = median(values_of(docket_, pool.figures));
    std::set<std::string_view> gone;
    for (const auto& [part, figures] : parts) {
      const double own = median(values_of(docket_, figures));
      const double gap = shortfall(own, usual, pool.metric->better);
      if (by_node(docket_, figures).size() < kFewestPeers || std::abs(gap) < pool.least_gap / 4) continue;
      const auto sharing = std::ranges::count_if(figures, [&](std::size_t figure) {
        return shortfall(value(figure), usual, pool.metric->better) / gap > 0.25;
      });
      if (sharing * 10 < std::ssize(figures) * 9) continue;
      gone.insert(part);
      odd.push_back({pool.metric, pool.likeness, std::string(part), figures, pool.least_gap, pool.past, pool.shift});
      if (gap >= pool.least_gap)
        docket_.charge(docket_.cluster,
                       {.verdict = Verdict::pass,
                        .cause = "uneven_parts",
                        .part = std::string(part),
                        .metric = pool.metric->name,
                        .parameters = table_.parameters[docket_.row(figures.front())],
                        .measured = own,
                        .expected = usual,
                        .message = fmt::format("{} is {} worse on this part than on the others, on most nodes alike",
                                               describe(pool.metric->name, pool.likeness), describe_share(gap))});
    }
    std::erase_if(pool.figures, [&](std::size_t figure) { return gone.contains(table_.part[docket_.row(figure)]); });
    return odd;
  }

  // The figures of the baseline's other nodes of this class, by node.
  std::map<std::string_view, std::vector<double>> borrow(const Pool& pool) const {
    std::set<std::string_view> present;
    for (const std::size_t figure : pool.figures) present.insert(name_of(figure));
    std::map<std::string_view, std::vector<double>> lent;
    if (present.size() >= kAmpleNodes) return lent;
    const std::string& part = table_.part[docket_.row(pool.figures.front())];
    for (const auto& [where, row] : pool.past)
      if (const auto& [node, its_part] = where;
          !present.contains(node) &&
          (pool.part.empty() ? kind_of_part(its_part) == kind_of_part(part) : its_part == part) &&
          past_.is_kin(node, name_of(pool.figures.front())))
        lent[node].push_back(baseline_.value[row] * pool.shift);
    return lent;
  }

  // The nodes of one job are not independent witnesses.
  std::size_t count_jobs(const Figures& figures) const {
    std::set<std::string_view> leaders;
    for (const std::size_t figure : figures) {
      const std::vector<std::string>& peers = table_.peers[docket_.row(figure)];
      if (peers.empty() && is_joint(table_, docket_.row(figure))) return 1;
      leaders.insert(peers.empty() ? std::string_view(name_of(figure))
                                   : std::min<std::string_view>(name_of(figure), *std::ranges::min_element(peers)));
      if (leaders.size() == kFewestPeers) break;
    }
    return leaders.size();
  }

  void hold_to_peers(const Pool& pool) {
    const auto nodes = by_node(docket_, pool.figures);
    const bool shared = pool.metric->kind == MetricKind::shared;
    const auto lent = borrow(pool);
    // So few could outvote a small baseline, or shift its median, and cannot vouch for one another.
    const bool own_count = nodes.size() >= kFewestPeers || lent.empty();
    std::vector<double> values;
    std::vector<double> of_nodes;
    if (own_count) {
      values = values_of(docket_, pool.figures);
      of_nodes = medians_of(nodes);
    }
    for (const auto& [node, theirs] : lent) {
      values.insert(values.end(), theirs.begin(), theirs.end());
      of_nodes.push_back(median(theirs));
    }
    const std::size_t witnesses = of_nodes.size();
    const bool pooled = values.size() > witnesses;
    const Better better = pool.metric->better;
    const Norm norm = norm_of_sound(std::move(values), better, pool.least_gap);
    PeerGroup& group = open_group(pool, norm);
    group.lent = lent.size();
    if (shared || norm.median == 0) return;
    if (nodes.size() < kFewestPeers && lent.empty()) {
      too_few_[group.node_class].insert(too_few_[group.node_class].end(), pool.figures.begin(), pool.figures.end());
      return;
    }

    Yardstick yardstick{norm.median, pool.least_gap, allowed_gap(norm, pool.least_gap), "outlier",
                        "its " + so_many(witnesses - (own_count ? 1 : 0), "peer")};
    // The parts of a node go up and down together, so that many parts of a few nodes know less than they seem to.
    if (pooled)
      yardstick.gap =
          std::max(yardstick.gap, allowed_gap(norm_of_sound(of_nodes, better, pool.least_gap), pool.least_gap));
    if (!lent.empty()) {
      yardstick.whom += own_count ? fmt::format(", {} of them from the baseline", lent.size()) : " in the baseline";
      if (!own_count)
        yardstick.change_of_build = past_.change_of_build(lent.rbegin()->first, name_of(pool.figures.front()));
    }
    group.limit = yardstick.limit(better);
    const auto ahead = std::ranges::count_if(
        of_nodes, [&](double one) { return -shortfall(one, norm.median, better) > yardstick.gap; });
    if (ahead > 0 && ahead * 10 >= std::ssize(of_nodes)) outrun_.insert(pool.metric->name);
    const bool suffices = !lent.empty() || count_jobs(pool.figures) >= kFewestPeers;
    for (const std::size_t figure : pool.figures) {
      mark(figure, own_count ? &FigureVerdict::by_fleet : &FigureVerdict::by_baseline, suffices);
      if (slow_.hold(figure, yardstick)) ++group.outliers;
    }
  }

  // This finds a slow core or GPU where there are too few nodes, or where the nodes differ more than their parts do.
  void hold_to_other_parts(const Pool& pool) {
    if (!is_interchangeable(table_.part[docket_.row(pool.figures.front())]) || pool.metric->kind == MetricKind::shared)
      return;
    std::vector<std::pair<std::span<const std::size_t>, double>> nodes;
    std::vector<double> ratios;
    for (const auto figures : by_node(docket_, pool.figures)) {
      std::set<std::uint32_t> parts;
      for (const std::size_t figure : figures) parts.insert(table_.part.codes()[docket_.row(figure)]);
      const double usual = median(values_of(docket_, figures));
      if (parts.size() < kFewestPeers || usual == 0) continue;
      nodes.emplace_back(figures, usual);
      for (const std::size_t figure : figures) ratios.push_back(value(figure) / usual);
    }
    if (nodes.empty()) return;
    // Each node's own median is among its ratios, or between two of them, which makes them seem closer than they are.
    Norm norm = norm_of(ratios);
    const auto all = static_cast<double>(ratios.size());
    norm.spread *= all / (all - static_cast<double>(nodes.size()));
    const double gap = allowed_gap(norm, pool.least_gap);
    for (const auto& [figures, usual] : nodes) {
      const Yardstick yardstick{usual, pool.least_gap, gap, "outlier", "the node's other parts"};
      for (const std::size_t figure : figures) {
        mark(figure, &FigureVerdict::by_fleet, false);
        slow_.hold(figure, yardstick);
      }
    }
  }

  void take_notes() {
    std::vector<std::string>& notes = docket_.result.notes;
    for (const FleetClass& members : docket_.result.classes) {
      const auto left = static_cast<std::size_t>(std::ranges::count_if(
          too_few_[members.name], [&](std::size_t figure) { return !docket_.result.figures[figure].by_baseline; }));
      if (left == 0) continue;
      const std::string whose =
          docket_.result.classes.size() == 1
              ? ""
              : fmt::format(" in class {} ({})", members.name, clipped(fold_hosts(members.nodes), 60));
      notes.push_back(fmt::format(
          "Too few nodes{} to tell an outlier in {}: it takes {} with like figures{}.", whose, so_many(left, "figure"),
          kFewestPeers, baseline_.runs.empty() ? ", or --baseline with earlier runs" : ", and the baseline has none"));
    }
    if (!outrun_.empty())
      notes.push_back(
          fmt::format("A tenth or more of the nodes are far better than the rest in {}. The fleet judge cannot tell "
                      "whether the rest are slow; a criterion can.",
                      listed(outrun_)));
    if (!unlike_.empty())
      notes.push_back(
          fmt::format("The baseline has other parameters or another revision for some figures of {}, which were not "
                      "compared with it.",
                      listed(unlike_)));
    if (!past_.replaced().empty())
      notes.push_back(fmt::format(
          "Hardware of {} was replaced since the baseline, so its own past was set aside.",
          clipped(fold_hosts(std::vector<std::string>(past_.replaced().begin(), past_.replaced().end())), 200)));
  }

  Docket& docket_;
  const MeasurementTable& table_;
  const Baseline& baseline_;
  const Past past_;
  SlowFigures slow_;
  std::map<std::string, Figures> too_few_;  // by class
  std::set<std::string> unlike_;            // metrics
  std::set<std::string> outrun_;            // likewise
};

}  // namespace

void judge_fleet(Docket& docket) { FleetJudge(docket).judge(); }

}  // namespace shakedown
