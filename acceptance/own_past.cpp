#include "acceptance/own_past.hpp"

#include <fmt/format.h>

#include <cmath>

#include "acceptance/findings.hpp"
#include "acceptance/outliers.hpp"
#include "acceptance/wording.hpp"
#include "store/quantity.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

// Nine nodes in ten must have lost some of what the median one has. The loss is a finding if it reaches `gap`.
void find_shift(Docket& docket, const Past& past, Pool& pool, std::size_t example, const std::vector<double>& ratios,
                const Norm& change, double gap) {
  const Better better = pool.metric->better;
  const double loss = shortfall(change.median, 1, better);
  const auto with_it =
      std::ranges::count_if(ratios, [&](double ratio) { return shortfall(ratio, 1, better) > loss / 4; });
  if (loss < pool.least_gap / 4 || with_it * 10 < std::ssize(ratios) * 9) return;
  pool.shift = change.median;
  if (loss < gap) return;
  const std::string& name = docket.result.nodes[docket.answerable(example)].name;
  const std::string build = past.change_of_build(name, name);
  Finding finding =
      finding_about(docket.run, docket.result.figures[example], build.empty() ? Verdict::fail : Verdict::incomplete,
                    build.empty() ? "regression" : "changed_build");
  const double now = median(values_of(docket, pool.figures));
  finding.part = pool.part;
  finding.measured = now;
  finding.expected = now / change.median;
  finding.message =
      fmt::format("{} is {} on all nodes alike, {} worse than in the baseline ({}); {}",
                  describe(finding.metric, finding.parameters), format_quantity(now, pool.metric->unit),
                  describe_share(loss), format_quantity(now / change.median, pool.metric->unit),
                  build.empty() ? "look for a cause that they share" : "that may be the build's doing, since " + build);
  docket.charge(docket.cluster, std::move(finding));
}

}  // namespace

std::vector<std::pair<std::size_t, Yardstick>> compare_with_past(Docket& docket, const Past& past, Pool& pool) {
  const Baseline& baseline = docket.run.baseline;
  std::vector<std::pair<std::size_t, std::uint32_t>> known;
  std::vector<double> ratios;
  std::vector<double> spreads;
  Figures figures;
  for (const std::size_t figure : pool.figures) {
    const std::string& name = docket.result.nodes[docket.answerable(figure)].name;
    const auto found = pool.past.find({name, docket.table.part[docket.row(figure)]});
    if (found == pool.past.end() || !past.is_own(name) || !(baseline.value[found->second] > 0)) continue;
    known.emplace_back(figure, found->second);
    figures.push_back(figure);
    ratios.push_back(docket.result.figures[figure].value / baseline.value[found->second]);
    if (baseline.count[found->second] > 1) spreads.push_back(std::pow(baseline.spread[found->second], 2));
  }
  if (known.empty()) return {};
  const double noise = spreads.empty() ? 0 : std::sqrt(mean(spreads));
  const Norm change = norm_of(ratios);
  const bool many = pool.metric->kind != MetricKind::shared && by_node(docket, figures).size() >= kFewestPeers;
  if (many)
    find_shift(docket, past, pool, known.front().first, ratios, change, std::max(pool.least_gap, kDeviations * noise));

  std::vector<std::pair<std::size_t, Yardstick>> yardsticks;
  for (const auto& [figure, row] : known) {
    const std::string& name = docket.result.nodes[docket.answerable(figure)].name;
    // How the nodes' changes differ shows the noise also where the baseline is a single run.
    const double scatter = change.count >= 8 ? change.spread : 0;
    const double deviation =
        std::max(std::max(noise, baseline.spread[row]) * std::sqrt(1 + 1.0 / baseline.count[row]), scatter);
    yardsticks.emplace_back(figure,
                            Yardstick{baseline.value[row] * pool.shift, pool.least_gap,
                                      std::max(pool.least_gap, kDeviations * deviation), "regression",
                                      fmt::format("its own past in {}{}", so_many(baseline.count[row], "run"),
                                                  pool.shift == 1 ? "" : ", allowing for the change of all nodes"),
                                      past.change_of_build(name, name)});
  }
  return yardsticks;
}

}  // namespace shakedown
