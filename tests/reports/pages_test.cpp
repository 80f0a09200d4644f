#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "acceptance/judge.hpp"
#include "reports/html.hpp"
#include "tests/example_run.hpp"
#include "tests/reports/acceptance_run.hpp"
#include "tests/reports/browser.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kDigest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

std::string page_of(const Run& run) {
  std::ostringstream out;
  write_html_report(out, run, judge(run), kDigest);
  return out.str();
}

// More clauses and causes than one screen could hold.
Run crowded_run() {
  Run run = example_fleet(60, 30, 1);
  for (Metric& metric : run.metrics) {
    metric.subsystem = "part of " + metric.name;
    run.criteria.push_back({.metric = metric.name, .unit = metric.unit, .min = 95e9});
  }
  return run;
}

void expect_fit_to_sign(const Rendering& page) {
  EXPECT_EQ(page.flaws, "");
  const auto sheets = std::ranges::count(page.printed, '\f');
  EXPECT_LE(sheets, 20);
  EXPECT_THAT(page.printed, HasSubstr("Page 1 of " + std::to_string(sheets)));
  // A section's first words stay with what they introduce.
  for (const char* lead : {"From the node of the row", "Excused outages, and times"})
    if (const std::size_t at = page.printed.find(lead); at != std::string::npos) {
      EXPECT_GT(std::ranges::count(page.printed.substr(at, page.printed.find('\f', at) - at), '\n'), 12) << lead;
    }
  // One sheet holds all that is signed.
  const std::size_t signatures = page.printed.find("We have read this report");
  ASSERT_NE(signatures, std::string::npos);
  EXPECT_THAT(page.printed.substr(signatures, page.printed.find('\f', signatures) - signatures),
              AllOf(HasSubstr(kDigest), HasSubstr("For the vendor"), HasSubstr("Signature ")));
}

TEST_F(Browser, ShowsAndPrintsRunsOfEverySize) {
  const std::map<int, std::string> sizes{{1, "1 node"}, {4, "4 nodes"}, {500, "500 nodes"}, {10000, "10,000 nodes"}};
  std::map<std::string, std::string> pages{
      {"hostile", page_of(hostile_run())}, {"empty", page_of({})}, {"crowded", page_of(crowded_run())}};
  for (const auto& [nodes, words] : sizes) {
    pages["pass-" + std::to_string(nodes)] = page_of(acceptance_run(nodes, false));
    pages["fail-" + std::to_string(nodes)] = page_of(acceptance_run(nodes, true));
  }
  const auto rendered = render(pages);
  for (const auto& [name, page] : rendered) {
    SCOPED_TRACE(name);
    expect_fit_to_sign(page);
  }
  for (const auto& [nodes, words] : sizes) {
    SCOPED_TRACE(words);
    EXPECT_THAT(rendered.at("pass-" + std::to_string(nodes)).first,
                AllOf(HasSubstr("PASS"), HasSubstr(" of " + words + " passed."), Not(HasSubstr("to pull"))));
    const Rendering& failed = rendered.at("fail-" + std::to_string(nodes));
    const auto says_it_all = AllOf(HasSubstr("FAIL"), HasSubstr(" of " + words + " failed"), HasSubstr("to pull"),
                                   HasSubstr("at least 150 GB/s"), HasSubstr("n00001"), HasSubstr("Memory: "));
    EXPECT_THAT(failed.first, says_it_all);
    EXPECT_THAT(failed.printed.substr(0, failed.printed.find('\f')), says_it_all);
  }
  EXPECT_THAT(rendered.at("fail-500").first, AllOf(HasSubstr("n00002"), HasSubstr("n00003"), HasSubstr("n00004")));
  EXPECT_THAT(rendered.at("fail-500").printed,
              AllOf(HasSubstr("On loan, with an older processor"), HasSubstr("Planned work"), HasSubstr("240 GiB")));
  EXPECT_THAT(rendered.at("crowded").first,
              AllOf(HasSubstr("more clauses"), HasSubstr("60 nodes to pull"), HasSubstr("Other reasons, on n[")));
  EXPECT_THAT(rendered.at("hostile").screen, HasSubstr("</style><script>alert(\"&\")</script>"));
}

}  // namespace
}  // namespace shakedown
