// Each rank overwrites one file again and again, in changing order and block size, and another verifies each version.
// Only data that is overwritten can show a lost write as stale.

#include <algorithm>
#include <array>

#include "benchmarks/filesystem/options.hpp"
#include "benchmarks/filesystem/part.hpp"
#include "benchmarks/filesystem/workload.hpp"

namespace shakedown::storage {
namespace {

constexpr std::array<std::uint64_t, 3> kBlocks{4 << 20, 64 << 10, 47008};

void run(Trial& trial) {
  const std::uint64_t bytes = trial.file_bytes(kUsualFileBytes);
  const auto start = Clock::now();
  std::uint64_t versions = 0;
  std::string cache;
  while (trial.team.any(versions < kBlocks.size() || Clock::now() - start < trial.arguments.get(kSeconds))) {
    const std::size_t turn = versions++ % kBlocks.size();
    Laps laps;
    write_file(trial,
               {.stamp = trial.stamp(trial.member(), versions),
                .bytes = bytes,
                .block = kBlocks.at(turn),
                .shuffled = turn == 1},
               laps);
    trial.team.meet();
    const auto verify = [&](int writer) {
      cache = verify_file(trial, {trial.stamp(writer, versions), bytes, kBlocks.front()}, false);
    };
    trial.watch(trial.partner(1), [&] { verify(trial.partner(1)); });
    trial.settle(verify);
  }
  trial.note({.metric = kVerified.name,
              .provenance = {{"file_bytes", std::to_string(bytes)},
                             {"versions", std::to_string(versions)},
                             {"page_cache", cache}},
              .samples = single_sample(trial.team.sum(static_cast<double>(bytes * versions), Among::node))});
}

}  // namespace

Workload integrity_workload() { return {.name = "integrity", .owed = {kVerified}, .obeys = {kSize}, .run = run}; }

}  // namespace shakedown::storage
