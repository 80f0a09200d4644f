#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <sstream>

#include "acceptance/judge.hpp"
#include "reports/html.hpp"
#include "reports/json.hpp"
#include "reports/text.hpp"
#include "tests/example_run.hpp"

namespace shakedown {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

const std::string kHostile = "</style><script>alert(\"&\")</script>\x1b[2J\xff";

template <class Write, class... Options>
std::string report(Write write, const Run& run, Options... options) {
  std::ostringstream out;
  write(out, run, judge(run), options...);
  return out.str();
}

// Every node misses one criterion and meets another; n002 has a wrong answer too.
Run failing_run(int nodes) {
  Run run = example_run(nodes);
  run.criteria = {{.metric = "cg.dwf.rate", .unit = "flop/s", .min = 100e9},
                  {.metric = "network.latency", .unit = "s", .parameters = {{"bytes", "1"}}, .max = 2e-6}};
  run.measurements.add({.node = "n002",
                        .part = "numa1",
                        .metric = "memory.triad",
                        .attempt = 2,
                        .outcome = Outcome::wrong_answer,
                        .detail = "word 7"});
  return run;
}

Run hostile_run() {
  Run run{.name = kHostile,
          .command = kHostile,
          .version = kHostile,
          .started = NAN,
          .plan = kHostile,
          .nodes = {kHostile}};
  run.metrics = {{.name = kHostile, .unit = kHostile, .help = kHostile}};
  run.criteria = {{.metric = kHostile, .min = 0, .max = 0}};
  run.inventory[kHostile][kHostile] = kHostile;
  run.events = {{0, kHostile, kHostile, kHostile}};
  for (const double value : {0.0, 1.0, -1.7e308, 1.7e308, double{NAN}, 5e-324})
    run.measurements.add(
        measured(kHostile, kHostile, value, {{kHostile, std::to_string(run.measurements.size())}}, kHostile));
  return run;
}

class Page {
 public:
  explicit Page(const Run& run) { EXPECT_TRUE(document_.load_string(report(write_html_report, run).c_str())); }
  std::string text(const char* path) const { return pugi::xpath_query(path).evaluate_string(document_); }
  std::size_t count(const char* path) const { return document_.select_nodes(path).size(); }

 private:
  pugi::xml_document document_;
};

TEST(TextReport, SaysWhatWasOnlyRecorded) {
  EXPECT_EQ(report(write_text_report, example_run(1), false), R"(shakedown quick on n001, 2027-01-15 08:00:00 UTC, 58 s

Figures
  recorded  cg.dwf.rate         50 GFlop/s    lattice=8x8x8x8 ls=16
  recorded  memory.triad numa0  170 GB/s
  recorded  memory.triad numa1  170 GB/s
  recorded  network.latency     1 us at 1 B to 420 us at 4 MiB

No criteria were set: 26 figures verified and recorded, but not judged for speed.
PASS: 1 of 1 node passed.
)");
}

TEST(TextReport, FoldsFiveHundredNodesIntoOneScreen) {
  const std::string text = report(write_text_report, failing_run(500), false);
  EXPECT_LE(std::ranges::count(text, '\n'), 24);
  EXPECT_THAT(text, HasSubstr("FAIL n[001-500]: cg.dwf.rate (lattice=8x8x8x8 ls=16) 50 GFlop/s, 50% below"));
  EXPECT_THAT(text, HasSubstr("reproduce: shakedown bench cg\n"));
  EXPECT_THAT(text, HasSubstr("FAIL n002 numa1: memory.triad gave a wrong answer: word 7"));
  EXPECT_THAT(text, EndsWith("Failed: n[001-500]\nFAIL: 500 of 500 nodes failed.\n"));
}

TEST(TextReport, HasEscapesOnlyForColourThatWasAskedFor) {
  EXPECT_THAT(report(write_text_report, hostile_run(), false), Not(HasSubstr("\x1b")));
  EXPECT_THAT(report(write_text_report, failing_run(2), true), HasSubstr("\x1b[1;31mFAIL\x1b[0m"));
}

TEST(TextReport, ListsBareMeasurements) {
  const std::vector<Measurement> measurements{
      measured("a", "memory.triad", 12e9, {{"k", "1"}}),
      {.node = "a", .metric = "memory.triad", .value = 1, .outcome = Outcome::error, .detail = "why"}};
  std::ostringstream out;
  write_measurements_text(out, measurements, example_run(0).metrics);
  EXPECT_EQ(out.str(), "a  memory.triad  12 GB/s  k=1\na  memory.triad  error         why\n");
}

TEST(Methods, AreToldOnceWrappedAndShortForSweeps) {
  std::vector<Measurement> sweep;
  shakedown::Run run{.nodes = {"a"}};
  for (const char* ranks : {"1", "2", "3", "4", "5"}) {
    sweep.push_back(measured("a", "cg.rate", 1, {{"ranks", ranks}}));
    sweep.back().provenance.insert({{"wait_share", std::string("0.") + ranks}, {"note", std::string(66, 'x')}});
    run.measurements.add(sweep.back());
  }
  std::ostringstream out;
  write_methods_text(out, sweep);
  EXPECT_EQ(out.str(), "\nMeasured by: shakedown bench cg\n  note: " + std::string(66, 'x') + R"(,
  threads: 64
  For cg.rate (ranks=1)
    wait_share: 10.0%
  For cg.rate (ranks=5)
    wait_share: 50.0%
  The 3 between these are shown by --json.
)");
  EXPECT_THAT(Page(run).text("//section[@id='provenance']"), HasSubstr("cg.rate (ranks=5)wait_share: 50.0%"));
}

TEST(JsonReport, GivesVerdictsAndFindings) {
  const auto json = nlohmann::json::parse(report(write_verdict_json, failing_run(2)));
  EXPECT_EQ(json.at("verdict").dump(), R"("fail")");
  EXPECT_EQ(
      json.at("nodes").at(0).dump(),
      R"({"findings":[{"cause":"below_min","command":"shakedown bench cg","expected":100000000000.0,)"
      R"("measured":50000000000.0,"message":"n001: cg.dwf.rate (lattice=8x8x8x8 ls=16) 50 GFlop/s, 50% below the )"
      R"x(limit (required: at least 100 GFlop/s)","metric":"cg.dwf.rate","parameters":{"lattice":"8x8x8x8",)x"
      R"("ls":16},"part":"","unit":"flop/s","verdict":"fail"}],"name":"n001","verdict":"fail"})");
  EXPECT_EQ(json.at("criteria").at(0).at("margin").dump(), "-0.5");
  EXPECT_EQ(json.at("figures").size(), 52U);
}

