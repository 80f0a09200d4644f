// What finds a wrong result, and whom it blames. A core that rounds upwards stands in for one with a faulty last bit.
#include <gmock/gmock.h>

#include <cfenv>
#include <latch>
#include <random>

#include "benchmarks/burnin/crew.hpp"
#include "benchmarks/burnin/parameters.hpp"
#include "benchmarks/burnin/repeated.hpp"
#include "kernels/cpu/checksum.hpp"

namespace shakedown::burnin {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void flip(std::span<const std::byte> bytes, std::size_t bit) {
  const_cast<std::byte&>(bytes[bit / 8]) ^= std::byte{1} << bit % 8;
}

TEST(Words, ADigestNamesAnyOneBitAndSeesWordsThatChangePlaces) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<std::uint64_t> words(1001);
  std::ranges::generate(words, std::ref(random));
  const auto bytes = std::as_bytes(std::span(words));
  const WordSweeper sweeper(nullptr);
  for (int trial = 0; trial < 500; ++trial) {
    const Digest before = sweeper.digest(bytes);
    const std::size_t bit = random() % (8 * bytes.size());
    flip(bytes, bit);
    const Digest after = sweeper.digest(bytes);
    EXPECT_EQ(after.bits_unlike(before), std::uint64_t{1} << bit % 64);
    std::swap(words[trial], words.back());
    EXPECT_NE(sweeper.digest(bytes), after);
  }
}

TEST(Words, AChecksumSeesAnyOneBitAndTwoThatWouldCancelInASum) {
  alignas(64) std::array<std::uint64_t, 128> words{};
  const auto checksum = [&] {
    Checksum sum;
    sum.add(std::as_bytes(std::span(words).first(32)));
    sum.add(std::as_bytes(std::span(words).subspan(32)));
    return sum.sums;
  };
  const auto clean = checksum();
  for (std::size_t bit = 0; bit < 64 * words.size(); ++bit) {
    flip(std::as_bytes(std::span(words)), bit);
    EXPECT_NE(checksum(), clean) << bit;
    words = {};
  }
  ++words[5];
  --words[69];
  EXPECT_NE(checksum(), clean);
}

TEST(Words, ARewriteFindsABadWordBeforeItOverwritesIt) {
  std::vector<std::uint64_t> words(999);
  const WordSweeper sweeper(nullptr);
  Rewrite pass{.words = words.data(), .count = words.size(), .first = 5, .verify = false, .new_key = 77};
  EXPECT_EQ(sweeper.rewrite(pass).bits, 0U);
  pass.verify = true;
  pass.old_key = 77;
  words.back() ^= 0x100;
  const WrongWord wrong = sweeper.rewrite(pass);
  EXPECT_EQ(wrong.index, 998U);
  EXPECT_EQ(wrong.bits, 0x100U);
  EXPECT_EQ(sweeper.rewrite(pass).bits, 0U);
}

// Its steps round upwards from the `first_wrong` on.
class Faulty : public Exercise {
 public:
  Faulty(std::unique_ptr<Exercise> real, int first_wrong) : real_(std::move(real)), first_wrong_(first_wrong) {}

  void load(std::uint64_t seed) override {
    std::fesetround(first_wrong_ == 0 ? FE_UPWARD : FE_TONEAREST);
    real_->load(seed);
  }
  void step(Meter& meter) override {
    real_->step(meter);
    if (first_wrong_ != 1) return;
    std::fesetround(FE_UPWARD);
    real_->step(meter);
  }
  std::optional<Digest> answer() const override { return real_->answer(); }

 private:
  std::unique_ptr<Exercise> real_;
  int first_wrong_;
};

// "MEMBER PART: DETAIL" for each incident, when `size` members share a core and the last is Faulty.
std::vector<std::string> incidents(int size, Phase phase, int first_wrong) {
  Crew crew(std::vector<std::variant<Core, GpuInfo>>(size, Topology::here().cores().front()));
  const Station* last = crew.members().back().station.get();
  crew.run(
      [=](Station& station, Shift&) {
        auto real = (phase == Phase::hop ? make_hops : make_solves)(nullptr, kCoreHops);
        station.equip(phase,
                      &station == last ? std::make_unique<Faulty>(std::move(real), first_wrong) : std::move(real));
      },
      [] {});
  crew.work({{phase, 42}}, {}, [] {});
  std::vector<std::string> found;
  for (int number = 0; const Crew::Member& member : crew.members()) {
    for (const Incident& incident : member.shift.incidents) {
      EXPECT_EQ(incident.verification.outcome, Outcome::wrong_answer);
      found.push_back(fmt::format("{} {}: {}", number, incident.part, incident.verification.detail));
    }
    ++number;
  }
  return found;
}

