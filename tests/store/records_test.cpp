// What is kept: measurements as JSON, and runs as results.h5.
#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>

#include "platform/files.hpp"
#include "store/hdf5_file.hpp"
#include "store/measurement_json.hpp"
#include "store/results_file.hpp"
#include "tests/example_run.hpp"
#include "tests/refusal.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;

Measurement awkward_measurement() {
  return {.node = "n001",
          .peers = {"n007", "n002"},
          .part = "/scratch/a \"b\"\n\u00e9",
          .metric = "memory.triad",
          .parameters = {{"bytes", "4194304"}, {"mass", "0.1"}, {"seed", "18446744073709551615"}, {"tag", "007"}},
          .samples = {{1.5, 0.1}, {2.5, NAN}},
          .attempt = 2,
          .outcome = Outcome::wrong_answer,
          .detail = "word 7"};
}

TEST(MeasurementJson, HasTheDocumentedShapeOnOneLine) {
  EXPECT_EQ(
      measurement_to_json(awkward_measurement(), example_run(0).metrics),
      R"({"node":"n001","part":"/scratch/a \"b\"\né","metric":"memory.triad","parameters":{"bytes":4194304,)"
      R"("mass":0.1,"seed":"18446744073709551615","tag":"007"},"value":null,"unit":"B/s","outcome":"wrong_answer",)"
      R"("detail":"word 7","attempt":2,"peers":["n007","n002"],"provenance":{},"samples":[0.1,null],)"
      R"("sample_times":[1.5,2.5]})");
}

TEST(MeasurementJson, ReadsBackWholeRecordsOnly) {
  const std::string line = measurement_to_json(awkward_measurement());
  EXPECT_EQ(measurement_to_json(measurement_from_json(line)), line);
  EXPECT_EQ(measurement_from_json(line).parameters, awkward_measurement().parameters);
  for (std::size_t size = 0; size < line.size(); ++size)
    EXPECT_THAT(refusal([&] { measurement_from_json(line.substr(0, size)); }), HasSubstr("malformed"));
  EXPECT_THAT(refusal([] { measurement_from_json("{}"); }), HasSubstr("malformed"));
}

TEST(MeasurementJson, KeepsARecordThatIsNotUtf8) {
  EXPECT_EQ(measurement_from_json(measurement_to_json({.detail = "caf\xe9!"})).detail, "caf\ufffd!");
}

std::string measurements_of(const Run& run) {
  std::string lines;
  for (std::size_t row = 0; row < run.measurements.size(); ++row)
    lines += measurement_to_json(run.measurements.at(row));
  return lines;
}

bool same(const Run& a, const Run& b) {
  const auto fields = [](const Run& run) {
    return std::tie(run.name, run.command, run.version, run.started, run.finished, run.plan, run.nodes, run.metrics,
                    run.criteria, run.terms, run.inventory, run.events, run.baseline.runs, run.baseline.inventory,
                    run.baseline.value);
  };
  return fields(a) == fields(b) && measurements_of(a) == measurements_of(b);
}

class ResultsFile : public testing::Test {
 protected:
  ResultsFile() {
    run.measurements.add(awkward_measurement());
    run.measurements.add({.node = "n002", .metric = "memory.triad"});
    run.criteria = {{"memory.triad", "B/s", {{"threads", "8"}}, "numa1", 0.0, {}, "site.toml:3"},
                    {.metric = "os",
                     .kind = CriterionKind::fact,
                     .clause = "4.1",
                     .advisory = true,
                     .share = 0.5,
                     .reference = 2,
                     .tolerance = 0.1,
                     .equals = "Linux"}};
    run.terms = {{{{"n001", "n002"}, "m", "p", "4.1", "outlier", "agreed", "site.toml:9"}},
                 {{"*", 0.5, "site.toml:12"}},
                 {{1, 2, {}, "power"}}};
    write_results(file, run);
  }
  std::string reading() const {
    return refusal([&] { read_results(file); });
  }

  ScratchFolder folder;
  std::filesystem::path file = folder.path() / "results.h5";
  shakedown::Run run = example_run(2);
};

TEST_F(ResultsFile, KeepsAllThatARunKnows) {
  EXPECT_TRUE(same(read_results(file), run));
  write_results(file, {});
  EXPECT_TRUE(same(read_results(file), {}));
}

