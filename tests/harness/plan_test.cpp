#include "harness/plan.hpp"

#include <gmock/gmock.h>

#include "harness/presets.hpp"
#include "platform/input_error.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using namespace std::chrono_literals;

Plan parse(const std::string& text) { return parse_plan(text, "site.toml", "/site"); }

TEST(Plan, TheShippedPlansAreValid) {
  for (const Preset& preset : all_presets()) EXPECT_FALSE(load_plan(std::string(preset.name)).steps.empty());
  const Plan example = load_plan(SHAKEDOWN_CONFIGS "/example-plan.toml");
  EXPECT_EQ(example.name, "example-plan");
  EXPECT_EQ(example.contract.criteria.size(), 3);
}

TEST(Plan, AFileSavedOnWindowsReadsTheSameAndItsPathsStartBesideIt) {
  const ScratchFolder scratch;
  const auto file =
      scratch.write("my plans/a.toml", "\xEF\xBB\xBF[[benchmark]]\r\nname = 'filesystem'\r\npath = \"it's here\"\r\n");
  EXPECT_EQ(load_plan(file).step(1).arguments.given().at("path"), scratch.path() / "my plans/it's here");
}

TEST(Plan, TheNearestTimeOutCountsAndTheDefaultAllowsForLongSampling) {
  const Plan given =
      parse("timeout = '4m'\n[[benchmark]]\nname = 'memory'\n[[benchmark]]\nname = 'memory'\ntimeout = '1h'");
  EXPECT_EQ(given.step(1).timeout, 4min);
  EXPECT_EQ(given.step(2).timeout, 1h);
  EXPECT_GT(parse("[[benchmark]]\nname = 'memory'\nseconds = '2h'").step(1).timeout, 2h);
}

TEST(Plan, TheResolvedPlanMeansTheSameAnywhere) {
  const Plan plan = parse(R"(
retests = 4
[[benchmark]]
name = "filesystem"
path = "a \"b\" \\c\nd é"
size = 65536
timeout = "1h30m"
[[criterion]]
metric = "filesystem.read"
min = "200 Gb/s"
)");
  const Plan again = parse_plan(plan_to_toml(plan), "plan.toml", "/elsewhere");
  EXPECT_EQ(again.retests, 4);
  EXPECT_EQ(again.step(1).arguments.given(), (Facts{{"path", "/site/a \"b\" \\c\nd é"}, {"size", "65536"}}));
  EXPECT_EQ(again.step(1).timeout, 90min);
  EXPECT_EQ(again.contract.criteria.at(0).min, 25e9);
}

TEST(Plan, ASweepAndASiteSurviveResolving) {
  const Plan plan = parse_plan(plan_to_toml(parse(R"(
[scheduler]
queue = "batch"
setup = ["module load mpi"]
max-walltime = "04:00:00"
[[class]]
name = "gpu"
nodes = "g1,g2"
queue = "gpu"
[[benchmark]]
name = "filesystem"
path = ["$TMPDIR", "data"]
size = ["1 MiB", "2 MiB", "3 MiB"]
scope = "all"
)")),
                               "plan.toml", "/elsewhere");
  ASSERT_EQ(plan.steps.size(), 6);
  EXPECT_EQ(plan.step(1).portable, (Facts{{"path", "$TMPDIR"}, {"size", "1 MiB"}}));
  EXPECT_EQ(plan.step(6).portable, (Facts{{"path", "/site/data"}, {"size", "3 MiB"}}));
  EXPECT_EQ(plan.step(6).scope, Scope::all_nodes);
  const JobSettings& jobs = plan.site.jobs_of(plan.site.class_of("g2"));
  EXPECT_EQ(jobs.queue, "gpu");
  EXPECT_EQ(jobs.setup, Words{"module load mpi"});
  EXPECT_EQ(jobs.max_walltime, 4h);
  EXPECT_EQ(plan.site.jobs_of(plan.site.class_of("n1")).queue, "batch");
}

TEST(Plan, MistakesAreNamedWithTheirLine) {
  const std::string memory = "[[benchmark]]\nname = 'memory'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "site.toml: the plan measures nothing"},
      {"retest = 1\n" + memory, "did you mean \"retests\"?"},
      {"retests = 11\n" + memory, "site.toml:1: retests: must be from 0 to 10"},
      {"[benchmark]\nname = 'memory'", "site.toml:1"},
      {"[[benchmark]]\nseconds = 1", "site.toml:1"},
      {"[[benchmark]]\nname = 'memroy'", R"(site.toml:2: unknown benchmark "memroy"; did you mean "memory"?)"},
      {"[[benchmark]]\nname = 'filesystem'", "site.toml:1: path must be given"},
      {memory + "array-size = '4 ms'", "site.toml:3: array-size: "},
      {"timeout = '1s'\n" + memory + "seconds = 5", "site.toml:2: timeout: 1 s would stop"},
      {memory + "seconds = []", "site.toml:3: seconds: a sweep must have"},
      {memory + "scope = 'nodes'", "did you mean \"node\"?"},
      {"[scheduler]\nmax-walltme = '1h'", "did you mean \"max-walltime\"?"},
      {"[scheduler]\nqueue = \"a\\nrm\"", "site.toml:2: queue: must be one line"},
      {"class = [{name = 'a', nodes = 'n[1-2]'}, {name = 'b', nodes = 'n2'}]", "n2 is in both"},
      {memory + "timeout = 90", "site.toml:3: timeout: "},
      {memory + "timeout = '0s'", "site.toml:3: timeout: "},
      {memory + "[[criterion]]\nmetric = 'memory.traid'\nmin = '1 B/s'", "did you mean \"memory.triad\"?"}};
  for (const auto& mistake : cases)
    EXPECT_THAT([&] { parse(mistake.first); }, ThrowsMessage<InputError>(HasSubstr(mistake.second)));
}

}  // namespace
}  // namespace shakedown
