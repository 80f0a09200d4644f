#pragma once

#include <cstddef>
#include <vector>

#include "platform/communicator.hpp"

namespace shakedown {

// GPCNeT's four ways of loading a fabric, all with messages of 4 KiB. The incasts and the broadcast centre on rank 0.
enum class Congestion { alltoall, incast, one_sided_incast, one_sided_broadcast };

// One group of ranks that makes congestion. All is collective.
class Congestors {
 public:
  // Where MPI has no one-sided calls, as Debian's Open MPI over TCP has not, their patterns are made of messages.
  Congestors(Communicator ranks, Congestion kind);
  ~Congestors();
  Congestors(const Congestors&) = delete;
  Congestors& operator=(const Congestors&) = delete;

  // Keeps the fabric loaded until `request` is complete on every rank of the group.
  void run_until(MPI_Request& request);

 private:
  void burst();

  Communicator ranks_;
  Congestion kind_;
  std::vector<std::byte> outgoing_;
  std::vector<std::byte> incoming_;
  MPI_Win window_ = MPI_WIN_NULL;
};

}  // namespace shakedown
