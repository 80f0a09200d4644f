#include "benchmarks/lattice/measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "benchmarks/gpu/power.hpp"
#include "benchmarks/gpu/team.hpp"
#include "benchmarks/lattice/ceilings.hpp"
#include "benchmarks/lattice/trial.hpp"
#include "store/quantity.hpp"

namespace shakedown::qcd {
namespace {

Facts share_of(double bound, double rate) {
  return {{"roofline_flop_rate", format_number(std::round(bound))},
          {"roofline_share", fmt::format("{:.3f}", rate / bound)}};
}

// Memory is read at the size of the work's own fields, so that a lattice that fits in cache is held to the cache's
// speed.
Facts roofline(const Workload& workload, Work work, double flops_per_byte, double rate, const Context& context,
               const Communicator& node) {
  Resources one_rank{.node_cores = static_cast<int>(context.cores().size())};
  const std::uint64_t ample =
      std::max(12 * context.resources().cache_bytes / node.size(), std::uint64_t{32} * context.cores().size() << 20);
  const double bandwidth = read_bandwidth(std::min(memory_for(workload, work, one_rank), ample), node);
  const double peak = peak_flop_rate(workload.precision, node);
  Facts facts = share_of(std::min(peak, bandwidth * flops_per_byte), rate);
  facts["peak_flop_rate"] = format_number(std::round(peak));
  facts["read_bandwidth"] = format_number(std::round(bandwidth));
  return facts;
}

// The best that was seen, well out of the L2 cache, counting the bytes read and written.
double copy_bandwidth(Gpu& gpu) {
  constexpr int kQueued = 4;
  const std::size_t bytes = std::min(10 * gpu.info().l2_bytes, gpu.free_bytes() / 4);
  const GpuMemory from = gpu.allocate(bytes);
  const GpuMemory to = gpu.allocate(bytes);
  const auto copies = [&] {
    for (int copy = 0; copy < kQueued; ++copy) gpu.copy(to.get(), from.get(), bytes);
    gpu.wait();
  };
  const Samples seconds = time_work(copies, {.limit = Seconds(0.04)});
  return 2.0 * kQueued * static_cast<double>(bytes) / std::ranges::min(seconds, {}, &Sample::value).value;
}

// `watts` is this rank's GPU's, or NaN.
Facts gpu_roofline(Gpu& gpu, double flops_per_byte, double rate, double watts, const Communicator& node) {
  const double bandwidth = node.sum(copy_bandwidth(gpu));
  Facts facts = share_of(bandwidth * flops_per_byte, rate);
  facts["copy_bandwidth"] = format_number(std::round(bandwidth));
  if (const double all_watts = node.sum(watts); all_watts > 0) {
    facts["watts"] = format_number(std::round(all_watts));
    facts["per_watt_flop_rate"] = format_number(std::round(rate / all_watts));
  }
  return facts;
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

void add_gpus(Figure& figure, const GpuInfo& gpu, const Communicator& ranks) {
  const Communicator node = ranks.same_node();
  const bool all_on = node.all(gpu.ecc);
  const char* otherwise = node.all(!gpu.ecc) ? "off" : "mixed";
  figure.parameters.insert({{"device", "gpu"}, {"gpus", std::to_string(node.size())}});
  figure.provenance.insert({{"gpu", gpu.name}, {"ecc", all_on ? "on" : otherwise}});
  if (Verification& verification = figure.verification;
      ranks.size() > 1 && verification.outcome == Outcome::wrong_answer)
    verification.detail = fmt::format("{} ({}): {}", part_of(gpu), gpu.uuid, verification.detail);
}

Timing time_workload(const Workload& workload, Work work, const Context& context, const Communicator& ranks, Gpu* gpu) {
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

  auto backend = make_backend(workload, work, ranks, gpu);
  const double flops_per_byte = flops_of(work, workload.action.op) / bytes_of(workload.precision) /
                                reals_moved(work, workload.action, backend->method().link_reals);
  figure.provenance = provenance_of(*backend);
  const StoppingRule rule{.limit = context.get(kSamplingSeconds)};
  std::optional<PowerMeter> meter;
  if (gpu != nullptr && rule.limit >= PowerMeter::kLeastLimit) meter.emplace(gpu->info().pci);
  Trial trial = work == Work::hop ? time_hops(*backend, rule)
                                  : time_iterations(*backend, rule, static_cast<int>(context.get(kIterations)));
  const double watts = meter ? meter->stop(trial.seconds) : std::nan("");
  timing.seconds = trial.seconds;
  figure.verification = verification_of(trial.fault, ranks);
  if (workload.gauge_file) figure.parameters["gauge"] = backend->problem().gauge.fingerprint;
  figure.provenance.merge(trial.facts);
  backend.reset();

  figure.provenance["flop_convention"] =
      fmt::format("{} for each site of one parity", flops_of(work, workload.action.op));
  const double rate = median_of(rates(timing.node_flops, timing.seconds));
  figure.provenance.merge(gpu ? gpu_roofline(*gpu, flops_per_byte, rate, watts, node)
                              : roofline(workload, work, flops_per_byte, rate, context, node));
  if (gpu) add_gpus(figure, gpu->info(), ranks);
  return timing;
}

Metric rate_metric(std::string name, std::string help) {
  return {.name = std::move(name),
          .unit = "flop/s",
          .better = Better::higher,
          .subsystem = "cpu",
          .least_gap = 0.05,
          .help = std::move(help),
          .stand_in = kOnGpu};
}

}  // namespace shakedown::qcd
