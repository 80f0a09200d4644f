#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "benchmarks/filesystem/fault.hpp"

namespace shakedown::storage {

// Whose faults they were, over the attempts at one workload. A node that is to blame is left out of the next attempt,
// which measures the others and shows whether the fault has left with it.
class Blame {
 public:
  // Takes the faults of an attempt on `nodes` nodes, each naming its node; none if it succeeded. `shared` means that
  // the filesystem is not a node's own. Says whether another attempt is worth making.
  bool weigh(std::span<const Fault> faults, std::size_t nodes, bool shared);

  const std::map<std::string, Fault>& of_nodes() const { return of_nodes_; }
  // A writer that never did it again is not to blame.
  const std::optional<Fault>& of_filesystem() const { return of_filesystem_ ? of_filesystem_ : suspect_; }

 private:
  std::map<std::string, Fault> of_nodes_;
  std::optional<Fault> of_filesystem_;
  std::optional<Fault> suspect_;
};

}  // namespace shakedown::storage
