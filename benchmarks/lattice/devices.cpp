#include "benchmarks/lattice/devices.hpp"

namespace shakedown::qcd {

void on_device(const Context& context, const std::function<void(const GpuTeam*)>& work) {
  if (!wants_gpu(context.arguments()))
    work(nullptr);
  else if (const GpuTeam team(context); !team.empty())
    work(&team);
}

bool record_each_gpu(const Workload& workload, Work work, const Context& context, const GpuTeam& team,
                     const FiguresOf& figures_of) {
  return team.each_alone(figures_of({}), [&](Gpu& gpu) {
    return figures_of(time_workload(workload.of_one_rank(), work, context, {}, &gpu));
  });
}

std::optional<Timing> record_workload(const Workload& workload, Work work, const Context& context, const GpuTeam* team,
                                      const FiguresOf& figures_of) {
  std::optional<Timing> whole;
  const auto record_whole = [&](Gpu* gpu) {
    context.record_all(figures_of(whole.emplace(time_workload(workload, work, context, context.ranks(), gpu))));
  };
  if (!team) {
    record_whole(nullptr);
  } else if (context.ranks().size() > 1) {
    const bool sound = record_each_gpu(workload, work, context, *team, figures_of);
    team->together(sound, figures_of({}), [&](Gpu& gpu) { record_whole(&gpu); });
  } else {
    const auto kept = [&](const Timing& timing) { return figures_of(whole.emplace(timing)); };
    if (!record_each_gpu(workload, work, context, *team, kept) || !team->one_each()) whole.reset();
  }
  return whole;
}

}  // namespace shakedown::qcd
