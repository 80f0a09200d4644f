#include "store/import.hpp"

#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "store/quantity.hpp"
#include "store/text.hpp"
#include "tests/example_run.hpp"
#include "tests/refusal.hpp"

namespace shakedown {
namespace {

using testing::HasSubstr;

const std::string kHeader = "node,metric,value,unit\n";

Run imported(const std::string& text, std::optional<char> decimal = {}) {
  std::istringstream csv(text);
  return import_figures(csv, {"in.csv", example_run(0).metrics, decimal, 5});
}

std::string figures_in(const std::string& text, std::optional<char> decimal = {}) {
  const MeasurementTable table = imported(text, decimal).measurements;
  std::multiset<std::string> lines;
  for (std::size_t row = 0; row < table.size(); ++row)
    lines.insert(fmt::format("{} {} {}", table.node[row], table.metric[row],
                             table.outcome[row] == Outcome::ok ? format_number(table.value[row])
                                                               : std::string(to_string(table.outcome[row]))));
  return joined(std::vector(lines.begin(), lines.end()), "; ");
}

TEST(Import, GivesTheCleanFilesResultHoweverItWasSaved) {
  for (const std::string& text : std::initializer_list<std::string>{
           kHeader + "n1,memory.triad,1234.5,MB/s\nn2,memory.triad,1100,MB/s\n",
           "\xef\xbb\xbfnode;metric;value;unit\r\nn1;memory.triad;1234,5;MB/s\r\nn2;memory.triad;1.100;MB/s\r\n",
           std::string(
               "sep=;\nAcceptance, \"March;;;\n;;;\nUNIT; Value "
               ";Notes;Node;Metric\n\nMB/s;1.234,5;\"a;\n\"\"b\";n1;Memory.Triad\n;;;;\nGB/s;1,1;;n2;memory.triad"),
           "node\tmetric\tvalue\tunit\rn2\tmemory.triad\t1,100\tMB/s\rn1\tmemory.triad\t1,234.5\tMB/s\r",
           std::string("Host,Metric,Value,,\n'n1,memory.triad,\"1\u00a0234,5 MB/s\",,\nHost,Metric,Value,,\n# "
                       "note\nn2,memory.triad,\"1,1E+09 B/s\"\n"),
           kHeader + "n1,memory.triad,1,MB/s\nn2,memory.triad,8.8,Gb/s\nN1,memory.triad,1234.5,MB/"
                     "s\nn1,memory.triad,9,GB/s\n"})
    EXPECT_EQ(figures_in(text), "n1 memory.triad 1234500000; n2 memory.triad 1100000000") << text;
}

TEST(Import, DoesNotGuessWhatAMarkMeans) {
  const std::string text = "node;metric;value;unit\nn1;cg.dwf.rate;10.061;MFlops\n";
  EXPECT_THAT(refusal([&] { imported(text); }),
              HasSubstr(R"(in.csv:2: in "10.061" the point could mark decimals or thousands)"));
  EXPECT_EQ(figures_in(text, ','), "n1 cg.dwf.rate 10061000000");
  EXPECT_EQ(figures_in(text, '.'), "n1 cg.dwf.rate 10061000");
  EXPECT_EQ(figures_in("node;metric;value;unit\nn1;cg.dwf.rate;10,061;GFlops\n"), "n1 cg.dwf.rate 10061000000");
}

TEST(Import, WhatHasNoValueWasNotMeasured) {
  EXPECT_EQ(figures_in(kHeader + "n1,network.latency,0,us\n"), "n1 network.latency not_run");
  EXPECT_EQ(imported("node,metric,value,time\nn1,a,,1800000000\n").measurements.sample_time, std::vector{1.8e9});
  EXPECT_EQ(figures_in(kHeader + "n[1-3],a,1,\nn4,a,#N/A,\nn5,b,2,\n"),
            "n1 a 1; n2 a 1; n3 a 1; n4 a not_run; n5 a not_run; n5 b 2");
}

TEST(Import, DefinesOtherMetricsAndReadsTheOptionalColumns) {
  const shakedown::Run run = imported(
      "node,metric,value,unit,better,part,parameters,class,cores,time\n"
      "n1,hpl,3,TFlops,Higher,gpu 0,n=1 lib=a b,fat,64,02/03/2026 1:30 PM\n"
      "n1,power,700,W,,,,,,13/03/2026\n"
      "n1,power,0.9,kW,,,,,,2026-03-14T01:00:00+01:00\n");
  EXPECT_EQ(run.metrics.at(0), (Metric{"hpl", "flop/s", Better::higher, "", 0.05, "imported"}));
  EXPECT_EQ(run.metrics.at(1).better, Better::neither);
  EXPECT_EQ(run.measurements.value, (std::vector{3e12, 800.0}));
  EXPECT_EQ(run.measurements.part[0], "gpu 0");
  EXPECT_EQ(run.measurements.parameters[0], (Facts{{"n", "1"}, {"lib", "a b"}}));
  EXPECT_EQ(run.inventory.at("n1"), (Facts{{"class", "fat"}, {"cpu.cores", "64"}}));
  EXPECT_EQ(imported("node,metric,value,class\nn1,a,1,gpu\nn2,a,1,GPU\n").inventory.at("n2").at(kClassFact), "gpu");
  EXPECT_EQ(format_time(run.started), "2026-03-02 13:30:00 UTC");
  EXPECT_EQ(format_time(run.finished), "2026-03-14 00:00:00 UTC");
}

TEST(Import, NamesTheLineAndTheCause) {
  const std::string timed = "node,metric,value,time\nn1,a,1,";
  for (const auto& mistake : std::initializer_list<std::pair<std::string, std::string>>{
           {"", "in.csv: no header row"},
           {"node,metric,speed\n", "line 1 lacks value"},
           {kHeader, "no figures below the header"},
           {std::string("\xff\xfen\0o\0", 6), "in.csv:1: this is not UTF-8"},
           {"node,host,metric,value\n", "both give the node"},
           {kHeader + "n1,memory.triad,51,2,GB/s\n", "in.csv:2: the row has more cells"},
           {"node,metric,value,unit,note\nn1,a,51,2,GB/s\n", R"(in.csv:2: "2" is not a unit)"},
           {kHeader + "\nn1,memory.triad,51,\n", R"(in.csv:3: memory.triad: "51" has no unit)"},
           {kHeader + "n1,memory.triad,51,GFlops\n", "has the wrong unit"},
           {kHeader + "n1,a,51,gb/s\n", "bits or bytes"},
           {kHeader + "n1,a,1,\xb5s\n", "is not UTF-8"},
           {kHeader + "n1,memory.triad,-1,GB/s\n", "cannot be negative"},
           {kHeader + "n1,memory.triad,5O,GB/s\n", R"("5O" is not a number)"},
           {kHeader + "n1,a,1.2.3,\n", "is not a number"},
           {kHeader + "n1,a,1.5,\nn2,a,\"1,5\",\n",
            R"(in.csv:3: "1,5" is written for a decimal comma, but "1.5" on line 2)"},
           {kHeader + "n1,a,\"1,500\",\n", "give --decimal"},
           {kHeader + "node 1,a,1,\n", "is not a node's name"},
           {kHeader + "Total,,7,\n", "the row has no metric"},
           {kHeader + "n1,a,\"1,\nn2,a,1,\n", "in.csv:2: a quotation mark is never closed"},
           {"node,metric,value,unit,better\nn1,memory.triad,1,B/s,lower\n", "contradicts"},
           {kHeader + "n1,a,1,\nTOTAL,a,1,\n", R"(in.csv:3: "TOTAL" is a summary)"},
           {"node,metric,value,numa\nn1,a,17,0\nn1,a,170,1\n", R"(in.csv:3: only the column "numa")"},
           {"node,metric,value,class\nn1,a,1,gpu\nn2,a,1,\n", "n2 has no class"},
           {timed + "01/02/2026", "could have its day or its month first"},
           {timed + "46082", "is not a time"},
           {timed + "2026-02-30", "is not a time"}})
    EXPECT_THAT(refusal([&] { imported(mistake.first); }), HasSubstr(mistake.second));
}

}  // namespace
}  // namespace shakedown
