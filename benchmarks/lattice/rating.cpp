// The USQCD rating: the nodes of a cluster times the mean of their single-precision domain-wall and asqtad solver
// rates.
#include <algorithm>
#include <set>

#include "benchmarks/lattice/devices.hpp"
#include "benchmarks/list.hpp"
#include "platform/input_error.hpp"

namespace shakedown {
namespace {

using namespace qcd;

const IntegerParameter kClusterNodes(
    {.name = "cluster-nodes",
     .help = "give an upper bound for a cluster of this many nodes, not this job's rating",
     .min = 1,
     .max = 1e6});

const Metric kDwf = rate_metric("rating.dwf", "MFlops per node: the domain-wall solver");
const Metric kAsqtad = rate_metric("rating.asqtad", "MFlops per node: the asqtad solver");
const Metric kCluster = rate_metric("rating.cluster", "the job's nodes times the mean of the two");
// A larger job waits longer for its halos and reductions, so this must never meet a criterion on the rating itself.
const Metric kBound = rate_metric("rating.cluster_upper_bound", "the same, for more nodes than were measured");

const Metric& cluster_metric(const Arguments& arguments) { return arguments.find(kClusterNodes) ? kBound : kCluster; }

void check(const Arguments& arguments, const Resources& resources) {
  if (const auto nodes = arguments.find(kClusterNodes); nodes && *nodes < resources.ranks / resources.node_ranks)
    throw InputError("cluster-nodes: {} is fewer than this job has", *nodes);
  for (const Operator op : {Operator::dwf, Operator::asqtad})
    check_workload(workload_of(op, arguments, resources), resources);
}

std::uint64_t memory(const Arguments& arguments, const Resources& resources) {
  const auto of = [&](Operator op) {
    return memory_for(workload_of(op, arguments, resources), Work::iteration, resources);
  };
  return std::max(of(Operator::dwf), of(Operator::asqtad));
}

void rate(const Context& context, const GpuTeam* team) {
  const Communicator& ranks = context.ranks();
  const std::int64_t nodes = std::ssize(std::set(context.nodes().begin(), context.nodes().end()));
  const std::int64_t rated = context.find(kClusterNodes).value_or(nodes);
  Figure cluster{
      .metric = cluster_metric(context.arguments()).name,
      .parameters = {{"volume", context.find(kVolume).value_or("standard")}, {"nodes", std::to_string(rated)}},
      .provenance = {{"kernel_revision", std::to_string(kKernelRevision)}, {"measured_nodes", std::to_string(nodes)}},
      .verification = Verification::passed()};

  if (team) cluster.parameters["device"] = "gpu";

  double job_rate = 0;
  for (const auto& [op, metric] : {std::pair{Operator::dwf, &kDwf}, {Operator::asqtad, &kAsqtad}}) {
    const auto whole =
        record_workload(workload_of(op, context.arguments(), context.resources()), Work::iteration, context, team,
                        [rated_as = metric](const Timing& timing) { return std::vector{timing.rate(*rated_as)}; });
    if (!whole) {
      cluster.verification = {Outcome::not_run, "it needs all of the GPUs to pass, and a rank for each"};
      continue;
    }
    const Figure figure = whole->rate(*metric);
    for (const char* key : {"gpus", "sites_per_gpu", "halos"})
      if (figure.parameters.contains(key)) cluster.parameters[key] = figure.parameters.at(key);
    if (team) cluster.provenance["ecc"] = figure.provenance.at("ecc");
    job_rate += ranks.sum(median_of(figure.samples) / context.resources().node_ranks) / 2;
    if (cluster.verification.ok()) cluster.verification = figure.verification;
  }
  cluster.samples = single_sample(job_rate / static_cast<double>(nodes) * static_cast<double>(rated));
  context.record(cluster);
}

void run(Context& context) {
  on_device(context, [&](const GpuTeam* team) { rate(context, team); });
}

}  // namespace

Benchmark rating_benchmark() {
  return {.name = "rating",
          .help = "MFlops per node for domain wall and asqtad, and the USQCD-style cluster rating",
          .parameters = {kVolume, kClusterNodes, kDevice, kSitesPerGpu, kDirectHalos, kIfPresent, kIterations,
                         kSamplingSeconds, kThreads},
          .metrics = {kDwf, kAsqtad, kCluster, kBound, kGpuCount},
          .scope = Scope::all_nodes,
          .placement = lattice_placement,
          .check = check,
          .memory = memory,
          .owes =
              [](const Arguments& arguments) {
                return std::vector{kDwf.name, kAsqtad.name, cluster_metric(arguments).name};
              },
          .run = run};
}

}  // namespace shakedown
