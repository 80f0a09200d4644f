// Metadata rates in mdtest's manner: each operation is a phase of its own over all files, and ranks look at the files
// that another node made. Names are computed, so memory does not grow with their number.

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "benchmarks/filesystem/options.hpp"
#include "benchmarks/filesystem/small_file.hpp"
#include "benchmarks/filesystem/stopwatch.hpp"
#include "benchmarks/filesystem/workload.hpp"

namespace shakedown::storage {
namespace {

constexpr std::uint64_t kFilesEach = 10'000;
constexpr std::uint64_t kFilesTogether = 200'000;
// Names are then all of one length, about that of mdtest's. The cost of adding one to a directory depends on it.
constexpr std::uint64_t kFirstNumber = 100'000'000'000;
// All nodes listing one huge directory would be a storm that grows with the square of the job.
constexpr int kListingNodes = 8;

enum Operation : std::size_t { create, stat, read, rename, list, remove };
constexpr std::array kOperations{"create", "stat", "read", "rename", "list", "remove"};

struct Shape {
  std::string name;
  bool one_directory = false;
  std::uint64_t file_bytes = 0;
  Metric rate;
  Metric tail;
};

class Metadata {
 public:
  Metadata(Trial& trial, const Shape& shape) : trial_(trial), shape_(shape) {
    const std::uint64_t ranks = trial.members();
    const std::uint64_t space_each = space_of_file(shape.file_bytes);
    const std::uint64_t fitting = files_within(trial.budget(), shape.file_bytes);
    const std::uint64_t usual = shape.one_directory ? (kFilesTogether + ranks - 1) / ranks : kFilesEach;
    const auto given = trial.arguments.find(kFiles);
    wanted_ = std::max<std::uint64_t>(given ? *given / trial.team.size() : std::min(usual, fitting), 1);
    // Nodes with unlike numbers of ranks must still agree.
    wanted_ = static_cast<std::uint64_t>(-trial.team.max(-static_cast<double>(wanted_)));
    trial.require(wanted_ * space_each, wanted_ + 1);
  }

  void measure() {
    const bool makes = !shape_.one_directory || trial_.member() == 0;
    const auto start = Clock::now();
    for (; rates_[create].want_more(trial_, start, shape_.one_directory ? 1 : 3); ++version_) {
      if (makes) trial_.directory().make(directory_name(trial_.member()));
      trial_.team.meet();
      round();
      if (makes) trial_.directory().remove_directory(directory_name(trial_.member()));
    }
  }

  void note() {
    for (std::size_t operation = 0; operation < kOperations.size(); ++operation) {
      Figure figure{.metric = shape_.rate.name,
                    .parameters = {{"operation", kOperations.at(operation)}},
                    .provenance = {{"files_each", std::to_string(count_)},
                                   {"looked_up_on", trial_.partners_are_remote() ? "another node" : "the same node"}}};
      if (shape_.file_bytes > 0) figure.provenance["page_cache"] = cache_;
      rates_.at(operation).note(trial_, figure, total_of(shape_.rate).name);
      if (operation == list) continue;
      Laps& laps = laps_.at(operation);
      laps.merge(trial_.team, Among::node);
      figure.metric = shape_.tail.name;
      figure.samples = single_sample(laps.quantile(0.99));
      figure.provenance["median_seconds"] = fmt::format("{:.3g}", laps.quantile(0.5));
      figure.provenance["longest_seconds"] = fmt::format("{:.3g}", laps.longest());
      trial_.note(figure);
    }
  }

 private:
  std::string directory_name(int member) const {
    return fmt::format("round.{}.{}", version_, shape_.one_directory ? 0 : member);
  }
  Directory directory_of(int member) const { return {trial_.directory(), directory_name(member)}; }
  std::uint64_t number(int member, std::uint64_t index) const {
    return kFirstNumber + index * trial_.members() + member;
  }
  SmallFile file(const Directory& directory, int member, std::uint64_t index) const {
    return {directory, trial_.stamp(number(member, index), version_), shape_.file_bytes};
  }
  static std::string new_name(std::uint64_t number) { return "moved." + std::to_string(number); }

  // Times `action` on each of a member's files.
  void phase(Operation operation, int member, const std::function<void(const SmallFile&)>& action) {
    Laps& laps = laps_.at(operation);
    const auto on_files_of = [&](int maker) {
      const Directory directory = directory_of(maker);
      laps.restart();
      for (std::uint64_t index = 0; index < count_; ++index, laps.lap()) action(file(directory, maker, index));
    };
    Stopwatch watch(trial_.team);
    trial_.watch(member, [&] { on_files_of(member); });
    watch.stop();
    rates_.at(operation).add(watch.tally(count_));
    if (operation == stat || operation == read)
      trial_.settle(on_files_of);
    else
      trial_.settle();
  }

