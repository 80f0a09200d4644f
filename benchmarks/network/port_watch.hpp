#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/context.hpp"
#include "benchmarks/network/ports.hpp"

namespace shakedown {

inline const Metric kPortErrors{.name = "port.errors",
                                .subsystem = "network",
                                .help = "the physical errors and link drops of a port while it was under load"};

// What a load does to the active ports: it reads their error counters when it is made, and again when asked.
class PortWatch {
 public:
  using Counts = std::map<std::string, std::optional<std::uint64_t>>;

  explicit PortWatch(SystemFiles files);

  // One for each InfiniBand or Omni-Path port, and for each other port that is among the `carriers` of the load.
  std::vector<Figure> figures(const std::vector<std::string>& carriers) const;

 private:
  Counts counts_of(const Port& port) const;
  Figure figure_of(const Port& port, const Counts& before, bool carried) const;

  SystemFiles files_;
  std::vector<std::pair<Port, Counts>> before_;
};

}  // namespace shakedown
