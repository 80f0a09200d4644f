#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "benchmarks/network/link.hpp"

// What the benchmarks of the network have in common.
namespace shakedown {

inline const BytesParameter kMinSize(
    {.name = "min-size", .help = "the smallest message", .default_value = "1", .min = 1, .max = 1 << 30});
inline const BytesParameter kMaxSize(
    {.name = "max-size", .help = "the largest message", .default_value = "4 MiB", .min = 1, .max = 1 << 30});
inline const IntegerParameter kSeed(
    {.name = "seed", .help = "decides which nodes meet", .default_value = "1", .min = 0, .max = 1e15});

// A copy of `parameter` with another default.
template <class Typed>
Typed with_default(Typed parameter, const char* value) {
  parameter.default_value = std::string(value);
  return parameter;
}

DurationParameter seconds_parameter(const char* help, const char* default_value, double most = kSeconds.max);

// Doubling from kMinSize to kMaxSize. Throws InputError if there are none.
std::vector<std::size_t> message_sizes(const Arguments& arguments);

// The parameter `measure` names some of the figures of a benchmark. Throws InputError for a word that is not `known`.
void check_measures(std::string_view list, const std::vector<std::string>& known);
bool is_measured(const Arguments& arguments, std::string_view word);

// The parameter `ranks-per-node`, and the placement that obeys it. Without a value there is one on each core.
inline const IntegerParameter kRanksPerNode(
    {.name = "ranks-per-node", .help = "the ranks that a plan starts on each node", .min = 1, .max = 4096});
Placement ranks_per_node(const Arguments& arguments, const Topology& topology);

// A metric of the network that shared memory can only stand in for. Times are better lower, and rates higher.
Metric network_metric(const char* name, const char* unit, double least_gap, MetricKind kind, const char* help);

// `blank`, filled in.
Figure figure_of(Figure blank, const Metric& metric, std::size_t bytes, const Transfers& transfers);

// Collective. Says that the benchmark does not apply, as to a job of too few nodes.
void record_not_applicable(const Context& context, const std::string& why);

// Collective. Gives each node a copy of a figure of the whole job. Only the first has all the samples.
void record_shared(const Context& context, const std::vector<Figure>& figures);

}  // namespace shakedown
