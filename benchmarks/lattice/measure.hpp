#pragma once

#include "benchmarks/context.hpp"
#include "benchmarks/lattice/workload.hpp"

namespace shakedown::qcd {

// A hop or an iteration, timed and verified.
struct Timing {
  Samples seconds;
  double node_flops = 0;  // the share of this node's ranks
  Figure figure;          // all that its figures have in common

  Figure as(const Metric& metric, Samples samples) const;
  Figure rate(const Metric& metric) const { return as(metric, rates(node_flops, seconds)); }
};

// Collective over `ranks`, which may be some of the context's. `gpu` is this rank's, or null for the CPU.
Timing time_workload(const Workload& workload, Work work, const Context& context, const Communicator& ranks, Gpu* gpu);

// One rank's wrong answer voids the figures of the others, but is no fault of theirs. Collective.
Verification verification_of(const std::optional<std::string>& fault, const Communicator& ranks);

// What was computed on, and how.
Facts provenance_of(const Backend& backend);

// For a figure of all `ranks`: the model and ECC mode of this node's GPUs, and the name of this one in a wrong answer.
// Collective.
void add_gpus(Figure& figure, const GpuInfo& gpu, const Communicator& ranks);

// A Metric's stand_in: a GPU's figure never meets a criterion that was written for the CPU.
inline const Facts kOnGpu{{"device", "gpu"}};

// Floating-point operations a second, for each node or GPU.
Metric rate_metric(std::string name, std::string help);

}  // namespace shakedown::qcd