TEST(Crew, OutvotesACoreThatIsAlwaysWrongInItsLastBit) {
  for (const Phase phase : {Phase::hop, Phase::solve}) {
    EXPECT_THAT(incidents(3, phase, -1), IsEmpty());
    EXPECT_THAT(incidents(3, phase, 0),
                ElementsAre(ContainsRegex("^2 core[0-9]+: .* than on 2 others .bits 0x.{16}, at 2.* UTC, seed 42")));
    EXPECT_THAT(incidents(2, phase, 0), ElementsAre(ContainsRegex("^[01] : .* one result on core.* another on core")));
  }
}

TEST(Crew, ACoreThatGoesWrongIsNamedByItselfAndDoesNotVote) {
  for (const Phase phase : {Phase::hop, Phase::solve})
    EXPECT_THAT(incidents(2, phase, 1), ElementsAre(ContainsRegex("^1 core[0-9]+: .* when repeated .bits 0x")));
}

TEST(Crew, NamesACoreThatHangsAndGoesOnWithoutIt) {
  Crew crew({Topology::here().cores().front()}, Seconds(0.2));
  const auto release = std::make_shared<std::latch>(1);
  crew.run([release](Station&, Shift&) { release->wait(); }, [] {});
  const std::vector<Incident> found = crew.members()[0].shift.incidents;
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].verification.outcome, Outcome::timeout);
  EXPECT_EQ(found[0].verification.cause, "hang");
  crew.run([](Station&, Shift&) { FAIL(); }, [] {});
  release->count_down();
}

class Copy : public Repeated {
 public:
  Copy() : Repeated(nullptr, "the copy") {}

  std::uint64_t input = 0;
  std::uint64_t output = 0;

 private:
  void make_inputs(std::uint64_t seed) override {
    input = seed;
    seal({"the input", std::as_bytes(std::span(&input, 1))});
  }
  bool start() override { return false; }
  void work(Meter& /*meter*/) override { output = input; }
  std::vector<Region> results() override { return {{"the output", std::as_bytes(std::span(&output, 1))}}; }
};

TEST(Station, BlamesTheMemoryForAnInputThatChangesJustBeforeItIsReplaced) {
  Station station(Topology::here().cores().front());
  auto owned = std::make_unique<Copy>();
  Copy& copy = *owned;
  station.equip(Phase::hop, std::move(owned));
  Shift shift;
  station.work({{{Phase::hop, 1}}}, shift);
  copy.input ^= 0x80;
  station.work({{{Phase::hop, 2}, {Phase::hop, 3}}}, shift);
  ASSERT_EQ(shift.incidents.size(), 1U);
  EXPECT_THAT(shift.incidents[0].part, HasSubstr("numa"));
  EXPECT_THAT(
      shift.incidents[0].verification.detail,
      AllOf(HasSubstr("the input of the copy changed in memory (bits 0x0000000000000080"), HasSubstr("seed 1)")));
  EXPECT_EQ(shift.checks, 3);
}

TEST(MemoryTest, ReadsBothValuesOfEachBitHoweverShortTheRun) {
  for (const int steps : {0, 1, 5}) {
    int sweeps = 0;
    const std::unique_ptr<Exercise> test = make_memory_test(nullptr, 1 << 20, [&] { ++sweeps; });
    Meter meter;
    for (int step = 0; step < steps; ++step) test->step(meter);
    sweeps = 0;
    test->last_audit();
    EXPECT_EQ(sweeps, steps == 0 ? 2 : 1);
  }
}

TEST(Timetable, CyclesFillTheRunAndNoneLastsOverAMinute) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
  std::uniform_real_distribution unit;
  for (int trial = 0; trial < 200; ++trial) {
    double time = 1.8e9 + 1e4 * unit(random);
    const double lag = unit(random);
    for (Seconds left(12 + 500 * unit(random)); left > Seconds(0);) {
      const Seconds length = cycle_length(time, Seconds(48), lag, left);
      ASSERT_GE(length.count(), 11.999);
      ASSERT_LE(length.count(), std::min(60.001, left.count()));
      time += length.count();
      left -= length;
      if (left > Seconds(48)) {
        EXPECT_NEAR(std::remainder(time / 48 - lag, 1), 0, 1e-6);
      }
    }
  }
}

TEST(Timetable, FewOfAClustersNodesStepUpInAnyOneSecond) {
  std::map<int, int> nodes;
  for (int number = 1; number <= 480; ++number) ++nodes[static_cast<int>(48 * lag_of(fmt::format("n{:03}", number)))];
  EXPECT_EQ(nodes.size(), 48U);
  for (const auto& [second, count] : nodes) EXPECT_LE(count, 24) << second;
}

}  // namespace
}  // namespace shakedown::burnin
