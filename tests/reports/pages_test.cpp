#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

#include "reports/chart.hpp"
#include "reports/page.hpp"
#include "tests/reports/browser.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;

std::string sampler() {
  const Page page("Sampler", "a \"footer\" </style>");
  const Element header = add_masthead(page.body(), "Trend report", "n[001-500]", {{"Runs", "120"}, {"From", "2027"}});
  add_banner(header, Verdict::fail, "FAIL", "Something changed.");
  const Element section = add_section(page.body(), "Over time", "A note.");
  add_tiles(section, {{"Rating", "8.4 TFlop/s", "an upper bound"}, {"Nodes", "500"}});
  LineChart chart{.x = {"Date", "", Axis::Kind::date},
                  .y = {"Rate", "flop/s", Axis::Kind::fitted},
                  .lines = {{.name = "median", .band = "quartiles"}, {.name = "n042"}},
                  .limits = {{45e9, "at least 45 GFlop/s"}},
                  .marks = {{1.8e9 + 60 * 86400, "new BIOS"}},
                  .wide = true};
  for (int day = 0; day < 120; ++day) {
    const double rate = day == 30 ? kNoValue : 50e9 + 1e9 * std::sin(day);
    chart.lines[0].points.push_back({1.8e9 + day * 86400, rate, rate - 1e9, rate + 1e9});
    chart.lines[1].points.push_back({1.8e9 + day * 86400, rate * (day < 60 ? 0.99 : 0.86)});
  }
  add_line_chart(add_figure(section, "cg.dwf.rate"), chart);
  add_interval_chart(add_figure(section, "Ratios"),
                     {.x = {"Ratio", "", Axis::Kind::doubling},
                      .rows = {{"cg.dwf.rate", 5.09, 4.9, 5.3, false, "5.09"}, {"triad", 1, 0.9, 1.1, true, "1.00"}},
                      .references = {{1, "equal"}},
                      .solid = "differs",
                      .hollow = "no clear difference"});
  std::ostringstream out;
  page.write(out);
  return out.str();
}

TEST_F(Browser, ShowsAndPrintsEveryKindOfChart) {
  const Rendering page = render({{"sampler", sampler()}}).at("sampler");
  EXPECT_EQ(page.flaws, "");
  EXPECT_THAT(page.first, HasSubstr("Something changed."));
  EXPECT_THAT(page.printed, HasSubstr("a \"footer\" </style>"));
  EXPECT_THAT(page.printed, HasSubstr("Page 1 of 1"));
}

}  // namespace
}  // namespace shakedown
