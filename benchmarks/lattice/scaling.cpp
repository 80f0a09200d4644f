// The solver on 1, 2, 4 ... and all nodes of a job, or on as many ranks where the job has one node. Weak scaling keeps
// the sites of each core, strong scaling the whole lattice.
#include <algorithm>
#include <map>

#include "benchmarks/lattice/devices.hpp"
#include "benchmarks/list.hpp"
#include "platform/input_error.hpp"

namespace shakedown {
namespace {

using namespace qcd;

const ChoiceParameter kMode({.name = "mode",
                             .help = "what stays fixed: each core's sites (weak) or the lattice (strong)",
                             .default_value = "weak",
                             .choices = {"weak", "strong"}});

const Metric kRate = rate_metric("scaling.rate", "the solver, for each node of a job of that size");
const Metric kEfficiency{.name = "scaling.efficiency",
                         .better = Better::higher,
                         .subsystem = "network",
                         .least_gap = 0.05,
                         .help = "the solver's rate for each core, over that in the smallest job",
                         .stand_in = kOnGpu};

// The ranks of the smallest job.
int first_ranks(const Resources& all) { return all.node_ranks < all.ranks ? all.node_ranks : 1; }

Resources part_of(Resources all, int ranks) {
  const int threads = std::max(1, all.cores / all.ranks);
  all.ranks = ranks;
  all.cores = ranks * threads;
  all.node_ranks = std::min(all.node_ranks, ranks);
  all.node_cores = all.node_ranks * threads;
  return all;
}

// 1, 2, 4 ... and `units` itself.
std::vector<int> job_sizes(int units) {
  std::vector<int> sizes;
  for (int size = 1; size < units; size *= 2) sizes.push_back(size);
  sizes.push_back(units);
  return sizes;
}

Workload workload(const Arguments& arguments, const Resources& all, int ranks) {
  const bool weak = arguments.get(kMode) == "weak";
  Workload result =
      workload_of(operator_named(arguments.get(kOperator)), arguments, part_of(all, weak ? ranks : first_ranks(all)));
  result.grid = choose_grid(result.lattice, ranks);
  if (!weak) result.box.reset();
  return result;
}

void check(const Arguments& arguments, const Resources& all) {
  if (arguments.get(kMode) == "weak" && arguments.find(kLattice))
    throw InputError("weak scaling grows the lattice with the job; give a volume, or ask for mode strong");
  if (all.ranks % first_ranks(all) != 0) throw InputError("scaling needs the same number of ranks on every node");
  for (const int size : job_sizes(all.ranks / first_ranks(all)))
    check_workload(workload(arguments, all, size * first_ranks(all)), part_of(all, size * first_ranks(all)));
}

std::uint64_t memory(const Arguments& arguments, const Resources& all) {
  const auto of = [&](int ranks) {
    return memory_for(workload(arguments, all, ranks), Work::iteration, part_of(all, ranks));
  };
  return std::max(of(first_ranks(all)), of(all.ranks));
}

// The place of each rank's node in the job or, on one node, of the rank itself.
std::vector<int> places_of_ranks(const Context& context, bool by_node) {
  std::map<std::string, int> seen;
  std::vector<int> places;
  for (const std::string& node : context.nodes())
    places.push_back(by_node ? seen.try_emplace(node, seen.size()).first->second : static_cast<int>(places.size()));
  return places;
}

void grow(const Context& context, Gpu* gpu) {
  const Communicator& all = context.ranks();
  const bool by_node = context.resources().node_ranks < all.size();
  Resources resources = context.resources();
  // All ranks must agree on the lattice, so the first node stands for the others.
  resources.node_ranks = all.all_gather(resources.node_ranks).front();
  const std::vector<int> places = places_of_ranks(context, by_node);
  const int units = std::ranges::max(places) + 1;

  double first_rank_rate = 0;
  for (const int size : job_sizes(units)) {
    const bool takes_part = places[all.rank()] < size;
    const Communicator ranks = all.split(takes_part ? 1 : 0);
    std::vector<Figure> figures;
    double rank_rate = 0;
    if (takes_part) {
      Timing timing =
          time_workload(workload(context.arguments(), resources, ranks.size()), Work::iteration, context, ranks, gpu);
      timing.figure.parameters.insert({{"mode", context.get(kMode)},
                                       {"operator", context.get(kOperator)},
                                       {by_node ? "nodes" : "ranks", std::to_string(size)}});
      const Samples rank_rates = rates(timing.node_flops / ranks.same_node().size(), timing.seconds);
      rank_rate = median_of(rank_rates);
      figures.push_back(timing.rate(kRate));
      if (size > 1) figures.push_back(timing.as(kEfficiency, scaled(rank_rates, 1 / first_rank_rate)));
    }
    if (size == 1) first_rank_rate = all.max(rank_rate);
    context.record_all(figures);
  }
  if (units == 1)
    context.record({.metric = kEfficiency.name,
                    .verification = {Outcome::not_run, "a job of one rank has nothing to scale over"}});
}

void grow_on_gpus(const Context& context, const GpuTeam& team) {
  const auto figures = [&](Timing timing) {
    timing.figure.parameters["operator"] = context.get(kOperator);
    return std::vector{timing.rate(kRate)};
  };
  const Workload whole = workload(context.arguments(), context.resources(), context.ranks().size());
  const bool sound = record_each_gpu(whole, Work::iteration, context, team, figures);
  team.together(sound, {{.metric = kEfficiency.name}}, [&](Gpu& gpu) { grow(context, &gpu); });
}

void run(Context& context) {
  on_device(context, [&](const GpuTeam* team) { team ? grow_on_gpus(context, *team) : grow(context, nullptr); });
}

}  // namespace

Benchmark scaling_benchmark() {
  return {.name = "scaling",
          .help = "weak or strong scaling of the solver over a growing job",
          .parameters = {kMode, kOperator, kLattice, kVolume, kLs, kPrecision, kDevice, kSitesPerGpu, kDirectHalos,
                         kIfPresent, kIterations, kSamplingSeconds, kThreads},
          .metrics = {kRate, kEfficiency, kGpuCount},
          .scope = Scope::all_nodes,
          .placement = lattice_placement,
          .check = check,
          .memory = memory,
          .owes = [](const Arguments&) { return std::vector{kRate.name, kEfficiency.name}; },
          .run = run};
}

}  // namespace shakedown
