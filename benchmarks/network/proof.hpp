#pragma once

#include <optional>

#include "benchmarks/network/crew.hpp"
#include "benchmarks/network/port_watch.hpp"
#include "benchmarks/network/transport.hpp"

namespace shakedown {

// Buffers must be this large for it.
inline constexpr std::size_t kProofMessageBytes = 256 << 10;

// Goes round a load. It proves each node's transport first, and afterwards looks at its ports. All but the accessors
// are collective.
class Proof {
 public:
  // Sends a known volume between neighbours, and records kTransportProof.
  Proof(Crew& crew, const Buffers& buffers);

  // The way that this rank's traffic took; unknown if it sent none.
  const Passage& passage() const { return passage_; }
  // The rail, parameters and provenance that all figures of the load have in common.
  Figure blank() const { return blank_; }

  // Records kPortErrors.
  void conclude() const;

 private:
  std::pair<Passage, Figure> prove(const Crew::End& end) const;

  Crew& crew_;
  SystemFiles files_;
  std::optional<PortWatch> ports_;
  Passage passage_;
  Figure blank_;
};

}  // namespace shakedown