TEST(JsonReport, HoldsEveryMeasurementWhateverItsText) {
  EXPECT_EQ(nlohmann::json::parse(report(write_json_report, failing_run(2))).at("measurements").size(), 53U);
  EXPECT_EQ(nlohmann::json::parse(report(write_json_report, hostile_run())).at("measurements").size(), 6U);
  EXPECT_EQ(nlohmann::json::parse(report(write_json_report, {})).at("verdict").dump(), R"("incomplete")");
}

TEST(HtmlReport, LeadsWithTheVerdictAndTheFindings) {
  const Page page(failing_run(2));
  EXPECT_THAT(page.text("//header"), HasSubstr("FAIL2 of 2 nodes failed."));
  EXPECT_EQ(page.text("//section[1]/h2"), "Findings");
  EXPECT_THAT(page.text("//section[1]//tbody/tr[1]"), EndsWith("Reproduce: shakedown bench cg"));
  EXPECT_THAT(page.text("//section[@id='criteria']//tbody/tr[1]"), EndsWith("at least 100 GFlop/s50 GFlop/sn001-50%"));
  EXPECT_THAT(page.text("//section[@id='inventory']"), HasSubstr("256 GiB"));
}

TEST(HtmlReport, DrawsASweepAndCrossesItsFailures) {
  shakedown::Run run = example_run(3);
  run.criteria = {{.metric = "network.latency", .unit = "s", .max = 200e-6}};
  const Page page(run);
  EXPECT_EQ(page.count("//svg[@role]"), 1U);
  EXPECT_EQ(page.count("//svg/circle[@cx >= 0 and @cx <= 440 and @cy >= 0 and @cy <= 250]"), 21U);
  EXPECT_EQ(page.count("//svg[@role]/path[@class='cross']"), 2U);
}

TEST(HtmlReport, IsSelfContainedAndKeepsTextAsText) {
  const Page page(hostile_run());
  EXPECT_EQ(page.count("//script | //@src | //@href"), 0U);
  EXPECT_THAT(page.text("//h1"), HasSubstr("<script>alert(\"&\")"));
  EXPECT_EQ(page.text("//style").find_first_of("<>&"), std::string::npos);
}

}  // namespace
}  // namespace shakedown
