#pragma once

#include "benchmarks/gpu/team.hpp"
#include "benchmarks/lattice/measure.hpp"

// Measuring a workload on what the `device` argument names. Collective.
namespace shakedown::qcd {

// `work` is given null for the CPU. It is not called if GPUs were asked for and there are none.
void on_device(const Context& context, const std::function<void(const GpuTeam*)>& work);

// The figures that a benchmark makes of a timing.
using FiguresOf = std::function<std::vector<Figure>(const Timing&)>;

// Records each GPU alone, on one rank's share of the lattice. Returns whether all passed.
bool record_each_gpu(const Workload& workload, Work work, const Context& context, const GpuTeam& team,
                     const FiguresOf& figures_of);

// Records the whole job and, before that, each GPU alone. Returns the whole job's timing, if it has one: a single rank
// with several GPUs has none.
std::optional<Timing> record_workload(const Workload& workload, Work work, const Context& context, const GpuTeam* team,
                                      const FiguresOf& figures_of);

}  // namespace shakedown::qcd
