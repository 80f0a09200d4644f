#pragma once

#include <optional>
#include <string>

#include "benchmarks/context.hpp"
#include "benchmarks/network/traffic.hpp"

// The transport that the plan asks for: how MPI is steered to it, and whether the traffic took it.
namespace shakedown {

extern const ChoiceParameter kTransport;
extern const TextParameter kRail;

inline const Metric kTransportProof{.name = "network.transport",
                                    .subsystem = "network",
                                    .help = "the share of a known transfer that the transport's counters saw"};

// For Benchmark::environment. RDMA is never forced, since what is tested is what the site's MPI does by itself. TCP is
// kept to this host's interfaces of the right type.
Facts transport_environment(const Arguments& arguments);

// What keeps a node from the RDMA that is expected of it; empty where nothing is known to.
struct Obstacles {
  std::string hardware;
  std::string setting;
};
Obstacles obstacles_to_transport(const Arguments& arguments, const SystemFiles& files);

// `partner` is the other node, and absent within one node. `its` are the partner's.
Verification verify_transport(const Passage& passage, const Arguments& arguments, const SystemFiles& files,
                              const std::optional<std::string>& partner, const Obstacles& its);

}  // namespace shakedown
