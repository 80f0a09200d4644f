#include "acceptance/criteria.hpp"

#include <gtest/gtest.h>

#include "platform/files.hpp"
#include "tests/example_run.hpp"
#include "tests/refusal.hpp"

namespace shakedown {
namespace {

Contract parse(const std::string& text) { return parse_contract_file(text, "site.toml", example_run(0).metrics); }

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
  EXPECT_EQ(parse(kTwoCriteria).criteria, expected);
}

constexpr const char* kEveryKind = R"(
criterion = [
  { metric = "cg.*", reference = "50 GFlops", tolerance = "7%", variation = 0.033, share = "99.5%", clause = 4 },
  { metric = "memory.triad", over = "total", min = "1 TB/s", class = "fat", advisory = true },
  { metric = "rating", min = "8.4 TFlops" },
  { metric = "stability.availability", min = "100%" },
  { metric = "stability.duration", min = "8 d" },
  { fact = "memory.bytes", equals = "512 GiB" },
  { fact = "cpu.cores", min = 64 },
  { fact = "bios.version", alike = true },
]
waiver = [{ nodes = "n[9-10],a", metric = "bios.version", part = "p", clause = "4", cause = "c", reason = "why" }]
tolerance = [{ metric = "network.*", gap = "150%" }]
outage = [{ from = 2026-03-01T10:00:00+01:00, to = "2026-03-01 12:00Z", nodes = "n1", reason = "power" }]
)";

Contract without_places(Contract contract) {
  for (Criterion& criterion : contract.criteria) criterion.place.clear();
  for (Waiver& waiver : contract.terms.waivers) waiver.place.clear();
  for (Tolerance& tolerance : contract.terms.tolerances) tolerance.place.clear();
  return contract;
}

TEST(Criteria, AreWrittenBackExactly) {
  for (const char* text : {kTwoCriteria, kEveryKind})
    EXPECT_EQ(without_places(parse(contract_to_toml(parse(text)))), without_places(parse(text)));
  EXPECT_EQ(parse(kEveryKind).criteria.size(), 9U);
  EXPECT_EQ(parse(kEveryKind).terms.outages.at(0).from, 1772355600);
}

TEST(Criteria, InTheManualAreAllAccepted) {
  std::vector<Metric> metrics = example_run(0).metrics;
  metrics.push_back({"filesystem.write", "B/s", Better::higher});
  const std::string manual = read_file(SHAKEDOWN_CRITERIA_MANUAL);
  std::size_t examples = 0;
  for (std::size_t at = 0; (at = manual.find("```toml\n", at)) != std::string::npos; ++examples) {
    at += 8;
    EXPECT_NO_THROW(parse_contract_file(manual.substr(at, manual.find("```", at) - at), "the manual", metrics));
  }
  EXPECT_GT(examples, 0U);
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
           {head + "reference = '1 GFlops'", R"(site.toml:1: missing key "tolerance")"},
           {head + "reference = '1 GFlops'\ntolerance = 5", R"(site.toml:4: tolerance: "5" is not a share)"},
           {head + "variation = 1", R"(site.toml:3: variation: "1" is not a share)"},
           {head + "min = '1 GFlops'\nclause = 4.10", R"(site.toml:4: "clause" must be a string)"},
           {head + "min = '1 GFlops'\nover = 'total'\nshare = 1", R"(site.toml:5: "share" does not go with "over")"},
           {"[[criterion]]\nmetric = '*'\nmin = '1 s'", R"(site.toml:2: "*" matches cg.dwf.rate and memory.triad)"},
           {"[[criterion]]\nmetric = 'stability.downtime'\nmax = 10", R"(site.toml:3: max: "10" is not a share)"},
           {"[[criterion]]\nfact = 'os'", "site.toml:1: [[criterion]] on a fact needs"},
           {"[[waiver]]\nnodes = 'n1'", R"(site.toml:1: missing key "reason")"},
           {"[[waiver]]\nreason = 'all'", "site.toml:1: [[waiver]] needs"},
           {"[[tolerance]]\nmetric = 'memory.triad'\ngap = '1%'", "site.toml:3: gap: a tolerance can only widen"},
           {"[[outage]]\nfrom = 2026-03-01T10:00:00", R"(site.toml:2: from: "2026-03-01T10:00:00" has no time zone)"},
           {"# nothing", "site.toml: holds no [[criterion]]"}})
    EXPECT_EQ(refusal([&] { parse(mistake.first); }).substr(0, mistake.second.size()), mistake.second);
}

}  // namespace
}  // namespace shakedown
