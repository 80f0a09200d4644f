#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "kernels/stencil.hpp"
#include "platform/communicator.hpp"

namespace shakedown::qcd {

// Time that this rank has spent waiting for others.
struct Waits {
  std::chrono::duration<double> halos{};
  std::chrono::duration<double> reductions{};
};

// Fills a ghost zone from the neighbouring ranks' outgoing zones, which have the same shape, while the caller computes.
class HaloExchange {
 public:
  enum class Way { forwards, backwards };  // backwards returns what was added up in the ghost zone to its owners

  HaloExchange(Communicator ranks, std::size_t site_bytes) : ranks_(std::move(ranks)), site_bytes_(site_bytes) {}
  ~HaloExchange() { wait(); }
  HaloExchange(const HaloExchange&) = delete;
  HaloExchange& operator=(const HaloExchange&) = delete;

  void start(std::span<const Face> faces, const void* outgoing, void* incoming, Way way = Way::forwards);
  // Most MPI libraries move large messages only while they are being called.
  void progress();
  void wait();

  // Over all ranks: the only other communication of a solve.
  double sum(double value);
  const Waits& waits() const { return waits_; }

 private:
  Communicator ranks_;
  std::size_t site_bytes_;
  std::vector<MPI_Request> requests_;
  Waits waits_;
};

}  // namespace shakedown::qcd
