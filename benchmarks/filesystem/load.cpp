// Workloads that keep a filesystem busy for a set time: readers beside writers, a bystander in a storm, and stress.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "benchmarks/filesystem/options.hpp"
#include "benchmarks/filesystem/part.hpp"
#include "benchmarks/filesystem/small_file.hpp"
#include "benchmarks/filesystem/workload.hpp"
#include "platform/clock.hpp"
#include "store/quantity.hpp"

namespace shakedown::storage {
namespace {

// Small enough that a healthy sync is no stall, and that a slow filesystem still ends a cycle now and then.
constexpr std::uint64_t kCycleBytes = 32 << 20;
constexpr int kRounds = 3;
constexpr std::uint64_t kVersionsOfAFile = 4;
constexpr std::chrono::seconds kBetweenPieces(30);

const Metric kMixedWrite = filesystem_metric("mixed.write", "B/s", Better::higher, 0.30,
                                             "the write bandwidth of a node's writers while half of all ranks read");
const Metric kMixedRead = filesystem_metric("mixed.read", "B/s", Better::higher, 0.30,
                                            "the read bandwidth of a node's readers while half of all ranks write");
const Metric kSlowdown = filesystem_metric(
    "bystander.slowdown", "", Better::lower, 1,
    "how many times longer one rank's work on small files takes in the others' storm", MetricKind::shared);
const Metric kBystanderTail =
    filesystem_metric("bystander.tail_latency", "s", Better::lower, 9,
                      "the time within which 99% of its operations return in the storm", MetricKind::shared);
const Metric kStressRate = filesystem_metric("stress.rate", "B/s", Better::higher, 0.30,
                                             "what a node writes and reads back, over time", MetricKind::series);
const Metric kLongestStall =
    filesystem_metric("stress.longest_stall", "s", Better::lower, 0, "the longest that a node waited for one call");

// A file of this rank's own, written and read back again and again.
class Churn {
 public:
  Churn(Trial& trial, std::uint64_t bytes)
      : trial_(trial), part_{trial.stamp(trial.members() + trial.member(), 0), bytes, trial.block_bytes()} {}

  // Each gives the bytes moved.
  std::uint64_t write() {
    if (part_.stamp.version++ % kVersionsOfAFile == kVersionsOfAFile - 1) trial_.directory().remove(part_.name());
    write_file(trial_, part_, laps);
    return part_.bytes;
  }
  std::uint64_t read() {
    trial_.watch(trial_.member(), [&] { cache_ = verify_file(trial_, part_, false, &laps); });
    return part_.bytes;
  }

  Facts provenance() const { return {{"file_bytes", std::to_string(part_.bytes)}, {"page_cache", cache_}}; }

  Laps laps;

