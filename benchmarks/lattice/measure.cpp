#include "benchmarks/lattice/measure.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "benchmarks/lattice/ceilings.hpp"
#include "benchmarks/lattice/trial.hpp"
#include "store/quantity.hpp"

namespace shakedown::qcd {
namespace {

// Memory is read at the size of the work's own fields, so that a lattice that fits in cache is held to the cache's
// speed.
Facts roofline(const Workload& workload, Work work, int link_reals, double rate, const Context& context,
               const Communicator& node) {
  const double site_bytes = bytes_of(workload.precision) * reals_moved(work, workload.action, link_reals);
  Resources one_rank{.node_cores = static_cast<int>(context.cores().size())};
  const std::uint64_t ample =
      std::max(12 * context.resources().cache_bytes / node.size(), std::uint64_t{32} * context.cores().size() << 20);
  const double bandwidth = read_bandwidth(std::min(memory_for(workload, work, one_rank), ample), node);
  const double peak = peak_flop_rate(workload.precision, node);
  const double bound = std::min(peak, bandwidth * flops_of(work, workload.action.op) / site_bytes);
  return {{"peak_flop_rate", format_number(std::round(peak))},
          {"read_bandwidth", format_number(std::round(bandwidth))},
          {"roofline_flop_rate", format_number(std::round(bound))},
          {"roofline_share", fmt::format("{:.3f}", rate / bound)}};
}

}  // namespace

Figure Timing::as(const Metric& metric, Samples samples) const {
  Figure result = figure;
  result.metric = metric.name;
  result.samples = std::move(samples);
  return result;
}

Facts provenance_of(const Backend& backend) {
  const Problem& problem = backend.problem();
  const Method method = backend.method();
  return {{"operator", std::string(name_of(problem.action.op))},
          {"lattice", format_extents(problem.gauge.lattice)},
          {"grid", format_extents(problem.decomposition.grid)},
          {"gauge", problem.gauge.fingerprint},
          {"ranks", std::to_string(problem.ranks.size())},
          {"instruction_set", method.instruction_set},
          {"link_reals", method.links},
          {"lanes", method.lanes},
          {"kernel_revision", std::to_string(kKernelRevision)}};
}

Verification verification_of(const std::optional<std::string>& fault, const Communicator& ranks) {
  const bool none = ranks.all(!fault);
  if (fault) return Verification::wrong_answer(*fault);
  return none ? Verification::passed() : Verification{Outcome::not_run, "another node of the job gave a wrong answer"};
}

Timing time_workload(const Workload& workload, Work work, const Context& context, const Communicator& ranks) {
  context.progress(fmt::format("{} {} on {}", name_of(workload.action.op), work == Work::hop ? "hop" : "solver",
                               format_extents(workload.lattice)));
  const Communicator node = ranks.same_node();
  const std::vector<std::string> names = ranks.all_gather(node_name());
  const double sites = static_cast<double>(volume(workload.lattice)) / 2 * workload.action.slices();
  Timing timing{.node_flops = flops_of(work, workload.action.op) * sites * node.size() / ranks.size(),
                .figure = {.parameters = workload.parameters(context.arguments()), .peers = names}};
  Figure& figure = timing.figure;
  // A node alone and a node in a larger job are different figures.
  if (const std::size_t nodes = std::set(names.begin(), names.end()).size(); nodes > 1)
    figure.parameters["nodes"] = std::to_string(nodes);

  auto backend = make_backend(workload, ranks);
  const int link_reals = backend->method().link_reals;
  figure.provenance = provenance_of(*backend);
  const StoppingRule rule{.limit = context.get(kSamplingSeconds)};
  Trial trial = work == Work::hop ? time_hops(*backend, rule)
                                  : time_iterations(*backend, rule, static_cast<int>(context.get(kIterations)));
  timing.seconds = trial.seconds;
  figure.verification = verification_of(trial.fault, ranks);
  if (workload.gauge_file) figure.parameters["gauge"] = backend->problem().gauge.fingerprint;
  figure.provenance.merge(trial.facts);
  backend.reset();

  figure.provenance["flop_convention"] =
      fmt::format("{} for each site of one parity", flops_of(work, workload.action.op));
  figure.provenance.merge(
      roofline(workload, work, link_reals, timing.node_flops / median_of(timing.seconds), context, node));
  return timing;
}

Metric rate_metric(std::string name, std::string help) {
  return {.name = std::move(name),
          .unit = "flop/s",
          .better = Better::higher,
          .subsystem = "cpu",
          .least_gap = 0.05,
          .help = std::move(help)};
}

}  // namespace shakedown::qcd
