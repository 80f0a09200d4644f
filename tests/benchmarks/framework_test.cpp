#include <gmock/gmock.h>
#include <omp.h>
#include <sched.h>

#include <cmath>
#include <cstdlib>

#include "benchmarks/inventory.hpp"
#include "platform/process.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;

const IntegerParameter kCount({.name = "count", .default_value = "16", .min = 1, .max = 64});
const NumberParameter kMass({.name = "mass"});
const BytesParameter kSize({.name = "size"});
const ChoiceParameter kKind({.name = "kind", .default_value = "wilson", .choices = {"wilson", "dwf"}});
const TextParameter kLabel({.name = "label"});
const PathParameter kFile({.name = "file"});
const FlagParameter kDirect({.name = "direct"});

Benchmark of_every_kind() {
  Benchmark benchmark = toy([](Context&) {});
  benchmark.parameters = {kCount, kMass, kSize, kKind, kLabel, kFile, kDirect, kSeconds, kThreads};
  return benchmark;
}

Arguments parsed(const Facts& given) { return {of_every_kind().parameters, given}; }

Measurement recorded(const Samples& samples, const Verification& verification) {
  return measure(toy([&](Context& context) {
           context.record({.metric = "toy.rate", .samples = samples, .verification = verification});
         }))
      .at(0);
}

TEST(Arguments, HaveTypesAndDefaults) {
  const Arguments arguments = parsed({{"mass", "-0.5"}, {"size", "4 MiB"}, {"file", "a b"}, {"direct", "true"}});
  EXPECT_EQ(arguments.get(kCount), 16);
  EXPECT_EQ(arguments.get(kMass), -0.5);
  EXPECT_EQ(arguments.get(kSize), 4U << 20);
  EXPECT_EQ(arguments.get(kKind), "wilson");
  EXPECT_EQ(arguments.get(kFile), std::filesystem::current_path() / "a b");
  EXPECT_TRUE(arguments.get(kDirect));
  EXPECT_FALSE(arguments.find(kLabel));
  EXPECT_FALSE(parsed({}).get(kDirect));
}

TEST(Arguments, BareNumbersAreSecondsAndBytes) {
  EXPECT_EQ(parsed({{"seconds", "1.5"}}).get(kSeconds).count(), 1.5);
  EXPECT_EQ(parsed({{"seconds", "2h"}}).get(kSeconds).count(), 7200);
  EXPECT_DOUBLE_EQ(parsed({{"seconds", "200 ms"}}).get(kSeconds).count(), 0.2);
  EXPECT_EQ(parsed({{"size", "4096"}}).get(kSize), 4096U);
}

TEST(Arguments, BadValuesAreRefusedByName) {
  const std::multimap<std::string, std::string> bad{
      {"count", "0"},   {"count", "65"},   {"count", "1.5"},    {"count", "8x"},  {"count", ""},
      {"mass", "nan"},  {"mass", "1e999"}, {"size", "-1"},      {"size", "1e30"}, {"size", "4 GB/s"},
      {"seconds", "0"}, {"kind", "DWF5"},  {"seconds", "4 MB"}, {"direct", "2"},  {"file", ""}};
  for (const auto& [name, text] : bad)
    EXPECT_THAT(refusal(of_every_kind(), {{name, text}}), testing::StartsWith(name + ": ")) << text;
  EXPECT_THAT(refusal(of_every_kind(), {{"cuont", "1"}}), HasSubstr("did you mean \"count\""));
}

TEST(CommandLine, GivesTheShellTheSameWords) {
  const std::string label = "it's $(echo x) `y` \"z\" *\n;";
  const Arguments arguments = parsed({{"label", label}, {"mass", "-1"}, {"direct", "true"}});
  const std::string script = "shakedown() { printf '%s|' \"$@\"; }; " + command_line(of_every_kind(), arguments, 1);
  EXPECT_EQ(run_process({.arguments = {"bash", "-c", script}}, Seconds(60)).output,
            "bench|toy|--direct|--label|" + label + "|--mass=-1|");
}

TEST(CommandLine, NamesRanksAndHosts) {
  EXPECT_EQ(command_line(of_every_kind(), {}, 3, std::vector<std::string>{"a", "a", "b"}),
            "mpirun -n 3 --bind-to none --host a:2,b:1 shakedown bench toy");
}

TEST(Declarations, AreWellFormed) {
  std::vector<Metric> metrics;
  for (const Benchmark& benchmark : all_benchmarks()) {
    EXPECT_EQ(&find_benchmark(benchmark.name), &benchmark);
    EXPECT_TRUE(!benchmark.metrics.empty() || benchmark.own_metrics) << benchmark.name;
    // Benchmarks may share a metric, but a run has only one definition of it.
    add_new(metrics, benchmark.metrics);
    for (const Metric& metric : benchmark.metrics) {
      EXPECT_THAT(metric.name, testing::MatchesRegex("[a-z]+(\\.[a-z0-9_]+)+"));
      EXPECT_TRUE(metric == *find_metric(metrics, metric.name)) << metric.name;
    }
    for (const Parameter& parameter : benchmark.parameters) {
      EXPECT_FALSE(parameter.help.empty());
      if (parameter.default_value) parse_argument(parameter, *parameter.default_value);
    }
  }
  EXPECT_THROW(find_benchmark("memroy"), InputError);
}

