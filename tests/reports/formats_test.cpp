// The formats for other tools, as those tools read them.
#include "reports/formats.hpp"

#include <gmock/gmock.h>

#include <chrono>
#include <sstream>

#include "acceptance/judge.hpp"
#include "platform/process.hpp"
#include "reports/digest.hpp"
#include "tests/example_run.hpp"
#include "tests/refusal.hpp"
#include "tests/reports/acceptance_run.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string report(std::string_view format, const Run& run) {
  std::ostringstream out;
  write_report(out, format, run, judge(run), {.digest = "abc123"});
  return out.str();
}

class Consumer : public testing::Test {
 protected:
  // Runs the shell script on the reports of each example run, in the folder $1, and with this test's folder as $2.
  static void expect_accepted_by(const std::string& program, const std::string& script) {
    if (!find_program(program)) GTEST_SKIP() << program << " is not installed";
    for (const shakedown::Run& run : {acceptance_run(8, true), acceptance_run(1, false), hostile_run(), {}}) {
      const ScratchFolder folder;
      for (const std::string& format : report_formats()) folder.write(format, report(format, run));
      const Completed done =
          run_process({{"sh", "-c", script, "sh", folder.path(), SHAKEDOWN_REPORTS_TESTS}}, std::chrono::minutes(2));
      EXPECT_TRUE(done.ending.succeeded()) << run.nodes.size() << " nodes: " << done.output << done.error;
    }
  }
};

TEST_F(Consumer, PromtoolAcceptsTheGauges) {
  expect_accepted_by("promtool", R"(promtool check metrics <"$1/prometheus")");
}

TEST_F(Consumer, JunitKeepsToItsSchema) {
  expect_accepted_by("xmllint", R"(xmllint --noout --nonet --schema "$2/junit.xsd" "$1/junit")");
}

TEST_F(Consumer, PythonReadsTheSameVerdictsInEachFormat) {
  expect_accepted_by("python3", R"(python3 "$2/read_formats.py" "$1")");
}

TEST(Digest, IsThatOfSha256sum) {
  const ScratchFolder folder;
  for (const std::size_t size : {0U, 3U, 1'000'003U}) {
    const std::filesystem::path file = folder.write("file", std::string(size, 'x'));
    EXPECT_THAT(run_process({{"sha256sum", file}}, std::chrono::minutes(1)).output, StartsWith(sha256_of(file) + " "));
  }
  EXPECT_THROW(sha256_of(folder.path()), std::system_error);
}

TEST(Formats, ShowTheDigestWhereTheySaySo) {
  for (const std::string& format : report_formats())
    EXPECT_EQ(report(format, example_run(1)).find("abc123") != std::string::npos, shows_digest(format)) << format;
  EXPECT_THAT(refusal([] { report("xml", {}); }), HasSubstr("unknown format"));
}

TEST(Csv, KeepsTextFromSpreadsheetsAndNumbersAsNumbers) {
  const auto line_of = [](const std::string& node) {
    shakedown::Run run = example_run(0);
    run.nodes = {node};
    run.measurements.add(measured(node, "network.latency", -1.5e-6, {{"bytes", "8"}}, "a,\"b\""));
    const std::string text = report("csv", run);
    return text.substr(text.find('\n') + 1);
  };
  EXPECT_THAT(line_of("n1"),
              StartsWith(R"(n1,network.latency,-1.5e-06,s,2027-01-15T08:00:00Z,"a,""b""",bytes=8,lower,ok,)"));
  for (const std::string node : {"=1+1", "+a", "-a", "@a", " =a", "'a", "007", "1e5", "3-4", "Dec01", "TRUE"})
    EXPECT_THAT(line_of(node), StartsWith("'" + node + ","));
  for (const std::string node : {"e5", "node1", "may", "1a", "r1c2"})
    EXPECT_THAT(line_of(node), StartsWith(node + ","));
}

TEST(Prometheus, GivesVerifiedFiguresAndEachNodesMedianOverItsPeers) {
  shakedown::Run run = example_run(1);
  for (const auto& [peer, value] : {std::pair{"a", 1.0}, {"b", 2.0}, {"c", 9.0}}) {
    Measurement pair = measured("n001", "memory.triad", value);
    pair.peers = {peer};
    run.measurements.add(pair);
  }
  run.measurements.add(
      {.node = "n001", .part = "bad", .metric = "memory.triad", .value = 7, .outcome = Outcome::wrong_answer});
  EXPECT_THAT(
      report("prometheus", run),
      AllOf(HasSubstr("shakedown_figure{plan=\"quick\",node=\"n001\",metric=\"memory.triad\",unit=\"B/s\"} 2\n"),
            HasSubstr("shakedown_run_verdict{plan=\"quick\",verdict=\"fail\"} 1\n"), Not(HasSubstr("\"bad\""))));
}

}  // namespace
}  // namespace shakedown
