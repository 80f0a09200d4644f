// trend and compare, through the real program on real files.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "harness/plan.hpp"
#include "platform/files.hpp"
#include "store/hdf5_file.hpp"
#include "tests/acceptance/history/simulation.hpp"
#include "tests/harness/program.hpp"

namespace shakedown::history {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Commands : public Program {
 protected:
  void save(const std::string& file, const shakedown::Run& run) const {
    fs::create_directories((folder / file).parent_path());
    write_results(folder / file, run);
  }

  // Twenty nights on six nodes, of which n002 is a fifth slower from the thirteenth.
  void save_nights() const {
    for (int number = 0; number < 20; ++number)
      save(fmt::format("runs/{}/results.h5", number), night(number, 6, [&](int node, const Metric&) {
             return (node == 2 ? step(number, 12, 0.8) : 1) * (1 + 0.003 * std::sin(node + 5.0 * number * number));
           }));
  }

  std::string output(const Words& arguments, int status) {
    const Completed done = shakedown(arguments);
    EXPECT_EQ(done.ending.status, status) << done.output << done.error;
    return done.output;
  }

  json answer(Words arguments, int status) {
    arguments.emplace_back("--json");
    return json::parse(output(arguments, status));
  }

  std::string refused(const Words& arguments) {
    const Completed done = shakedown(arguments);
    EXPECT_EQ(done.ending.status, 2);
    EXPECT_EQ(done.output, "");
    return done.error;
  }
};

TEST_F(Commands, TrendAlertsWhileARegressionStands) {
  save_nights();
  fs::copy(folder / "runs/3", folder / "runs/copy");
  const json trend = answer({"trend", "runs", "--html", "trend.html", "--prometheus", "trend.prom"}, 1);
  EXPECT_EQ(trend["runs"].size(), 20);
  ASSERT_EQ(trend["changes"].size(), 1);
  const json& change = trend["changes"][0];
  EXPECT_EQ(change["nodes"], json({"n002"}));
  EXPECT_EQ(change["began"]["time"], kFirstNight + 12 * kDay);
  EXPECT_NEAR(change["size"].get<double>(), -0.2, 0.01);
  EXPECT_THAT(read_file(folder / "trend.html"), HasSubstr("step on 2026-01-13"));
  EXPECT_THAT(output({"trend", "runs"}, 1),
              AllOf(HasSubstr("n002: cg.dwf.rate -"), HasSubstr("REGRESSION: 1 regression stands, on 1 node.")));

  EXPECT_EQ(answer({"trend", "runs", "--nodes", "n001", "--metric", "cg.dwf.*"}, 0)["lines"].at(0)["values"].size(),
            20);
  output({"trend", "runs", "--exclude", "n002"}, 0);
  output({"trend", "runs", "--least-change", "30%"}, 0);
  EXPECT_EQ(answer({"trend", "runs", "--since", "2026-01-13"}, 0)["runs"].size(), 8);

  EXPECT_THAT(read_file(folder / "trend.prom"),
              AllOf(HasSubstr("shakedown_trend_status 1"), HasSubstr(R"(regression_ratio{node="n002")")));
  if (!find_program("promtool")) GTEST_SKIP() << "promtool is not installed";
  const Completed checked =
      run_process({.arguments = {"sh", "-c", R"(promtool check metrics < "$0")", folder / "trend.prom"}}, Seconds(60));
  EXPECT_TRUE(checked.ending.succeeded()) << checked.output << checked.error;
}

TEST_F(Commands, TrendNamesAndSkipsWhatItCannotRead) {
  save_nights();
  fs::resize_file(folder / "runs/5/results.h5", 2000);
  write("runs/killed/journal.jsonl", "");
  EXPECT_THAT(
      output({"trend", "runs", "--exclude", "n002"}, 3),
      AllOf(HasSubstr("runs/5/results.h5: damaged"), HasSubstr("runs/killed has no results.h5"), HasSubstr("19 runs")));
  EXPECT_EQ(answer({"trend", "runs", "nowhere"}, 1)["skipped"].size(), 3);

  EXPECT_THAT(refused({"trend", "runs/5"}), HasSubstr("damaged"));
  EXPECT_THAT(refused({"trend", "runs", "--metric", "cg.dwf.rat"}), HasSubstr("did you mean \"cg.dwf.rate\""));
  EXPECT_THAT(refused({"trend", "runs", "--nodes", "m1"}), HasSubstr("they have n[000-005]"));
  EXPECT_THAT(refused({"trend", "runs", "--least-change", "2"}), HasSubstr("percentage"));
  EXPECT_THAT(refused({"trend", "runs", "--since", "2999-01-01"}), HasSubstr("no run is as recent"));
  EXPECT_THAT(refused({"trend", "runs", "--html", "runs/1/results.h5"}), HasSubstr("never replaced"));
}

TEST_F(Commands, ANodeAnswersToItsOwnPastUntilItIsReplaced) {
  // n001 led its peers by a fifth, and tonight is only as fast as they are.
  const auto save_night = [&](const std::string& file, int number, double lead, const char* board) {
    shakedown::Run run = night(number, 6, [&](int node, const Metric&) {
      return (node == 1 ? lead : 1) * (1 + 0.003 * std::sin(node + 5.0 * number * number));
    });
    run.inventory["n001"]["board.serial"] = board;
    save(file, run);
  };
  for (int number = 0; number < 8; ++number) save_night(fmt::format("runs/{}.h5", number), number, 1.2, "B1234");
  save_night("same.h5", 8, 1, "B1234");
  save_night("runs/8.h5", 8, 1, "B5678");
  EXPECT_THAT(output({"judge", "runs/8.h5", "--baseline", "runs"}, 0), HasSubstr("n001 was replaced"));
  fs::rename(folder / "runs/8.h5", folder / "new.h5");
  EXPECT_EQ(answer({"judge", "same.h5", "--baseline", "runs"}, 1)["nodes"][1]["findings"][0]["cause"], "regression");

  // The new board has a past of its own.
  for (int number = 8; number < 12; ++number) save_night(fmt::format("runs/{}.h5", number), number, 1.1, "B5678");
  output({"judge", "runs/11.h5", "--baseline", "runs"}, 0);
  output({"trend", "runs"}, 0);
  save_night("worn.h5", 12, 1, "B5678");
  output({"judge", "worn.h5", "--baseline", "runs"}, 1);
}

TEST_F(Commands, TrendReadsAHistoryFromOneImportedTable) {
  std::string table = "node,metric,value,unit,time\n";
  for (int day = 1; day <= 20; ++day)
    for (int node = 1; node <= 3; ++node)
      table += fmt::format("n{0},cg.dwf.rate,{1},MFlops,2026-03-{2:02} 02:0{0}\n", node,
                           (node == 2 && day >= 9 ? 9000 : 10000) + day % 3, day);
  write("old.csv", table);
  output({"import", "old.csv", "--out", "old"}, 0);
  EXPECT_THAT(output({"trend", "old"}, 1),
              AllOf(HasSubstr("20 runs"), HasSubstr("n2: cg.dwf.rate -10.0%"), HasSubstr("step on 2026-03-09")));

  write("wrong.csv", "node,metric,value,unit,time,outcome\n" + table.substr(table.find('\n') + 1) +
                         "n1,cg.dwf.rate,,MFlops,2026-03-21 02:00,wrong_answer\n");
  output({"import", "wrong.csv", "--out", "wrong"}, 0);
  EXPECT_THAT(output({"trend", "wrong", "--nodes", "n1"}, 1), HasSubstr("wrong answer in cg.dwf.rate on 2026-03-21"));
}

// D. Holmgren's report to the 2012 USQCD All-Hands Meeting.
TEST_F(Commands, CompareReproducesFermilabsTable) {
  write("jpsi.csv", "node,metric,value,unit\njpsi,cg.dwf.rate,10061,MFlops\njpsi,cg.asqtad.rate,9563,MFlops\n");
  write("ds.csv", "node,metric,value,unit\nds,cg.dwf.rate,51200,MFlops\nds,cg.asqtad.rate,50500,MFlops\n");
  write("cores.toml",
        "reference = 'jpsi'\nsystem = [{name = 'jpsi', cores-per-node = 8}, {name = 'Ds', cores-per-node = 32}]");
  for (const std::string name : {"jpsi", "ds"}) output({"import", name + ".csv", "--out", name}, 0);
  EXPECT_THAT(output({"compare", "jpsi", "ds/"}, 0), testing::ContainsRegex("ds +51.2 GFlop/s +5.09 "));
  const json comparison = answer({"compare", "Ds=ds/results.h5", "jpsi", "--scoring", "cores.toml"}, 0);
  EXPECT_NEAR(comparison["figures"][0]["systems"]["Ds"]["per_node"]["ratio"].get<double>(), 5.09, 0.005);
  EXPECT_NEAR(comparison["systems"][1]["core_hours"]["per_core_hour"]["ratio"].get<double>(), 1.296, 0.001);
}

TEST_F(Commands, CompareRefusesDamagedAndForeignFiles) {
  for (const char* file : {"a.h5", "b.h5", "cut.h5", "flipped.h5"})
    save(file, night(0, 40, [](int node, const Metric&) { return 1 + 0.001 * node; }));
  fs::resize_file(folder / "cut.h5", fs::file_size(folder / "a.h5") / 2);
  std::string bytes = read_file(folder / "a.h5");
  const double sample = 500e9 * 0.98;
  bytes.at(bytes.find(std::string_view(reinterpret_cast<const char*>(&sample), sizeof sample)) + 6) ^= 1;
  write("flipped.h5", bytes);
  Hdf5File(folder / "foreign.h5", Hdf5File::Mode::create).write("x", std::vector{1.0});

  EXPECT_THAT(refused({"compare", "a.h5", "cut.h5"}), HasSubstr("cut.h5: damaged"));
  EXPECT_THAT(refused({"compare", "a.h5", "flipped.h5"}), HasSubstr("flipped.h5: damaged"));
  EXPECT_THAT(refused({"compare", "a.h5", "foreign.h5"}), HasSubstr("not a shakedown results file"));
  EXPECT_THAT(refused({"compare", "a.h5"}), HasSubstr("at least two"));
  EXPECT_THAT(refused({"compare", "a.h5", "a.h5"}), HasSubstr("given twice"));
  EXPECT_THAT(refused({"compare", "a.h5", "b.h5", "--reference", "c"}), HasSubstr("none of the systems"));
  EXPECT_THAT(output({"compare", "a.h5", "b.h5", "--html", "page.html"}, 0),
              HasSubstr("b shows no clear difference from a"));
  EXPECT_THAT(read_file(folder / "page.html"), HasSubstr("b against a"));
  EXPECT_THAT(output({"compare", "a.h5", "cut.h5", "b.h5"}, 3), HasSubstr("cut.h5: damaged"));
}

TEST_F(Commands, ABidIsCheckedAgainstThePresetAndBecomesCriteria) {
  const std::string plan =
      "workload = 'vendor-1'\nretests = 0\n[[benchmark]]\nname = 'cg'\noperator = 'dwf'\nlattice = '4x4x4x4'\nseconds "
      "= 0.02\n";
  ASSERT_EQ(run_plan(plan).ending.status, 0);
  fs::copy(folder / "out/results.h5", folder / "bid.h5");
  const json comparison = answer({"compare", "out", "bid.h5"}, 3);
  EXPECT_EQ(comparison["figures"][0]["systems"]["bid"]["per_core"]["verdict"], "no clear difference");
  EXPECT_THAT(comparison["systems"][1]["departures"].get<Words>(),
              AllOf(Contains(HasSubstr("seconds 20 to 0.02")), Contains(HasSubstr("left out memory")),
                    Not(Contains(HasSubstr("samples")))));
  EXPECT_THAT(output({"trend", "bid.h5"}, 0), HasSubstr("cg.dwf.rate"));
  write("delivery.toml", output({"propose", "bid.h5"}, 0));
  EXPECT_THAT(output({"judge", "out", "--criteria", "delivery.toml"}, 0), HasSubstr("cg.dwf.rate"));
}

// Bids of different years must mean the same. If this has to change, so does the number in `workload`.
TEST(Presets, TheVendorWorkloadIsFixed) {
  const Plan plan = load_plan("vendor");
  EXPECT_EQ(plan.workload, "vendor-1");
  Words steps;
  for (const Step& step : plan.steps) {
    Facts arguments = step.portable;
    for (const Parameter& parameter : step.benchmark->parameters)
      if (parameter.name == "iterations") arguments.emplace(parameter.name, parameter.default_value.value_or(""));
    steps.push_back(step.benchmark->name);
    for (const auto& [name, value] : arguments) steps.back() += " " + value;
  }
  EXPECT_THAT(steps, testing::ElementsAre("cg 20 16 dwf single 20 standard", "cg 20 16 dwf double 20 standard",
                                          "cg 20 16 asqtad single 20 standard", "cg 20 16 asqtad double 20 standard",
                                          "memory 5", "cg gpu true 20 16 dwf single 20 32x32x32x32",
                                          "cg gpu true 20 16 asqtad single 20 32x32x32x32", "network 4 MiB 10",
                                          "rating 20 20 standard"));
}

TEST(Presets, NightlyTakesIdleNodesOneAtATime) {
  const Plan plan = load_plan("nightly");
  EXPECT_EQ(plan.site.select, "idle");
  for (const Step& step : plan.steps) EXPECT_EQ(step.scope, Scope::each_node) << step.benchmark->name;
}

}  // namespace
}  // namespace shakedown::history