TEST(Declarations, OweOnlyWhatTheArgumentsAskFor) {
  Benchmark benchmark = of_every_kind();
  benchmark.metrics = {{.name = "wilson"}, {.name = "dwf"}};
  EXPECT_EQ(owed_metrics(benchmark, parsed({})).size(), 2U);
  benchmark.owes = [](const Arguments& arguments) { return std::vector{arguments.get(kKind)}; };
  EXPECT_EQ(owed_metrics(benchmark, parsed({{"kind", "dwf"}})), std::vector{benchmark.metrics[1]});
}

TEST(Check, SeesThePlacement) {
  Benchmark benchmark = of_every_kind();
  Resources seen;
  benchmark.placement = [](const Arguments&, const Topology&) { return Placement{.ranks = 2, .threads = 4}; };
  benchmark.check = [&](const Arguments&, const Resources& resources) { seen = resources; };
  const Topology machine = Topology::synthetic("numa:2 core:4 pu:2");
  check_arguments(benchmark, parsed({{"threads", "3"}}), machine);
  EXPECT_EQ(seen.ranks, 2);
  EXPECT_EQ(seen.node_cores, 6);
  EXPECT_THROW(check_arguments(benchmark, parsed({{"threads", "5"}}), machine), InputError);
}

TEST(Check, RefusesBeforeAnyWork) {
  Benchmark benchmark = toy([](Context&) { ADD_FAILURE() << "it ran"; });
  EXPECT_THAT(refusal(benchmark, {{"threads", "65536"}}), HasSubstr("threads: 65536"));
  benchmark.memory = [](const Arguments&, const Resources& resources) { return resources.memory_budget + 1; };
  EXPECT_THAT(refusal(benchmark), HasSubstr("does not fit in memory"));
}

TEST(Context, PinsAThreadToEachCore) {
  unsetenv("OMP_NUM_THREADS");
  measure(toy([](Context& context) {
    EXPECT_EQ(context.cores(), Topology::here().cores());
#pragma omp parallel
    EXPECT_EQ(sched_getcpu(), context.cores().at(omp_get_thread_num()).cpu);
  }));
}

TEST(Context, ThreadsAreLimitedByArgumentOrEnvironment) {
  const Benchmark benchmark = toy([](Context& context) {
    context.record({.metric = "toy.rate", .samples = single_sample(omp_get_max_threads())});
  });
  EXPECT_EQ(measure(benchmark, {{"threads", "1"}}).at(0).value, 1);
  setenv("OMP_NUM_THREADS", "1", 1);
  EXPECT_EQ(measure(benchmark).at(0).value, 1);
  const std::size_t all = Topology::here().cores().size();
  EXPECT_EQ(measure(benchmark, {{"threads", std::to_string(all)}}).at(0).value, all);
  unsetenv("OMP_NUM_THREADS");
}

TEST(Record, FillsInTheRest) {
  const Samples samples{{1, 30}, {2, 10}, {3, 20}};
  const Measurement measurement = recorded(samples, Verification::passed());
  EXPECT_EQ(measurement.outcome, Outcome::ok);
  EXPECT_EQ(measurement.node, node_name());
  EXPECT_EQ(measurement.value, 20);
  EXPECT_EQ(measurement.samples, samples);
  EXPECT_TRUE(measurement.peers.empty());
  EXPECT_THAT(measurement.provenance.at("command"), testing::EndsWith("shakedown bench toy"));
}

TEST(Record, NothingDoubtfulIsOk) {
  EXPECT_EQ(recorded({{1, 1}}, Verification::wrong_answer("bit 3")).outcome, Outcome::wrong_answer);
  EXPECT_EQ(recorded({{1, 1}}, {}).outcome, Outcome::error);
  EXPECT_EQ(recorded({}, Verification::passed()).outcome, Outcome::error);
  for (const double bad : {std::nan(""), HUGE_VAL})
    EXPECT_EQ(recorded({{1, 1}, {2, bad}, {3, 1}}, Verification::passed()).outcome, Outcome::wrong_answer);
}

TEST(Record, RejectsAnUndeclaredMetric) {
  EXPECT_THROW(measure(toy([](Context& context) { context.record({.metric = "other"}); })), std::logic_error);
}

TEST(Inventory, ReadsWhatIsThereAndOnlyListedVariables) {
  const ScratchFolder root;
  root.write("etc/os-release", "NAME=\"Rocky\"\nPRETTY_NAME=\"Rocky Linux 9.4\"\n");
  root.write("proc/meminfo", "MemTotal:       2048 kB\n");
  root.write("sys/class/dmi/id/bios_version", "2.1.7 \n");
  setenv("UCX_TLS", "rc", 1);
  setenv("OMPI_MCA_job_key", "private", 1);
  const Facts facts = node_inventory(Topology::synthetic("numa:2 core:4 pu:2"), root.path());
  unsetenv("UCX_TLS");
  unsetenv("OMPI_MCA_job_key");

  const Facts expected{{"os", "Rocky Linux 9.4"}, {"memory.bytes", "2097152"}, {"bios.version", "2.1.7"},
                       {"cpu.cores", "8"},        {"numa.domains", "2"},       {"env.UCX_TLS", "rc"}};
  for (const auto& [name, value] : expected) EXPECT_EQ(facts.at(name), value);
  for (const char* name : {"mpi", "compiler", "kernel"}) EXPECT_TRUE(facts.contains(name)) << name;
  EXPECT_FALSE(facts.contains("board.serial"));
  EXPECT_FALSE(facts.contains("env.OMPI_MCA_job_key"));
}

}  // namespace
}  // namespace shakedown
