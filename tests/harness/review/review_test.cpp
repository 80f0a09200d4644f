// import, judge, report and propose, as users call them.
#include <gmock/gmock.h>

#include "platform/files.hpp"
#include "tests/harness/program.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;

class Reviewing : public Program {
 protected:
  // Triad bandwidths in GB/s, as "NODE;VALUE".
  Completed import_as(const std::string& out, const Words& rows) {
    std::string text = "Node;Value;Metric;Unit\r\n";
    for (const std::string& row : rows) text += row + ";memory.triad;GB/s\r\n";
    write("in.csv", text);
    return shakedown({"import", "in.csv", "--out", out});
  }
  int status(const Words& arguments) { return shakedown(arguments).ending.status; }
};

TEST_F(Reviewing, ImportsFermilabsFiguresAndNeverOverwritesARun) {
  write("jpsi.csv",
        "node,metric,value,unit\nj[001-856],rating.dwf,10061,MFlops\nj[001-856],rating.asqtad,9563,MFlops\n");
  const Completed done = shakedown({"import", "jpsi.csv", "--out", "out"});
  EXPECT_TRUE(done.ending.succeeded());
  EXPECT_THAT(done.output, HasSubstr("8.40 TFlop"));
  const auto before = contents(folder / "out");
  EXPECT_EQ(before.size(), 2U);
  EXPECT_EQ(import_as("out", {"n1;1"}).ending.status, 2);
  EXPECT_EQ(contents(folder / "out"), before);
  EXPECT_EQ(import_as("other", {"n1;fast"}).ending.status, 2);
  EXPECT_FALSE(std::filesystem::exists(folder / "other"));
}

TEST_F(Reviewing, JudgesAgainWithoutTouchingTheRun) {
  EXPECT_TRUE(import_as("out", {"n[1-3];170,5", "n4;120"}).ending.succeeded());
  const auto before = contents(folder / "out");
  EXPECT_EQ(status({"judge", "out"}), 1);
  write("waiver.toml", "[[waiver]]\nnodes = 'n4'\nreason = 'DIMM on order'\n");
  const Completed report = shakedown({"report", "out", "--criteria", "waiver.toml", "--format", "html"});
  EXPECT_TRUE(report.ending.succeeded());
  EXPECT_THAT(report.output, HasSubstr("DIMM on order"));
  EXPECT_THAT(report.output, HasSubstr("waiver.toml"));
  EXPECT_EQ(contents(folder / "out"), before);
}

TEST_F(Reviewing, AGoodRunBindsALaterOneByCriteriaOrAsItsBaseline) {
  import_as("runs/good", {"n[1-5];170"});
  import_as("runs/late", {"spare;150"});
  EXPECT_EQ(status({"judge", "runs/late"}), 0);
  EXPECT_EQ(status({"judge", "runs/late", "--baseline", "runs"}), 1);
  EXPECT_EQ(status({"judge", "runs/late", "--baseline", "runs/late"}), 2);
  EXPECT_EQ(status({"judge", "runs/late", "--baseline", "nowhere"}), 2);

  EXPECT_EQ(status({"propose", "runs/good/results.h5", "-o", "contract.toml"}), 0);
  EXPECT_EQ(status({"propose", "runs/late", "-o", "contract.toml"}), 2);
  EXPECT_THAT(read_file(folder / "contract.toml"), HasSubstr("min = \"161 GB/s\""));
  EXPECT_EQ(status({"judge", "runs/good", "--criteria", "contract.toml"}), 0);
  EXPECT_EQ(status({"judge", "runs/late", "--criteria", "contract.toml"}), 1);
}

}  // namespace
}  // namespace shakedown
