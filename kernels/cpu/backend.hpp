#pragma once

#include <memory>

#include "kernels/backend.hpp"
#include "kernels/cpu/checksum.hpp"

namespace shakedown::qcd {

class HostBackend : public Backend {
 public:
  using Backend::Backend;

  // The Wilson or domain-wall bare_hop() of a lattice that no other rank shares, on the calling thread alone. Each
  // piece of the result goes into the checksum while it is still in the first-level cache.
  virtual void checksummed_hop(Checksum& checksum) = 0;
};

// Uses the instruction set that is selected now, and must always be run with as many OpenMP threads as there are now.
std::unique_ptr<HostBackend> make_cpu_backend(Problem problem);

}  // namespace shakedown::qcd
