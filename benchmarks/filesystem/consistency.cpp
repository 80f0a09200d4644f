// What POSIX and close-to-open caching promise between nodes. Reads here go through the caches, which are under test.

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <thread>

#include "benchmarks/filesystem/options.hpp"
#include "benchmarks/filesystem/part.hpp"
#include "benchmarks/filesystem/small_file.hpp"
#include "benchmarks/filesystem/workload.hpp"
#include "platform/clock.hpp"
#include "store/quantity.hpp"

namespace shakedown::storage {
namespace {

constexpr std::uint64_t kClosedBytes = 60'000;
constexpr std::uint64_t kBufferBytes = 64 << 10;
constexpr int kStormFiles = 16;  // for each rank
constexpr int kChecks = 4;       // share --seconds
constexpr int kLeastRounds = 3;
// Each rank's files are numbered by these, and then the storm's.
enum Role : std::uint64_t { closed, renamed, passing, locked, stormed };

const Facts kOneNode{{"readers", "same-node"}};

Metric between_nodes(Metric metric) {
  metric.stand_in = kOneNode;
  return metric;
}

const Metric kDelay = between_nodes(filesystem_metric(
    "consistency.delay", "s", Better::lower, 0, "from a file's close on one node until another has read it whole"));
const Metric kRelease =
    between_nodes(filesystem_metric("consistency.lock_release", "s", Better::lower, 0,
                                    "from the kill of a lock's holder until another node sees it free"));
const Metric kLookups = between_nodes(
    filesystem_metric("consistency.lookups", "", Better::neither, 0, "how often a node found a file as it should be"));

Stamp stamp_of(const Trial& trial, std::uint64_t role, int member, std::uint64_t version = 1) {
  return trial.stamp(role * trial.members() + member, version);
}

void note(const Trial& trial, Figure figure) {
  if (!trial.shared()) figure.parameters.insert(kOneNode.begin(), kOneNode.end());
  trial.note(figure);
}

bool has_time(const Trial& trial, int round, Clock::time_point start) {
  return round < kLeastRounds || Clock::now() - start < trial.arguments.get(kSeconds) / kChecks;
}

// Repeats `look` while it throws what time may mend, for --max-wait from `start`.
void until_right(const Trial& trial, Clock::time_point start, const std::function<void()>& look) {
  while (true) {
    try {
      look();
      return;
    } catch (Fault& fault) {
      constexpr std::array kPassing{"vanished_file", "short_file", "stale_data", "zeros", "stuck_lock"};
      if (std::ranges::find(kPassing, fault.cause) == kPassing.end()) throw;
      if (const Seconds limit = trial.arguments.get(kMaxWait); Clock::now() - start >= limit) {
        fault.detail += fmt::format(", even after {}", format_quantity(limit.count(), "s"));
        throw;
      }
    }
    std::this_thread::sleep_for(Seconds(std::min(seconds_since(start) / 16, 0.1)));
  }
}

// Each round has a new file and then overwrites it, with another reader. The second version is longer, since a client
// may rightly miss a change within one tick of the server's clock that leaves the length alone.
void check_closed_files(Trial& trial) {
  Samples delays;
  double longest = 0;
  const int others = std::max(1, (trial.shared() ? static_cast<int>(trial.team.nodes.size()) : trial.members()) - 1);
  const auto start = Clock::now();
  for (int round = 0; trial.team.any(has_time(trial, round, start) && delays.size() < kMostSamples); ++round) {
    const auto file = [&](int member, std::uint64_t turn) {
      const Stamp stamp = stamp_of(trial, closed, member, 2 * delays.size() + turn);
      return SmallFile{trial.directory(), stamp, kClosedBytes + turn,
                       fmt::format("{}.{}", data_name(stamp.file), round)};
    };
    double delay = 0;
    for (const std::uint64_t turn : {1, 2}) {
      file(trial.member(), turn).write(trial.buffer());
      trial.team.meet();
      const auto closed_at = Clock::now();
      const auto look = [&](int writer) {
        until_right(trial, closed_at, [&] { file(writer, turn).verify(trial.buffer()); });
      };
      // A stale cache shows only to one who read the first version. With three writers to a reader, it shows whose it
      // is.
      for (const int steps : {1 + round % others, 2 + round % others, 0})
        trial.watch(trial.partner(steps), [&] { look(trial.partner(steps)); });
      delay = std::max(delay, seconds_since(closed_at));
      trial.settle();
    }
    trial.directory().remove(file(trial.member(), 1).name);
    delays.push_back({calendar_time(), trial.team.max(delay, Among::node)});
    longest = std::max(longest, delays.back().value);
  }
  note(trial,
       {.metric = kDelay.name, .provenance = {{"longest_seconds", fmt::format("{:.3g}", longest)}}, .samples = delays});
}

// Each rank keeps calling `disturb`, and `look` on one member after another.
void look_while_disturbed(Trial& trial, const char* check, int lookups_each, const std::function<void()>& disturb,
                          const std::function<void(int)>& look) {
  trial.team.meet();
  const auto start = Clock::now();
  int round = 0;
  for (; has_time(trial, round, start); ++round) {
    disturb();
    trial.watch(trial.partner(round), [&] { look(trial.partner(round)); });
  }
  trial.settle(look);
  note(trial, {.metric = kLookups.name,
               .parameters = {{"check", check}},
               .samples = single_sample(trial.team.sum(static_cast<double>(round) * lookups_each, Among::node))});
}

// Files come and go beside those that must stay, so that clients keep having to ask again.
void check_stat_storm(Trial& trial) {
  const auto file = [&](std::uint64_t role, int member) {
    return SmallFile{trial.directory(), stamp_of(trial, role, member)};
  };
  for (int index = 0; index < kStormFiles; ++index) file(stormed + index, trial.member()).write(trial.buffer());
  const SmallFile visitor = file(passing, trial.member());
  const auto come_and_go = [&] {
    visitor.write(trial.buffer());
    trial.directory().remove(visitor.name);
  };
  look_while_disturbed(trial, "stat", kStormFiles, come_and_go, [&](int member) {
    for (int index = 0; index < kStormFiles; ++index) file(stormed + index, member).stat();
  });
}

// A name that is being replaced must always lead to some whole version.
void read_any_version(const Trial& trial, int member) try {
  const Stamp stamp = stamp_of(trial, renamed, member);
  File file(trial.directory(), data_name(stamp.file), O_RDONLY);
  const auto bytes = trial.buffer().first(kSmallFileBytes);
  const auto found = bytes.first(file.read(bytes, 0));
  require_intact(stamp.as_tagged(found), file, found, {0, bytes.size()});
} catch (Fault& fault) {
  // A client may lose a file that another has replaced since it was looked up.
  if (fault.error == ESTALE || (fault.error == ENOENT && !fault.detail.starts_with("cannot open"))) return;
  if (fault.cause == "vanished_file" || fault.cause == "short_file")
    throw Fault("broken_rename", "a rename is not atomic: " + fault.detail, Outcome::wrong_answer);
  throw;
}

void check_renames(Trial& trial) {
  SmallFile next{trial.directory(), stamp_of(trial, renamed, trial.member()), kSmallFileBytes,
                 fmt::format("next.{}", trial.member())};
  const auto replace = [&] {
    ++next.stamp.version;
    next.write(trial.buffer());
    trial.directory().rename(next.name, data_name(next.stamp.file));
  };
  replace();
  look_while_disturbed(trial, "rename", 1, replace, [&](int member) {
    // An NFS client moves a file that it has open aside before it replaces it, and other nodes would see the gap.
    if (!trial.shared() || member == trial.member() || trial.node_of(member) != trial.team.node())
      read_any_version(trial, member);
  });
}

// Takes the lock and says whether it was free. It goes when the file is closed.
bool take_lock(const File& file) {
  const int error = file.try_lock();
  if (error == 0 || held_by_another(error)) return error == 0;
  Fault fault = failed_call("lock", file.path(), error);
  fault.cause = "broken_lock";
  throw Fault(fault);
}

// Each rank has a child hold a lock, which the others must not get until it is killed.
void check_locks(Trial& trial) {
  const auto name = [&](int member) { return data_name(stamp_of(trial, locked, member).file); };
  const std::filesystem::path path = trial.directory().path();
  const auto complaint = [&](const char* cause, int holder, const char* what) {
    return Fault(cause, fmt::format("the lock on {} {}", (path / name(holder)).string(), what), Outcome::wrong_answer);
  };
  std::optional<Isolated> holder(std::in_place, path, [&](const Channel& parent) {
    const Directory directory(Directory(path.parent_path()), path.filename());
    const File file(directory, name(trial.member()), O_RDWR | O_CREAT | O_EXCL);
    if (!take_lock(file)) throw complaint("broken_lock", trial.member(), "was refused, though the file is new");
    parent.send(0);
    parent.receive();
  });
  beat("taking a lock");
  holder->receive(trial.arguments.get(kPatience));

  // One reader at a time for each lock, or one intruder could keep out the next.
  const auto is_free = [&](int member) { return take_lock(File(trial.directory(), name(member), O_RDWR)); };
  for (const int steps : {0, 1, 2}) {
    trial.team.meet();
    trial.watch(trial.partner(steps), [&] {
      if (is_free(trial.partner(steps)))
        throw complaint("broken_lock", trial.partner(steps), "was given to a second process while the first held it");
    });
  }
  trial.settle();

  const auto killed_at = Clock::now();
  holder.reset();
  trial.team.meet();
  const auto all_dead_at = Clock::now();
  // Only asking, since a client that never lets go would also keep what it took here, and pass the blame on.
  const auto await = [&](int member) {
    until_right(trial, all_dead_at, [&] {
      if (File(trial.directory(), name(member), O_RDONLY).is_locked())
        throw complaint("stuck_lock", member, "is still held, though its holder was killed");
    });
  };
  trial.watch(trial.partner(1), [&] { await(trial.partner(1)); });
  const double seconds = seconds_since(killed_at);
  trial.settle(await);
  trial.watch(trial.partner(1), [&] {
    if (!is_free(trial.partner(1)))
      throw complaint("stuck_lock", trial.partner(1), "is refused, though nobody holds it");
  });
  trial.settle();
  note(trial, {.metric = kRelease.name, .samples = single_sample(trial.team.max(seconds, Among::node))});
}

void run(Trial& trial) {
  trial.require_company();
  trial.require(2 * kBufferBytes, kStormFiles + 4);
  check_closed_files(trial);
  check_stat_storm(trial);
  check_renames(trial);
  check_locks(trial);
}

}  // namespace

Workload consistency_workload() {
  return {.name = "consistency",
          .owed = {kDelay, kLookups, kRelease},
          .obeys = {kMaxWait},
          .block_bytes = kBufferBytes,
          .least_ranks = 2,
          .hazard = "a metadata storm",
          .run = run};
}

}  // namespace shakedown::storage
