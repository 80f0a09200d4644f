// STREAM triad on each NUMA domain in turn: finds missing, slow or unbalanced DIMMs.

#include <algorithm>
#include <iterator>

#include "benchmarks/context.hpp"
#include "benchmarks/list.hpp"
#include "benchmarks/memory/triad.hpp"
#include "platform/instruction_set.hpp"
#include "platform/threads.hpp"

namespace shakedown {
namespace {

const BytesParameter kArraySize({.name = "array-size",
                                 .help = "each of a rank's three arrays (default: well out of cache)",
                                 .min = 4096});

const Metric kTriad{.name = "memory.triad",
                    .unit = "B/s",
                    .better = Better::higher,
                    .subsystem = "memory",
                    .least_gap = 0.05,
                    .help = "STREAM triad bandwidth of a NUMA domain, at 24 bytes an element"};

// Virtual machines understate their caches or hide them, so a node uses 256 MiB an array where that fits. It never goes
// below STREAM's rule in order to fit: a figure from cache would pass a node with bad memory.
std::uint64_t array_bytes(const Arguments& arguments, const Resources& resources) {
  constexpr std::uint64_t kMebibyte = 1 << 20;
  const std::uint64_t ample = std::clamp(resources.memory_budget / Triad::kArrays, 32 * kMebibyte, 256 * kMebibyte);
  const std::uint64_t least = Triad::out_of_cache(resources.cache_bytes / resources.numa_domains);
  return arguments.find(kArraySize).value_or(std::max(ample / resources.node_ranks, least));
}

std::uint64_t memory_needed(const Arguments& arguments, const Resources& resources) {
  const double bytes = static_cast<double>(array_bytes(arguments, resources)) * Triad::kArrays * resources.node_ranks;
  return static_cast<std::uint64_t>(std::min(bytes, 0x1p63));
}

// `team` is the ranks that have cores in the domain, and `cores` are this one's.
Figure measure(const Context& context, int domain, std::span<const Core> cores, const Communicator& team) {
  const std::uint64_t bytes = array_bytes(context.arguments(), context.resources());
  pin_threads(context.topology(), cores);
  Triad triad(bytes);
  Verification verification = Verification::passed();
  const auto verify = [&] {
    if (verification.ok()) verification = triad.verify();
  };
  const Samples seconds = time_work([&] { triad.sweep(); }, {.limit = context.get(kSeconds)}, team, {}, verify);

  const std::string threads = std::to_string(static_cast<int>(team.sum(static_cast<double>(cores.size()))));
  Figure figure{.metric = kTriad.name,
                .part = NumaDomain{.index = domain}.name(),
                .provenance = {{"array_bytes", std::to_string(bytes)},
                               {"instruction_set", instruction_set()},
                               {"threads", threads}},
                .samples = rates(team.sum(triad.bytes_moved()), seconds),
                .verification = verification,
                .peers = std::vector<std::string>()};
  // What follows from the machine stays out of the parameters, so that a node that lacks a core still meets its peers.
  if (context.find(kArraySize)) figure.parameters["array_bytes"] = std::to_string(bytes);
  if (context.find(kThreads)) figure.parameters["threads"] = threads;
  return figure;
}

Figure left_out(const NumaDomain& domain) {
  return {.metric = kTriad.name,
          .part = domain.name(),
          .verification = {Outcome::not_run, "no rank has a core there; use a number of ranks that divides the cores"},
          .peers = std::vector<std::string>()};
}

void run(Context& context) {
  const Communicator node = context.ranks().same_node();
  const std::vector<NumaDomain>& given = context.topology().numa_domains();
  const double last_domain = context.ranks().max(std::ranges::max(given, {}, &NumaDomain::index).index);
  for (int domain = 0; domain <= last_domain; ++domain) {
    std::vector<Core> cores;
    std::ranges::copy_if(context.cores(), std::back_inserter(cores), [&](Core core) { return core.domain == domain; });
    const Communicator team = node.split(cores.empty() ? 0 : 1);
    std::vector<Figure> figures;
    if (!cores.empty()) {
      context.progress("triad on " + NumaDomain{.index = domain}.name());
      figures.push_back(measure(context, domain, cores, team));
    }
    const auto known = std::ranges::find(given, domain, &NumaDomain::index);
    if (node.all(cores.empty()) && known != given.end()) figures.push_back(left_out(*known));
    context.record_all(figures);
  }
}

}  // namespace

Benchmark memory_benchmark() {
  return {.name = "memory",
          .help = "STREAM triad on each NUMA domain",
          .parameters = {kArraySize, kSeconds, kThreads},
          .metrics = {kTriad},
          .domain_by_domain = true,
          .memory = memory_needed,
          .run = run};
}

}  // namespace shakedown
