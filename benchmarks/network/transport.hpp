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

// For Benchmark::environment. RDMA is never forced, since what is tested is what the site's MPI does by itself.
Facts transport_environment(const Arguments& arguments);

// What keeps this node from using the transport or rail that is expected of it; empty if nothing does.
std::string obstacle_to_transport(const Arguments& arguments, const SystemFiles& files);

// `partner` is the other node, and absent within one node. `its_obstacle` is its obstacle_to_transport().
Verification verify_transport(const Passage& passage, const Arguments& arguments, const SystemFiles& files,
                              const std::optional<std::string>& partner, const std::string& its_obstacle);

}  // namespace shakedown
