#include "acceptance/criteria.hpp"

#include <gtest/gtest.h>

#include "tests/example_run.hpp"
#include "tests/refusal.hpp"

namespace shakedown {
namespace {

std::vector<Criterion> parse(const std::string& text) {
  return parse_criteria_file(text, "site.toml", example_run(0).metrics);
}

constexpr const char* kTwoCriteria = R"([[criterion]]
metric = "memory.triad"
part = 'a "b"'
min = "200 Gb/s"

[[criterion]]
metric = "network.latency"
parameters = { bytes = "4 MiB", ls = 16, link = "inter-node" }
min = "0.1234567890123456 us"
max = "1.2 us"
)";

TEST(Criteria, AreReadInBaseUnits) {
  const std::vector<Criterion> expected{{"memory.triad", "B/s", {}, "a \"b\"", 25e9, {}, "site.toml:1"},
                                        {"network.latency",
                                         "s",
                                         {{"bytes", "4194304"}, {"ls", "16"}, {"link", "inter-node"}},
                                         "",
                                         0.1234567890123456e-6,
                                         1.2e-6,
                                         "site.toml:6"}};
  EXPECT_EQ(parse(kTwoCriteria), expected);
}

TEST(Criteria, AreWrittenBackExactly) {
  const std::vector<Criterion> criteria = parse(kTwoCriteria);
  std::vector<Criterion> again = parse(criteria_to_toml(criteria));
  for (std::size_t i = 0; i < again.size(); ++i) again[i].place = criteria.at(i).place;
  EXPECT_EQ(again, criteria);
}

TEST(Criteria, MistakesAreNamedWithTheirLine) {
  const std::string head = "[[criterion]]\nmetric = \"cg.dwf.rate\"\n";
  for (const auto& mistake : std::initializer_list<std::pair<std::string, std::string>>{
           {head + "mni = '1 GFlops'", R"(site.toml:3: unknown key "mni" in [[criterion]]; did you mean "min"?)"},
           {head + "min = '45 GB/s'",
            R"(site.toml:3: min: "45 GB/s" has the wrong unit; expected a quantity in flop/s)"},
           {head + "min = 45", R"(site.toml:3: min: "45" has no unit)"},
           {head + "min = '-1 GFlops'", "site.toml:3: min: a quantity in flop/s cannot be negative"},
           {head + "min = '2 GFlops'\nmax = '1 GFlops'", R"(site.toml:1: "min" is above "max")"},
           {head, R"(site.toml:1: [[criterion]] needs "min", "max" or both)"},
           {"[[criterion]]\nmetric = 'cg.dfw.rate'",
            R"(site.toml:2: unknown metric "cg.dfw.rate"; did you mean "cg.dwf.rate"?)"},
           {"[[criterion]]\nmin = '1 s'", R"(site.toml:1: missing key "metric" in [[criterion]])"},
           {"[criterion]", R"(site.toml:1: "criterion" must be an array (tables in one are headed [[criterion]]))"},
           {"[[criteria]]", R"(site.toml:1: unknown key "criteria"; did you mean "criterion"?)"},
           {"# nothing", "site.toml: holds no [[criterion]]"}})
    EXPECT_EQ(refusal([&] { parse(mistake.first); }).substr(0, mistake.second.size()), mistake.second);
}

}  // namespace
}  // namespace shakedown
