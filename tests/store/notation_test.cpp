// What people type and read: quantities, host lists, text and TOML.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>
#include <set>

#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/statistics.hpp"
#include "store/text.hpp"
#include "store/toml.hpp"
#include "tests/refusal.hpp"

namespace shakedown {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Written {
  const char* text;
  const char* unit;
  double value;
};

struct Refused {
  const char* text;
  const char* unit;
  const char* why;
};

TEST(Quantity, ReadsWhatPeopleTypeExactly) {
  for (const auto& [text, unit, value] : std::initializer_list<Written>{{"51.2 GFlop/s", "flop/s", 51.2e9},
                                                                        {"4696 MFlops", "flop/s", 4696e6},
                                                                        {"3gflop/s", "flop/s", 3e9},
                                                                        {" 1e3 TFLOPS ", "flop/s", 1e15},
                                                                        {"200 Gb/s", "B/s", 25e9},
                                                                        {"200 GB/s", "B/s", 200e9},
                                                                        {"8 gbit/s", "B/s", 1e9},
                                                                        {"8 Gbps", "B/s", 1e9},
                                                                        {"1\u00a0GiB/s", "B/s", 0x1p30},
                                                                        {"1.1 us", "s", 1.1e-6},
                                                                        {"1.2 \u00b5s", "s", 1.2e-6},
                                                                        {"2 min", "s", 120},
                                                                        {"4 MiB", "B", 4194304},
                                                                        {"4 kB", "B", 4000},
                                                                        {"2.5 M/s", "1/s", 2.5e6},
                                                                        {"-0.59", "", -0.59},
                                                                        {"2 kW", "W", 2000}})
    EXPECT_EQ(parse_quantity(text, unit), value) << text;
}

TEST(Quantity, RefusesRatherThanGuesses) {
  for (const auto& [text, unit, why] : std::initializer_list<Refused>{{"45", "flop/s", "no unit"},
                                                                      {"45 GB/s", "flop/s", "wrong unit"},
                                                                      {"45 GFlop", "flop/s", "wrong unit"},
                                                                      {"45 GB", "B/s", "wrong unit"},
                                                                      {"200 gb/s", "B/s", "bits or bytes"},
                                                                      {"4 Mb", "B", "bits or bytes"},
                                                                      {"4M", "B", "wrong unit"},
                                                                      {"1,200 GB/s", "B/s", "comma"},
                                                                      {"1 200 GB/s", "B/s", "wrong unit"},
                                                                      {"5 m", "s", "wrong unit"},
                                                                      {"nan s", "s", "finite"},
                                                                      {"inf", "", "finite"},
                                                                      {"", "s", "finite"},
                                                                      {"1e308 GB", "B", "too large"},
                                                                      {"3 s", "", "plain number"}})
    EXPECT_THAT(refusal([text = text, unit = unit] { parse_quantity(text, unit); }), HasSubstr(why)) << text;
}

TEST(Quantity, IsWrittenWithTheFittingPrefix) {
  for (const auto& [text, unit, value] : std::initializer_list<Written>{{"51.2 GFlop/s", "flop/s", 51.23e9},
                                                                        {"1 GB/s", "B/s", 999.7e6},
                                                                        {"4 MiB", "B", 4194304},
                                                                        {"1.2 us", "s", 1.2e-6},
                                                                        {"0 s", "s", 0},
                                                                        {"58 s", "s", 58},
                                                                        {"4 h", "s", 14400},
                                                                        {"NaN", "s", NAN}})
    EXPECT_EQ(format_quantity(value, unit), text);
  EXPECT_EQ(format_number(4e6), "4000000");
  EXPECT_EQ(format_time(1.8e9), "2027-01-15 08:00:00 UTC");
}

TEST(Quantity, ReadsBackWhatItWrites) {
  EXPECT_TRUE(rc::check([] {
    const double value = std::pow(1.01, *rc::gen::resize(100, rc::gen::inRange(-3000, 5000)));
    for (const char* unit : {"flop/s", "B/s", "s", "B", "1/s", ""})
      RC_ASSERT(std::abs(parse_quantity(format_quantity(value, unit), unit) / value - 1) <= 0.005);
  }));
}

TEST(Duration, TakesUnitsOrAFullClock) {
  for (const char* text : {"4h", "04:00:00", "240 min", "3h 59m 60s", "0-04:00:00"})
    EXPECT_EQ(parse_duration(text).count(), 14400) << text;
  EXPECT_EQ(parse_duration("2-12:00:01").count(), 216001);
  for (const char* text : {"", "90", "4:00", "1:60:00", "-4h", "30m1h", "1h30", "4 GB", "1::", "-1:00:00", "1e9d"})
    EXPECT_NE(refusal([&] { parse_duration(text); }), "accepted") << text;
}

TEST(Median, NeverHidesNaN) {
  EXPECT_EQ(median({9, 1, 2}), 2);
  EXPECT_EQ(median({4, 1, 100, 2}), 3);
  EXPECT_TRUE(std::isnan(median({1, 2, NAN, 3, 4})));
  EXPECT_TRUE(std::isnan(median({})));
}

TEST(HostList, ExpandsInOrderWithoutRepeats) {
  EXPECT_THAT(expand_hosts("n[098-100, 7],login n099\n"), ElementsAre("n098", "n099", "n100", "n7", "login"));
  EXPECT_THAT(expand_hosts("r[1-2]c[9-10].x"), ElementsAre("r1c9.x", "r1c10.x", "r2c9.x", "r2c10.x"));
  EXPECT_EQ(fold_hosts(expand_hosts("n600,login,n[001-500],c[8-11]-ib")), "c[8-11]-ib,login,n[001-500,600]");
}

TEST(HostList, RefusesBadAndHugeLists) {
  for (const char* list :
       {"", ",", "n[1-", "n]", "n[]", "n[1,]", "n[5-1]", "n[a]", "n[1-010]", "a;b", "-oProxy", "..", "a/b"})
    EXPECT_THAT(refusal([&] { expand_hosts(list); }), HasSubstr("host list")) << list;
  for (const char* list : {"n[1-99999999999]", "a[1-999]b[1-999]", "a[1-60000],b[1-60000]", "n[99999999999999999999]"})
    EXPECT_THAT(refusal([&] { expand_hosts(list); }), HasSubstr("limit")) << list;
  EXPECT_EQ(expand_hosts("n[1-100000]").size(), kMaxHosts);
}

TEST(HostList, FoldingKeepsTheSet) {
  EXPECT_TRUE(rc::check([] {
    std::vector<std::string> hosts;
    for (int i = *rc::gen::inRange(1, 200); i > 0; --i)
      hosts.push_back(
          fmt::format("r{}n{:0{}}", *rc::gen::inRange(0, 2), *rc::gen::inRange(0, 120), *rc::gen::inRange(1, 4)));
    const std::vector<std::string> back = expand_hosts(fold_hosts(hosts));
    const bool same = std::set(back.begin(), back.end()) == std::set(hosts.begin(), hosts.end());
    RC_ASSERT(same);
  }));
}

TEST(Text, IsMadeSafeToPrint) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\u00e9\U0001f600"), "a\\x1b[2J\\x0a\\x9b\u00e9\U0001f600");
  EXPECT_EQ(valid_utf8("\xff|\xc0\x80|\xed\xa0\x80|\xe2\x82"), "\ufffd|\ufffd\ufffd|\ufffd\ufffd\ufffd|\ufffd\ufffd");
  EXPECT_EQ(clipped("ab\u00e9defg", 6), "ab...");
}

TEST(Toml, NamesThePlaceOfEachMistake) {
  const TomlValue plan = parse_toml("\xef\xbb\xbfz = 1\r\n[scheduler]\r\nwalltme = \"4:00\"\r\n", "site.toml");
  const TomlValue& table = plan.at("scheduler");
  EXPECT_EQ(plan.as_table().front().as_integer(), 1);
  EXPECT_EQ(refusal([&] { table.allow_only({"queue", "walltime"}); }),
            R"(site.toml:3: unknown key "walltme" in [scheduler]; did you mean "walltime"?)");
  EXPECT_THAT(refusal([&] { table.allow_only({"a", "b"}); }), HasSubstr("; expected one of: a, b"));
  EXPECT_EQ(refusal([&] { table.at("name"); }), R"(site.toml:2: missing key "name" in [scheduler])");
  EXPECT_EQ(refusal([&] { plan.at("z").as_boolean(); }), R"(site.toml:1: "z" must be true or false, not an integer)");
  EXPECT_THAT(refusal([&] { table.at("walltme").parsed(parse_duration); }),
              HasSubstr(R"(site.toml:3: walltme: "4:00")"));
  EXPECT_THAT(refusal([] { parse_toml("a = 1\nb = 4 h", "site.toml"); }), HasSubstr("site.toml:2: "));
  EXPECT_THAT(refusal([] { parse_toml("\xff\xfez", "site.toml"); }), HasSubstr("UTF-16"));
}

TEST(Toml, QuotesAnyText) {
  EXPECT_TRUE(rc::check([](const std::string& text) {
    const bool same = parse_toml("a = " + toml_string(text), "x").at("a").as_string() == valid_utf8(text);
    RC_ASSERT(same);
  }));
}

}  // namespace
}  // namespace shakedown
