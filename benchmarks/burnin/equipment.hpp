#pragma once

#include "benchmarks/burnin/station.hpp"

namespace shakedown::burnin {

// The exercises of a burn-in, and their sizes on this node.
class Equipment {
 public:
  // Throws InputError for arguments that cannot work.
  Equipment(const Arguments& arguments, const Resources& resources, int gpus);

  std::uint64_t host_bytes() const;
  // On the station's thread, so that its memory is near.
  void install(Station& station, Shift& shift, std::uint64_t seed) const;

 private:
  int cores_;
  qcd::Extents gpu_hops_;
  qcd::Extents gpu_solves_{};
  int matrix_side_ = 0;
  double working_bytes_ = 0;  // on the host, without the memory test
  std::uint64_t core_test_bytes_ = 0;
  std::uint64_t most_gpu_test_bytes_;
};

}  // namespace shakedown::burnin
