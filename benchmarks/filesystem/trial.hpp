#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/filesystem/directory.hpp"
#include "benchmarks/filesystem/fault.hpp"
#include "benchmarks/filesystem/fitness.hpp"
#include "benchmarks/filesystem/scratch.hpp"
#include "benchmarks/filesystem/stamp.hpp"
#include "benchmarks/filesystem/team.hpp"

namespace shakedown::storage {

// What a workload is given, in the worker: a fresh directory on a fit filesystem, a budget, and the ranks that share
// the directory. Those are its members: all ranks if the nodes see the same files, or else this node's.
class Trial {
 public:
  // Collective. `spent` is the time that earlier attempts took.
  Trial(Team& workers, const Context& context, std::uint64_t block_bytes, Seconds spent);

  Team& team;
  const Arguments& arguments;

  const Directory& directory() const { return directory_; }
  // Known to a node's first rank only.
  const Fitness& fitness() const { return fitness_; }
  // Several nodes see the same files.
  bool shared() const { return shared_; }
  bool in_memory() const { return in_memory_; }
  Among group() const { return shared_ ? Among::all : Among::node; }
  Seconds spent() const { return spent_; }
  std::uint64_t block_bytes() const { return block_bytes_; }
  // For a block, and a page at least. Aligned for direct I/O.
  std::span<std::byte> buffer() const { return buffer_; }

  int members() const { return static_cast<int>(members_.size()); }
  int member() const { return member_; }
  int node_of(int member) const { return team.node_of[members_[member]]; }
  // The member `steps` nodes further on, or so many ranks if there is one node. No two members have the same.
  int partner(int steps) const;
  // Whether every member's first partner is on another node.
  bool partners_are_remote() const { return remote_; }
  // Throws Fault if this is the only member.
  void require_company() const;
  Stamp stamp(std::uint64_t file, std::uint64_t version) const { return {team.token, file, version}; }

  // This rank's, and the same on all.
  const Budget& budget() const { return budget_; }
  // Throws Fault unless the budget has this.
  void require(std::uint64_t bytes, std::uint64_t inodes) const;
  // The size of each of `copies` files, in whole pages: as given, or else `usual`, or the power of two that fits with
  // `spare` bytes left over. That is then a parameter of the figures, since a smaller file gives another rate.
  std::uint64_t file_bytes(std::uint64_t usual, int copies = 1, std::uint64_t spare = 0);
  // Lustre and ZFS free the space of removed files late. Waits until all ranks can write `bytes` more and stay below
  // 95%, and throws Fault if that takes longer than --max-wait.
  void await_room(std::uint64_t bytes) const;
  // Others write too. Throws Fault if the filesystem has reached 95%, looking at most once a second.
  void mind_room(Clock::time_point now);

  // Runs `reading`, of what the member `writer` wrote. If that throws a wrong answer or misses a file, the fault is
  // kept for settle(), since it may be either's. Says whether all was well.
  bool watch(int writer, const std::function<void()>& reading);
  // If any rank has kept a fault, works out whose it is and ends the attempt. `again`, if given, is first watched for
  // other pairs of writer and reader. Collective.
  void settle(const std::function<void(int writer)>& again = {});

  // Notes a figure whose work has been verified, unless it names a fault, with how the filesystem is mounted and
  // shared.
  void note(Figure figure) const;

 private:
  struct Witness {
    int writer_node;
    Fault fault;
  };

  int find_host(const Directory& top);
  void choose_members();

  std::uint64_t block_bytes_;
  Seconds spent_;
  Fitness fitness_;
  std::optional<ScratchClaim> claim_;
  Directory directory_;
  bool shared_ = false;
  bool in_memory_ = false;
  bool remote_ = false;
  std::vector<int> members_;  // their ranks, node by node
  int member_ = 0;
  int stride_ = 1;
  int writers_ = 1;
  Budget budget_;
  std::optional<std::uint64_t> shrunk_bytes_;
  // Not on huge pages, with which direct I/O can run twice as fast as it does for an ordinary program.
  std::unique_ptr<void, void (*)(void*)> memory_{nullptr, std::free};
  std::span<std::byte> buffer_;
  Clock::time_point room_seen_ = Clock::now();
  std::vector<Witness> witnesses_;
};

}  // namespace shakedown::storage
