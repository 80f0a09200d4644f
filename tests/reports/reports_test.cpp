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
#include "store/link_figures.hpp"
#include "tests/example_run.hpp"
#include "tests/reports/acceptance_run.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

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

std::size_t screen_lines(const std::string& text) {
  std::istringstream lines(text);
  std::size_t count = 0;
  for (std::string line; std::getline(lines, line);) count += line.empty() ? 1 : 1 + (line.size() - 1) / 120;
  return count;
}

class Html {
 public:
  explicit Html(const Run& run) { EXPECT_TRUE(document_.load_string(report(write_html_report, run, "").c_str())); }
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
Too few nodes to tell an outlier in 26 figures: it takes 3 with like figures, or --baseline with earlier runs.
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

TEST(TextReport, KeepsToOneScreenAndInFullLeavesNothingOut) {
  const shakedown::Run run = example_fleet(400, 60, 0.25);
  const std::string summary = report(write_text_report, run, false);
  EXPECT_LE(screen_lines(summary), 40U);
  EXPECT_THAT(summary, AllOf(HasSubstr("`shakedown report` lists all"), EndsWith("FAIL: 100 of 400 nodes failed.\n")));
  EXPECT_THAT(report(write_full_text_report, run, false),
              AllOf(HasSubstr("site.m059"), HasSubstr("FAIL n00397: "), Not(HasSubstr(" more"))));
  const std::string rich = report(write_text_report, acceptance_run(500, true), false);
  EXPECT_LE(screen_lines(rich), 40U);
  EXPECT_THAT(rich, AllOf(HasSubstr("4.2"), HasSubstr("waived"), HasSubstr("an upper bound"), HasSubstr("downtime")));
}

TEST(TextReport, NeverCountsTheClusterAsANode) {
  shakedown::Run run = example_run(2);
  run.criteria = {{.metric = "cg.dwf.rate", .unit = "flop/s", .min = 1e12, .kind = CriterionKind::total}};
  EXPECT_THAT(report(write_text_report, run, false),
              EndsWith("\nFAIL: No node failed, but the cluster as a whole did.\n"));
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
  EXPECT_THAT(Html(run).text("//section[@id='appendix']"), HasSubstr("cg.rate (ranks=5)wait_share: 50.0%"));
}

TEST(JsonReport, GivesVerdictsAndFindings) {
  const auto json = nlohmann::json::parse(report(write_verdict_json, failing_run(2)));
  EXPECT_EQ(json.at("verdict").dump(), R"("fail")");
  const nlohmann::json& node = json.at("nodes").at(0);
  EXPECT_EQ(node.at("name").dump() + node.at("verdict").dump(), R"("n001""fail")");
  std::string finding;
  for (const char* key :
       {"verdict", "cause", "part", "metric", "parameters", "measured", "expected", "unit", "command"})
    finding += node.at("findings").at(0).at(key).dump() + " ";
  EXPECT_EQ(finding,
            R"("fail" "below_min" "" "cg.dwf.rate" {"lattice":"8x8x8x8","ls":16} 50000000000.0 100000000000.0 )"
            R"("flop/s" "shakedown bench cg" )");
  EXPECT_THAT(node.at("findings").at(0).at("message").dump(),
              HasSubstr("n001: cg.dwf.rate (lattice=8x8x8x8 ls=16) 50 G"));
  EXPECT_EQ(json.at("criteria").at(0).at("margin").dump(), "-0.5");
  EXPECT_EQ(json.at("criteria").at(0).at("worst").dump(), "50000000000.0");
  EXPECT_EQ(json.at("figures").size(), 52U);
  EXPECT_EQ(json.at("figures").at(0).dump(),
            R"({"by_baseline":false,"by_contract":true,"by_fleet":false,"judged":true,"metric":"cg.dwf.rate",)"
            R"("node":"n001","outcome":"ok","parameters":{"lattice":"8x8x8x8","ls":16},"part":"","peers":[],)"
            R"("unit":"flop/s","value":50000000000.0,"verdict":"fail"})");
}

TEST(JsonReport, GivesTheTermsTheRatingAndTheLedger) {
  const auto json = nlohmann::json::parse(report(write_verdict_json, acceptance_run(8, true)));
  EXPECT_GE(json.at("waivers").at(0).at("covered").get<int>(), 1);
  EXPECT_THAT(json.at("nodes").at(4).dump(), HasSubstr(R"("waiver":"On loan)"));
  EXPECT_EQ(json.at("criteria").at(3).at("advisory").dump(), "true");
  EXPECT_EQ(json.at("ratings").at(0).at("upper_bound").dump(), "true");
  EXPECT_EQ(json.at("ledger").at("excused").get<double>(), 6 * 3600.0);
  EXPECT_EQ(json.at("differences").at(0).at("variants").at(1).at("nodes").dump(), R"(["n00001"])");
}

TEST(JsonReport, HoldsEveryMeasurementWhateverItsText) {
  EXPECT_EQ(nlohmann::json::parse(report(write_json_report, failing_run(2), "")).at("measurements").size(), 53U);
  EXPECT_EQ(nlohmann::json::parse(report(write_json_report, hostile_run(), "")).at("measurements").size(), 25U);
  EXPECT_EQ(nlohmann::json::parse(report(write_json_report, {}, "")).at("verdict").dump(), R"("incomplete")");
}

TEST(HtmlReport, LeadsWithTheVerdictTheClausesAndTheNodesToPull) {
  const Html page(failing_run(2));
  EXPECT_THAT(page.text("//header"),
              AllOf(HasSubstr("FAIL2 of 2 nodes failed.1 of 2 required clauses failed."),
                    HasSubstr("at least 100 GFlop/s50 GFlop/s-50%"), HasSubstr("2 nodes to pull"),
                    HasSubstr("n002Memory: wrong answer on numa1")));
  EXPECT_THAT(page.text("//section[@id='findings']//tbody[2]"), EndsWith("Reproduce: shakedown bench cg"));
  EXPECT_THAT(page.text("//section[@id='clauses']//tbody/tr[1]"), HasSubstr("at least 100 GFlop/s50 GFlop/sn001-50%"));
  EXPECT_THAT(page.text("//section[@id='inventory']"), HasSubstr("256 GiB"));
}

TEST(HtmlReport, CrossesTheFailuresOfASweepAboveTheirLimit) {
  shakedown::Run run = example_run(3);
  run.criteria = {{.metric = "network.latency", .unit = "s", .max = 200e-6}};
  const Html page(run);
  EXPECT_EQ(page.count("//section[@id='curves']//svg[@role]/circle"), 23U);
  EXPECT_EQ(page.count("//section[@id='curves']//svg[@role]/path[@class='cross']"), 2U);
  EXPECT_THAT(page.text("//section[@id='curves']"), HasSubstr("required: at most 200 us"));
}

TEST(HtmlReport, DrawsEachFaultWhereItShows) {
  const Html page(acceptance_run(60, true));
  // A shape is a stroke of the pen or, for a cross, two.
  const auto shapes = [&](const std::string& section, const std::string& css_class) {
    const std::string path = "//section[@id='" + section + "']//svg[@role]/path[@class='" + css_class + "']/@d";
    return std::ranges::count(page.text(path.c_str()), 'M');
  };
  EXPECT_EQ(shapes("nodes", "cell bad"), 4);
  EXPECT_EQ(shapes("nodes", "sign light"), 4);
  EXPECT_EQ(shapes("nodes", "cell open"), 1);
  EXPECT_EQ(shapes("nodes", "cell waived"), 1);
  EXPECT_EQ(shapes("nodes", "cell"), 54);
  // The slow node's row and column, of 30 blocks, as far as the rounds reach them.
  EXPECT_THAT(shapes("pairs", "shade3"), AllOf(testing::Gt(30), testing::Lt(60)));
  EXPECT_EQ(shapes("pairs", "sign light"), shapes("pairs", "shade3"));
  EXPECT_THAT(page.text("//section[@id='under-load']"), HasSubstr("n00002n00004, which stopped early"));
  EXPECT_THAT(page.text("//section[@id='stability']"), HasSubstr("n00001 down"));
  EXPECT_EQ(
      page.count("//section[@id='figures']//tr[contains(., 'memory.triad')]//path[@class='limit' or @class='mark']"),
      2U);
}

TEST(HtmlReport, LetsARetestOverruleItsCell) {
  shakedown::Run run = acceptance_run(4, false);
  const auto add = [&](double value, Facts parameters) {
    Measurement pair = measured("n00001", "network.pair_bandwidth", value, std::move(parameters));
    pair.peers = {"n00002"};
    pair.provenance[kRoundFact] = "0";
    run.measurements.add(pair);
  };
  const char* dark = "//svg[@role]/path[@class='shade3']";
  add(1e9, {});
  EXPECT_EQ(Html(run).count(dark), 1U);
  add(24e9, {{kRetest, kAlone}});
  EXPECT_EQ(Html(run).count(dark), 0U);
}

TEST(Reports, StaySmallAndShowTheRareFaultWhenEverythingFails) {
  shakedown::Run run = example_fleet(10000, 3);
  run.criteria = {{.metric = "site.*", .unit = "B/s", .min = 200e9}};
  run.measurements.add({.node = "n09000", .metric = "site.m000", .attempt = 2, .outcome = Outcome::wrong_answer});
  const Judgement judgement = judge(run);
  std::ostringstream page;
  write_html_report(page, run, judgement, "");
  EXPECT_LT(page.view().size(), 2'000'000U);
  EXPECT_NE(page.view().find("site.m000 gave a wrong answer"), std::string::npos);
  std::ostringstream text;
  write_text_report(text, run, judgement, false);
  EXPECT_LE(screen_lines(text.str()), 40U);
  EXPECT_THAT(text.str(), AllOf(HasSubstr("FAIL n09000: site.m000 gave a wrong answer"),
                                EndsWith("Failed: n[00001-10000]\nFAIL: 10000 of 10000 nodes failed.\n")));
}

TEST(HtmlReport, IsSelfContainedAndKeepsTextAsText) {
  const Html page(hostile_run());
  EXPECT_EQ(page.count("//script | //@src | //@href[not(starts-with(., '#'))]"), 0U);
  EXPECT_THAT(page.text("//header"), HasSubstr("<script>alert(\"&\")"));
  EXPECT_EQ(page.text("//style").find_first_of("<>&"), std::string::npos);
}

}  // namespace
}  // namespace shakedown