 private:
  Trial& trial_;
  Part part_;
  std::string cache_;
};

// Gives the sum of what `step` gives, which is called at least once.
std::uint64_t repeat_for(Seconds duration, const std::function<std::uint64_t()>& step) {
  std::uint64_t sum = 0;
  const auto start = Clock::now();
  do sum += step();
  while (Clock::now() - start < duration);
  return sum;
}

// Four operations on one small file.
std::uint64_t touch_small_file(Trial& trial, Laps& laps) {
  const SmallFile file{trial.directory(), trial.stamp(2 * trial.members() + trial.member(), 1), kSmallFileBytes};
  file.write(trial.buffer());
  laps.lap();
  file.stat();
  laps.lap();
  file.verify(trial.buffer());
  laps.lap();
  file.directory.remove(file.name);
  laps.lap();
  return 1;
}

// Every other rank writes while the rest read, and then they change places.
void run_mixed(Trial& trial) {
  trial.require_company();
  const std::uint64_t bytes = trial.file_bytes(kCycleBytes, 2);
  const auto source = [&](int member) { return Part{trial.stamp(member, 1), bytes, trial.block_bytes()}; };
  Churn churn(trial, bytes);
  write_file(trial, source(trial.member()), churn.laps);
  const auto read_source = [&](int member) { verify_file(trial, source(member), false); };
  const auto read_partner = [&] {
    trial.watch(trial.partner(1), [&] { read_source(trial.partner(1)); });
    return bytes;
  };

  Rates written;
  Rates read;
  for (int round = 0; round < kRounds; ++round) {
    std::array<Tally, 2> tallies;
    for (const int turn : {0, 1}) {
      const bool writes = trial.member() % 2 == turn;
      Stopwatch watch(trial.team);
      const std::uint64_t moved = repeat_for(trial.arguments.get(kSeconds) / (2 * kRounds),
                                             [&] { return writes ? churn.write() : read_partner(); });
      watch.stop();
      tallies[0] += watch.tally(writes ? moved : 0);
      tallies[1] += watch.tally(writes ? 0 : moved);
      if (writes) churn.read();
      trial.settle(read_source);
    }
    written.add(tallies[0]);
    read.add(tallies[1]);
  }
  written.note(trial, {.metric = kMixedWrite.name, .provenance = churn.provenance()}, total_of(kMixedWrite).name);
  read.note(trial, {.metric = kMixedRead.name, .provenance = churn.provenance()}, total_of(kMixedRead).name);
}

// The last rank is the bystander. If there are other nodes, only they make the storm.
void run_bystander(Trial& trial) {
  trial.require_company();
  const int bystander = trial.members() - 1;
  const bool storms = trial.shared() ? trial.node_of(bystander) != trial.team.node() : trial.member() != bystander;
  const Seconds turn = trial.arguments.get(kSeconds) / (2 * kRounds);
  Churn churn(trial, trial.file_bytes(kCycleBytes));
  std::array<Laps, 2> laps;  // in quiet and in the storm
  std::uint64_t verified = 0;
  Samples slowdowns;
  for (int round = 0; round < kRounds; ++round) {
    std::array<double, 2> seconds_each{};
    for (const std::size_t stormy : {0, 1}) {
      trial.team.meet();
      if (storms && stormy == 1) verified += repeat_for(turn, [&] { return (churn.write() + churn.read()) / 2; });
      if (trial.member() != bystander) continue;
      const auto start = Clock::now();
      laps.at(stormy).restart();
      const std::uint64_t files = repeat_for(turn, [&] { return touch_small_file(trial, laps.at(stormy)); });
      seconds_each.at(stormy) = seconds_since(start) / static_cast<double>(files);
      verified += files * kSmallFileBytes;
    }
    trial.settle();
    trial.team.max(seconds_each, trial.group());
    slowdowns.push_back({calendar_time(), seconds_each[1] / seconds_each[0]});
  }
  for (Laps& some : laps) some.merge(trial.team, trial.group());
  trial.note({.metric = kSlowdown.name, .samples = slowdowns});
  trial.note({.metric = kBystanderTail.name,
              .provenance = {{"quiet_seconds", fmt::format("{:.3g}", laps[0].quantile(0.99))}},
              .samples = single_sample(laps[1].quantile(0.99))});
  trial.note(
      {.metric = kVerified.name, .samples = single_sample(trial.team.sum(static_cast<double>(verified), Among::node))});
}

// A stall that most nodes met is the filesystem's.
void note_stalls(Trial& trial, double longest) {
  const double allowed = trial.arguments.get(kMaxWait).count();
  const auto stall = [&](double seconds) {
    return Verification::fault(
        "stall", fmt::format("a call on {} took {}, where {} is allowed", trial.arguments.get(kPath).string(),
                             format_quantity(seconds, "s"), format_quantity(allowed, "s")));
  };
  const double worst = trial.team.max(longest);
  const double stalled = trial.team.sum(trial.team.leads() && longest > allowed ? 1 : 0);
  const bool widespread = trial.shared() && 2 * stalled > static_cast<double>(trial.team.nodes.size());
  Figure figure{.metric = kLongestStall.name, .samples = single_sample(longest)};
  if (longest > allowed && !widespread) figure.verification = stall(longest);
  trial.note(figure);
  if (widespread) trial.note({.metric = kSharedFault.name, .verification = stall(worst)});
}

// Ranks work on their own, and meet only between ticks. A node's rate leaves out the wait for slower nodes.
void run_stress(Trial& trial) {
  const Seconds duration = trial.arguments.get(kSeconds);
  const Seconds tick = std::min(duration / 100, Seconds(10));
  trial.require(2 * File::kAlignment, 2);
  Churn churn(trial, trial.file_bytes(kCycleBytes, 1, File::kAlignment));
  const auto cycle = [&] {
    touch_small_file(trial, churn.laps);
    return churn.write() + churn.read();
  };
  Tally whole;
  Samples piece;
  const auto start = Clock::now();
  auto published = start;
  for (bool more = true; more;) {
    Stopwatch watch(trial.team);
    churn.laps.restart();
    const std::uint64_t moved = repeat_for(tick, cycle);
    watch.stop();
    const Tally tally = watch.tally(moved);
    trial.settle();
    whole += tally;
    piece.push_back({calendar_time(), tally.node_amount / tally.node_seconds});
    more = trial.team.any(trial.spent() + (Clock::now() - start) < duration);
    if (more && !trial.team.any(Clock::now() - published >= kBetweenPieces)) continue;
    trial.note({.metric = kStressRate.name, .provenance = churn.provenance(), .samples = std::exchange(piece, {})});
    trial.team.publish();
    published = Clock::now();
  }
  if (trial.shared())
    trial.note({.metric = total_of(kStressRate).name, .samples = single_sample(whole.all_amount / whole.all_seconds)});
  note_stalls(trial, trial.team.max(churn.laps.longest(), Among::node));
}

}  // namespace

std::vector<Workload> load_workloads() {
  return {{.name = "mixed",
           .owed = {kMixedWrite, kMixedRead},
           .others = {total_of(kMixedWrite), total_of(kMixedRead)},
           .obeys = {kSize, kBlock},
           .copies = 2,
           .least_ranks = 2,
           .run = run_mixed},
          {.name = "bystander",
           .owed = {kVerified, kSlowdown, kBystanderTail},
           .obeys = {kSize, kBlock},
           .least_ranks = 2,
           .hazard = "a bandwidth storm",
           .run = run_bystander},
          {.name = "stress",
           .owed = {kStressRate, kLongestStall},
           .others = {total_of(kStressRate)},
           .obeys = {kSize, kBlock, kMaxWait},
           .hazard = "a sustained load",
           .run = run_stress}};
}

}  // namespace shakedown::storage