  void create_files() {
    const Directory directory = directory_of(trial_.member());
    Stopwatch watch(trial_.team);
    count_ = until_stonewall(
        trial_, wanted_, trial_.arguments.find(kStonewall).value_or(kUsualStonewall), laps_[create],
        [&](std::uint64_t index) { file(directory, trial_.member(), index).write(trial_.buffer()); }, [] {});
    watch.stop();
    rates_[create].add(watch.tally(count_));
  }

  // The first pass starts all files on their way to the disk, so that the second need not wait for each in turn.
  void leave_cache() {
    cache_ = trial_.partners_are_remote() ? "another node" : "evicted";
    if (trial_.in_memory()) cache_ = "in memory";
    if (shape_.file_bytes == 0 || cache_ != "evicted") return;
    const Directory directory = directory_of(trial_.member());
    for (const bool sync : {false, true}) {
      for (std::uint64_t index = 0; index < count_; ++index) {
        File written(directory, data_name(number(trial_.member(), index)), O_RDONLY);
        if (sync) written.sync();
        written.evict();
      }
    }
  }

  void list_files() {
    const std::uint64_t expected = shape_.one_directory ? count_ * trial_.members() : count_;
    const auto list_of = [&](int member) {
      const Directory directory = directory_of(member);
      std::uint64_t entries = 0;
      directory.list([&](std::string_view name) { entries += name.starts_with("moved.") ? 1 : 0; });
      if (entries != expected)
        throw Fault(entries < expected ? "vanished_file" : "wrong_listing",
                    fmt::format("{} lists {} files, but has {}", directory.path().string(), entries, expected),
                    Outcome::wrong_answer);
    };
    const bool lists =
        !shape_.one_directory || (trial_.team.leads() && (!trial_.shared() || trial_.team.node() < kListingNodes));
    Stopwatch watch(trial_.team);
    if (lists) trial_.watch(trial_.partner(1), [&] { list_of(trial_.partner(1)); });
    watch.stop();
    rates_[list].add(watch.tally(lists ? expected : 0));
    trial_.settle(list_of);
  }

  void round() {
    const int me = trial_.member();
    create_files();
    leave_cache();
    phase(stat, trial_.partner(1), [](const SmallFile& one) { one.stat(); });
    // A third node, if there is one, has cached nothing of them.
    const int third = trial_.node_of(trial_.partner(2)) == trial_.node_of(me) ? trial_.partner(1) : trial_.partner(2);
    phase(read, third, [&](const SmallFile& one) { one.verify(trial_.buffer()); });
    phase(rename, me, [](const SmallFile& one) { one.directory.rename(one.name, new_name(one.stamp.file)); });
    list_files();
    phase(remove, me, [](const SmallFile& one) { one.directory.remove(new_name(one.stamp.file)); });
  }

  Trial& trial_;
  const Shape& shape_;
  std::uint64_t wanted_ = 0;  // files for each rank
  std::uint64_t count_ = 0;   // of which each made so many in this round
  std::uint64_t version_ = 1;
  std::string cache_;
  std::array<Rates, kOperations.size()> rates_;
  std::array<Laps, kOperations.size()> laps_;
};

Workload workload(Shape shape, const std::string& metric, const std::string& how) {
  shape.rate = filesystem_metric(metric + ".rate", "1/s", Better::higher, 0.30, "a node's operations on " + how);
  shape.tail = filesystem_metric(metric + ".tail_latency", "s", Better::lower, 9,
                                 "the time within which 99% of a node's operations on " + how + " return");
  return {.name = shape.name,
          .owed = {shape.rate, shape.tail},
          .others = {total_of(shape.rate)},
          .obeys = {kFiles, kStonewall},
          .block_bytes = File::kAlignment,
          .small_file_bytes = shape.file_bytes,
          .hazard = "a metadata storm",
          .run = [shape](Trial& trial) {
            Metadata metadata(trial, shape);
            metadata.measure();
            metadata.note();
          }};
}

}  // namespace

std::vector<Workload> metadata_workloads() {
  return {workload({"metadata"}, "metadata", "empty files in a directory for each rank"),
          workload({"shared-directory", true}, "shared_directory", "empty files in one directory"),
          workload({"small-files", false, kSmallFileBytes}, "small_files", "files of 3901 B")};
}

}  // namespace shakedown::storage