TEST_F(ResultsFile, OfTheFirstFormatOpensWhole) {
  const std::filesystem::path old = SHAKEDOWN_STORED_FILES "/format-1.h5";
  const shakedown::Run first = read_results(old);
  EXPECT_TRUE(measurements_of(first).starts_with(measurements_of(example_run(3))));
  EXPECT_EQ(first.measurements.at(81).detail, "the run was cancelled");
  EXPECT_EQ(first.inventory.at("n004"), example_run(1).inventory.at("n001"));
  EXPECT_EQ(first.events, example_run(3).events);
  EXPECT_EQ(first.criteria, (std::vector<Criterion>{{"memory.triad", "B/s", {}, "numa1", 100e9, {}, "site.toml:3"}}));
  EXPECT_TRUE(first.needs_criteria);
  EXPECT_EQ(read_outline(old).inventory.size(), 8U);
}

TEST_F(ResultsFile, CanBeReadInPart) {
  run.metrics[1].kind = MetricKind::series;
  run.measurements.add({.node = "n001", .metric = "x", .provenance = {{"step", "3"}, {"command", "x"}}});
  write_results(file, run);
  const MeasurementTable lean = read_results(file, ReadExtent::to_judge).measurements;
  EXPECT_EQ(lean.sample_value.size(), run.measurements.sample_value.size());
  EXPECT_TRUE(lean.sample_times(0).empty());
  EXPECT_EQ(lean.at(27).samples, run.measurements.at(27).samples);

  const RunOutline outline = read_outline(file);
  EXPECT_EQ(outline.run.measurements.value[0], 50e9);
  EXPECT_TRUE(outline.run.measurements.sample_values(0).empty());
  EXPECT_EQ(outline.run.measurements.provenance[54], (Facts{{"step", "3"}}));
  EXPECT_EQ(outline.inventory.value[0], "Example 64");
}

TEST_F(ResultsFile, KeepsTextThatIsNotUtf8OrTooLong) {
  run.measurements.add({.part = std::string("a\0\xff", 3), .detail = std::string(1 << 20, 'x')});
  write_results(file, run);
  const Measurement last = read_results(file).measurements.at(run.measurements.size() - 1);
  EXPECT_EQ(last.part, "a\ufffd\ufffd");
  EXPECT_EQ(last.detail.size(), 4096U);
}

TEST_F(ResultsFile, RefusesMissingForeignAndNewerFiles) {
  std::filesystem::remove(file);
  EXPECT_THAT(reading(), HasSubstr("results.h5: No such file"));
  folder.write("results.h5", "node,metric\n");
  EXPECT_THAT(reading(), HasSubstr("not a shakedown results file"));
  Hdf5File(file, Hdf5File::Mode::create).close();
  EXPECT_THAT(reading(), HasSubstr("an HDF5 file, but not"));
  Hdf5File newer(file, Hdf5File::Mode::create);
  newer.set_attribute("/", "format", std::string("shakedown"));
  newer.set_attribute("/", "format_version", 3);
  newer.close();
  EXPECT_THAT(reading(), HasSubstr("format version 3"));
}

TEST_F(ResultsFile, RefusesColumnsThatDoNotFitTogether) {
  ++run.measurements.sample_end.back();
  write_results(file, run);
  EXPECT_THAT(reading(), HasSubstr("does not fit the samples"));
  run.measurements.attempt.pop_back();
  write_results(file, run);
  EXPECT_THAT(reading(), HasSubstr("measurements/attempt: 53 rows where its table has 54"));
}

TEST_F(ResultsFile, DamageIsRefusedQuietlyOrChangesNothing) {
  const std::string whole = read_file(file);
  testing::internal::CaptureStderr();
  for (std::size_t at = 0; at < whole.size(); at += 197) {
    std::string bytes = whole;
    bytes[at] = static_cast<char>(~bytes[at]);
    folder.write("results.h5", bytes);
    refusal([&] { EXPECT_TRUE(same(read_results(file), run)) << "byte " << at; });
    folder.write("results.h5", whole.substr(0, at));
    EXPECT_THAT(reading(), HasSubstr("damaged"));
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(ResultsFile, LoadsIntoPandasWithTheFiveLinesOfTheManual) {
  const std::string manual = read_file(SHAKEDOWN_RESULTS_MANUAL);
  const std::size_t begin = manual.find("```python\n") + 10;
  const std::string lines = manual.substr(begin, manual.find("```", begin) - begin);
  EXPECT_EQ(std::ranges::count(lines, '\n'), 5);
  folder.write("load.py", lines + R"(
assert len(table) == 54 and set(table.outcome) == {"ok", "wrong_answer", "not_run"}
assert list(table[(table.metric == "memory.triad") & (table.part == "numa1")].value) == [170e9, 170e9]
assert table.part[52].endswith("\xe9") and file.attrs["format_version"] == 2
)");
  std::filesystem::current_path(folder.path());
  // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant
  EXPECT_EQ(std::system("'" SHAKEDOWN_PYTHON "' load.py"), 0) << "needs a python3 with h5py and pandas";
  std::filesystem::current_path(folder.path().parent_path());
}

}  // namespace
}  // namespace shakedown
