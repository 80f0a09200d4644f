#pragma once

#include <mpi.h>

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace shakedown {

// True if mpirun, srun or the like started this process as a rank.
bool under_launcher();

// Keeps MPI running while it lives, but only under a launcher: a login node may not be able to start it at all.
// Only the thread that made it may communicate.
class MpiSession {
 public:
  // Being ready for threads costs Open MPI 4 a third more latency and over half of its message rate.
  explicit MpiSession(bool single_threaded = false);
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
};

// A group of ranks. A group of one makes no MPI call, so it works without MPI. All but rank() and size() are
// collective.
class Communicator {
 public:
  // This process alone.
  Communicator() = default;
  // Every rank that the launcher started, or this process alone.
  static Communicator world();

  int rank() const { return rank_; }
  int size() const { return size_; }
  // For point-to-point calls, when size() > 1.
  MPI_Comm handle() const { return handle_ ? *handle_ : MPI_COMM_SELF; }

  Communicator split(int colour) const;
  Communicator same_node() const;

  // For ranks that share a core, unknown to MPI: wait(), barrier() and max() then give it up while they wait.
  void yield_while_waiting() { yields_ = true; }
  bool yields() const { return yields_; }
  // Completes point-to-point requests; not collective.
  void wait(std::span<MPI_Request> requests) const;

  void barrier() const;
  // A barrier that sleeps, and gives up after `limit`. If it does, nothing but abort() may follow.
  bool meet_within(std::chrono::duration<double> limit) const;
  // Element by element, in place.
  void sum(std::span<double> values) const;
  double sum(double value) const;
  // NaN if any rank gives NaN.
  double max(double value) const;
  bool all(bool value) const { return max(value ? 0 : 1) == 0; }

  // Every rank's text on rank 0, and nothing on the others.
  std::vector<std::string> gather(const std::string& text) const;
  std::vector<std::string> all_gather(const std::string& text) const;
  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<T> all_gather(const T& value) const {
    std::vector<T> values(size_, value);
    if (size_ > 1) MPI_Allgather(&value, sizeof(T), MPI_BYTE, values.data(), sizeof(T), MPI_BYTE, handle());
    return values;
  }

  // Ends every rank: for an error that only some of them met.
  [[noreturn]] void abort(int status) const;

 private:
  explicit Communicator(MPI_Comm owned);

  std::shared_ptr<MPI_Comm> handle_;
  int rank_ = 0;
  int size_ = 1;
  bool yields_ = false;
};

}  // namespace shakedown
