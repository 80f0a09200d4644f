// Bandwidth in IOR's patterns. Each round writes new files, syncs, and has another rank read and verify them.

#include <fcntl.h>

#include <algorithm>
#include <memory>

#include "benchmarks/filesystem/mpi_file.hpp"
#include "benchmarks/filesystem/options.hpp"
#include "benchmarks/filesystem/part.hpp"
#include "benchmarks/filesystem/workload.hpp"

namespace shakedown::storage {
namespace {

enum class Pattern { sequential, shared, interleaved, random, broadcast };

constexpr std::uint64_t kRecordBytes = 47008;  // as in IO500's ior-hard

bool has_one_file(Pattern pattern) { return pattern != Pattern::sequential && pattern != Pattern::random; }
bool has_small_transfers(Pattern pattern) { return pattern == Pattern::interleaved || pattern == Pattern::random; }

class Bandwidth {
 public:
  Bandwidth(Trial& trial, Pattern pattern) : trial_(trial), pattern_(pattern) {
    // Whole blocks leave no holes between the ranks' records.
    if (pattern == Pattern::interleaved) bytes_ = std::max<std::uint64_t>(bytes_ / block_, 1) * block_;
    if (pattern == Pattern::broadcast)
      bytes_ = std::max<std::uint64_t>(bytes_ / trial.members() / File::kAlignment, 1) * File::kAlignment;
    trial.require(bytes_, 1);
  }

  void measure() {
    for (const auto start = Clock::now(); read_.want_more(trial_, start); ++version_) {
      trial_.await_room(bytes_);
      write();
      read();
      if (!has_one_file(pattern_) || trial_.member() == 0) trial_.directory().remove(part_of(trial_.member()).name());
    }
  }

  void note(const std::string& prefix) const {
    Figure figure{.provenance = {{"file_bytes", std::to_string(part_of(0).bytes_in(transfers_))},
                                 {"block_bytes", std::to_string(block_)},
                                 {"page_cache", cache_}}};
    if (stonewalled_) figure.provenance["stonewalled"] = "true";
    for (const auto& [verb, rates] : {std::pair{"write", &written_}, std::pair{"read", &read_}}) {
      figure.metric = prefix + verb;
      if (pattern_ != Pattern::broadcast || rates == &read_) rates->note(trial_, figure, figure.metric + ".total");
    }
  }

 private:
  Part part_of(int member) const {
    Part part{trial_.stamp(has_one_file(pattern_) ? 0 : member, version_), bytes_, block_};
    part.shuffled = pattern_ == Pattern::random;
    if (pattern_ == Pattern::interleaved) part.interleave = trial_.members();
    if (has_one_file(pattern_)) part.start = member * (pattern_ == Pattern::interleaved ? block_ : bytes_);
    return part;
  }

  std::uint64_t file_length() const {
    const Part last = part_of(trial_.members() - 1);
    std::uint64_t length = 0;
    for (std::uint64_t index = last.shuffled ? 0 : transfers_ - 1; index < transfers_; ++index) {
      const Extent extent = last.extent(index);
      length = std::max(length, extent.offset + extent.length);
    }
    return length;
  }

  std::unique_ptr<Medium> open(const Part& part, int flags) const try {
    if (uses_mpi_io(trial_.arguments))
      return std::make_unique<MpiFile>(trial_.team, trial_.directory().path() / part.name(), (flags & O_CREAT) != 0);
    return std::make_unique<File>(trial_.directory(), part.name(), flags);
  } catch (const Fault& fault) {
    if (fault.error != EINVAL || (flags & O_DIRECT) == 0) throw;
    throw Fault("unknown", "the filesystem has no direct I/O: " + fault.detail, Outcome::not_run, Culprit::node);
  }

