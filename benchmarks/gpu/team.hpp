#pragma once

#include <functional>
#include <vector>

#include "benchmarks/context.hpp"
#include "platform/gpu/bus.hpp"
#include "platform/gpu/gpu.hpp"

// Which rank measures which GPU, and what becomes of a GPU that is missing or fails.
namespace shakedown {

inline const FlagParameter kIfPresent({.name = "if-present",
                                       .help = "a node that shows no GPU is not applicable, instead of incomplete"});

// Every benchmark that uses GPUs declares it, as the one figure of a node to which it does not apply.
inline const Metric kGpuCount{
    .name = "gpu.count", .better = Better::higher, .subsystem = "gpu", .help = "the GPUs that CUDA shows"};

Placement rank_per_gpu(const Arguments& arguments, const Topology& topology);

// "gpu 0000:3b:00.0"
std::string part_of(const GpuInfo& gpu);
// With that GPU as its part, its UUID and ECC mode in the provenance, and its UUID before any detail.
Figure of_gpu(Figure figure, const GpuInfo& gpu);
// A pass, or what `work` threw: a hang is a timeout and another GpuError an error. After an InputError it was not run.
Verification attempt(const std::function<void()>& work);

// A figure without a metric for each GPU that the bus shows and CUDA does not, unless the user has hidden it.
std::vector<Figure> unreachable(const VisibleGpus& visible, const std::vector<BusGpu>& bus);

// The ranks that see the same GPUs deal them out among themselves. All but the accessors are collective.
class GpuTeam {
 public:
  // Records the GPUs that are expected and absent. If this rank has none, that accounts for all that it owes.
  explicit GpuTeam(const Context& context);

  const std::vector<GpuInfo>& own() const { return own_; }
  // Whether no rank has a GPU.
  bool empty() const { return empty_; }
  // Whether every rank has one, and none is absent.
  bool one_each() const { return one_each_; }

  // Records what `work` gives for each of this rank's GPUs in turn, on the cores nearest to it; or `blanks`, with the
  // reason, if it throws. Returns whether all was ok on all ranks.
  bool each_alone(const std::vector<Figure>& blanks, const std::function<std::vector<Figure>(Gpu&)>& work) const;
  // Runs collective work if there is one_each() and the GPUs were `sound` alone; otherwise records `blanks` as not run
  // and returns false. The other ranks may be waiting for one whose GPU fails now, so that GpuError is passed on.
  bool together(bool sound, const std::vector<Figure>& blanks, const std::function<void(Gpu&)>& work) const;

 private:
  std::vector<Core> nearest_cores(const GpuInfo& gpu) const;
  // Returns the cores.
  std::vector<Core> move_near(const GpuInfo& gpu) const;

  const Context& context_;
  std::vector<BusGpu> bus_;
  std::vector<GpuInfo> own_;
  Communicator neighbours_;  // the ranks that have the same nearest cores
  bool empty_ = false;
  bool one_each_ = false;
};

}  // namespace shakedown
