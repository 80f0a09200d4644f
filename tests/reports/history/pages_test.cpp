#include <gmock/gmock.h>

#include <sstream>

#include "reports/history/comparison.hpp"
#include "reports/history/trend.hpp"
#include "tests/acceptance/history/simulation.hpp"
#include "tests/reports/browser.hpp"

namespace shakedown::history {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kHostile = "<script>alert(1)</script>";

// What a site may see in four months.
Run eventful_night(int number, int nodes, NoisyFleet& fleet) {
  Run run = night(number, nodes, [&](int node, const Metric& metric) {
    if (node == 9 && number > 70) return 0.0;
    double speed = fleet.next(node) * (metric == kTriad ? 1 : step(number, 40, 0.95) * step(number, 100, 1.2));
    if (node == 3) speed *= step(number, 62, 0.88);
    if (node == 5 && metric != kTriad) speed *= drift(number, 50, 40, -0.002);
    return node >= 12 && node < 20 ? speed * step(number, 20, 0.9) * step(number, 30, 1 / 0.9) : speed;
  });
  for (auto& [node, facts] : run.inventory) {
    facts["cpu.microcode"] = number < 40 ? "0xa101144" : "0xa101148";
    if (node == "n003" && number >= 62) facts["board.serial"] = kHostile;
  }
  edit(run, [&](Measurement& m) {
    if (number >= 100 && m.metric != kTriad.name) m.provenance["kernel_revision"] = "2";
    if (number < 119 || m.node != "n007" || m.metric != kDwf.name) return;
    m.outcome = Outcome::wrong_answer;
    m.detail = "site 1,4,0,7 differs from the reference by 0.25";
  });
  return run;
}

History eventful(int nodes, int nights) {
  NoisyFleet fleet(nodes, 1);
  HistoryBuilder builder;
  for (int number = 0; number < nights; ++number) {
    const Run run = eventful_night(number, nodes, fleet);
    builder.add("runs", {run, inventory_table(run.inventory)});
  }
  return std::move(builder).finish();
}

std::string page_of(const History& history, const TrendRules& rules = {}, std::vector<Skipped> skipped = {}) {
  std::ostringstream page;
  write_trend_page(page, find_trend(history, rules, std::move(skipped)));
  return page.str();
}

std::string page_of(const std::vector<std::string>& names, int nodes, bool troubled) {
  const std::vector<double> speeds{1, 1.42, 1.005, 0.8, 2.1, 1.3};
  std::vector<Metric> metrics;
  std::vector<System> systems;
  for (std::size_t i = 0; i < names.size(); ++i) {
    Run run = night(0, nodes, [&](int node, const Metric& metric) {
      return (metric == kTriad ? std::sqrt(speeds[i]) : speeds[i]) * (1 + 0.03 * std::sin(node * speeds[i] * 7));
    });
    run.name = "vendor";
    run.metrics.push_back(kLatency);
    for (auto& [node, facts] : run.inventory) {
      facts["cpu.model"] = fmt::format("Example {} Processor", 9000 + 110 * i);
      facts["cpu.cores"] = i % 2 == 0 ? "64" : "96";
      for (int bytes = 8; bytes <= 4096; bytes *= 8)
        run.measurements.add(
            measured(node, kLatency.name, (1e-6 + bytes / 1e10) / speeds[i], {{"bytes", std::to_string(bytes)}}));
    }
    edit(run, [&](Measurement& m) {
      if (troubled && i == 3 && m.node == "n001" && m.metric == kDwf.name) m.outcome = Outcome::wrong_answer;
      if (troubled && i == 4 && m.metric == kDwf.name) m.parameters["ls"] = "8";
    });
    systems.push_back(summarise(
        run, {.per_node = {.price = 9000 + 2500.0 * static_cast<double>(i), .watts = 600 + 90 * speeds[i]}}, metrics));
    systems.back().name = names[i];
  }
  if (troubled) systems[1].departures = {"used 48 of the 96 cores of n000"};
  std::ostringstream page;
  write_comparison_page(page, compare_systems(systems, metrics, {.currency = "EUR"}));
  return page.str();
}

TEST_F(Browser, ShowsTrendsAndComparisons) {
  const History busy = eventful(40, 120);
  const auto pages = render({
      {"trend", page_of(busy, {}, {{"runs/x", "runs/x/results.h5: damaged"}})},
      {"trend-nodes", page_of(busy, {.nodes = {"n003", "n005"}})},
      {"trend-first", page_of(eventful(1, 1))},
      {"trend-large",
       page_of(simulated(1000, 120, 1,
                         [](int node, int run) { return node % 4 == 0 ? step(run, 10 + node / 10, 0.9) : 1; }))},
      {"compare", page_of({"incumbent", "acme", "globex"}, 8, false)},
      {"compare-single", page_of({"before", "after"}, 1, false)},
      {"compare-many",
       page_of({"incumbent", "acme", kHostile, "initech", "a-bid-with-a-rather-long-name-2027", "hooli"}, 4, true)},
  });
  for (const auto& [name, page] : pages) EXPECT_EQ(page.flaws, "") << name;

  EXPECT_THAT(pages.at("trend").first, HasSubstr("3 regressions stand, on 39 nodes; 1 node failed"));
  for (const std::string& text : {pages.at("trend").screen, pages.at("trend").printed})
    EXPECT_THAT(text, AllOf(HasSubstr("cpu.microcode"), HasSubstr("alert(1)"), HasSubstr("2026-02-10"),
                            HasSubstr("kernel_revision 1 to 2"), HasSubstr("wrong answer"), HasSubstr("n009"),
                            HasSubstr("damaged"), HasSubstr("upper bound")));
  EXPECT_THAT(pages.at("trend-nodes").screen, AllOf(HasSubstr("drift from"), Not(HasSubstr("n007"))));
  EXPECT_THAT(pages.at("trend-first").first, HasSubstr("fewer than the 6 runs"));
  EXPECT_THAT(pages.at("trend-large").first, testing::ContainsRegex("on 25. nodes"));

  EXPECT_THAT(pages.at("compare").first,
              AllOf(HasSubstr("acme scores 1.4"), HasSubstr("globex shows no clear difference")));
  EXPECT_THAT(pages.at("compare").printed,
              AllOf(HasSubstr("per 1,000 EUR"), HasSubstr("core-hours of incumbent"), HasSubstr("cpu.model")));
  EXPECT_THAT(pages.at("compare-single").first, HasSubstr("is assumed"));
  EXPECT_THAT(pages.at("compare-many").screen,
              AllOf(HasSubstr(kHostile), HasSubstr("n001 gave a wrong answer"), HasSubstr("ls 16 on incumbent, but 8"),
                    HasSubstr("48 of the 96 cores"), HasSubstr("hooli scores 1.")));
}

}  // namespace
}  // namespace shakedown::history