  void write() {
    const Arguments& arguments = trial_.arguments;
    const Seconds limit =
        arguments.find(kStonewall).value_or(has_small_transfers(pattern_) ? arguments.get(kSeconds) : kUsualStonewall);
    const Part part = part_of(trial_.member());
    Laps laps;
    Stopwatch watch(trial_.team);
    const auto file = open(part, O_WRONLY | O_CREAT | (arguments.get(kDirect) ? O_DIRECT : 0));
    transfers_ = until_stonewall(
        trial_, part.transfers(), limit, laps, [&](std::uint64_t index) { part.write(*file, index, trial_.buffer()); },
        [&] { file->sync(); });
    file->close();
    watch.stop();
    written_.add(watch.tally(part.bytes_in(transfers_)));
    stonewalled_ |= transfers_ < part.transfers();
  }

  void read() {
    const int writer = trial_.partner(1);
    const bool everyones = pattern_ == Pattern::broadcast;
    const bool afar = trial_.partners_are_remote() && !everyones && pattern_ != Pattern::random;
    int flags = O_RDONLY;
    trial_.watch(writer, [&] {
      const CacheEscape escape(trial_, part_of(writer), afar);
      flags = escape.flags();
      cache_ = escape.method();
    });
    const int ender = has_one_file(pattern_) ? trial_.members() - 1 : writer;
    trial_.watch(ender,
                 [&] { require_length(File(trial_.directory(), part_of(ender).name(), O_RDONLY), file_length()); });

    Stopwatch watch(trial_.team);
    std::unique_ptr<Medium> file;
    const int first = everyones ? 0 : writer;
    const int parts = everyones ? trial_.members() : 1;
    for (int member = first; member < first + parts; ++member)
      trial_.watch(member, [&] {
        if (!file) file = open(part_of(member), flags);
        part_of(member).verify(*file, transfers_, trial_.buffer());
      });
    if (file) file->close();
    watch.stop();
    read_.add(watch.tally(parts * part_of(writer).bytes_in(transfers_)));

    trial_.settle([&](int member) {
      const Part part = part_of(member);
      File again(trial_.directory(), part.name(), CacheEscape(trial_, part, false).flags());
      part.verify(again, transfers_, trial_.buffer());
    });
  }

  Trial& trial_;
  Pattern pattern_;
  std::uint64_t bytes_ = trial_.file_bytes(kUsualFileBytes);
  std::uint64_t block_ = trial_.block_bytes();
  std::uint64_t version_ = 1;
  std::uint64_t transfers_ = 0;  // that each rank wrote in this round
  bool stonewalled_ = false;
  std::string cache_;
  Rates written_;
  Rates read_;
};

Workload workload(Pattern pattern, const std::string& name, const std::string& how) {
  const std::string prefix = pattern == Pattern::sequential ? "" : name + ".";
  Workload made{.name = name, .obeys = {kSize, kBlock, kStonewall, kDirect}};
  if (pattern != Pattern::broadcast)
    made.owed.push_back(filesystem_metric(prefix + "write", "B/s", Better::higher, 0.20,
                                          "a node's write bandwidth " + how + ", from open to sync and close"));
  made.owed.push_back(filesystem_metric(prefix + "read", "B/s", Better::higher, 0.20,
                                        "a node's read bandwidth " + how + ", past the page cache"));
  std::ranges::transform(made.owed, std::back_inserter(made.others), total_of);
  if (has_one_file(pattern)) made.obeys.push_back(kApi);
  if (pattern == Pattern::interleaved) made.block_bytes = kRecordBytes;
  if (pattern == Pattern::random) made.block_bytes = File::kAlignment;
  made.run = [=](Trial& trial) {
    Bandwidth bandwidth(trial, pattern);
    bandwidth.measure();
    bandwidth.note("filesystem." + prefix);
  };
  return made;
}

}  // namespace

std::vector<Workload> bandwidth_workloads() {
  return {workload(Pattern::sequential, "sequential", "in a file for each rank"),
          workload(Pattern::shared, "shared", "in its segments of one file"),
          workload(Pattern::interleaved, "interleaved", "in small unaligned records of one file"),
          workload(Pattern::random, "random", "in small blocks at random places"),
          workload(Pattern::broadcast, "broadcast", "when every rank reads all of one file")};
}

}  // namespace shakedown::storage
