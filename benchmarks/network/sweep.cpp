#include "benchmarks/network/sweep.hpp"

#include <algorithm>

#include "benchmarks/network/words.hpp"
#include "platform/input_error.hpp"
#include "store/text.hpp"

namespace shakedown {

DurationParameter seconds_parameter(const char* help, const char* default_value, double most) {
  return DurationParameter({.name = "seconds", .help = help, .default_value = default_value, .min = 1e-3, .max = most});
}

std::vector<std::size_t> message_sizes(const Arguments& arguments) {
  std::vector<std::size_t> sizes;
  for (std::size_t bytes = arguments.get(kMinSize); bytes <= arguments.get(kMaxSize); bytes *= 2)
    sizes.push_back(bytes);
  if (sizes.empty())
    throw InputError("min-size: {} B is more than max-size, {} B", arguments.get(kMinSize), arguments.get(kMaxSize));
  return sizes;
}

void check_measures(std::string_view list, const std::vector<std::string>& known) {
  const std::vector<std::string> words = comma_separated(list);
  if (words.empty()) throw InputError("it must name some of {}", joined(known, ", "));
  for (const std::string& word : words)
    if (std::ranges::count(known, word) == 0)
      throw InputError("unknown figure \"{}\"{}", printable(word), did_you_mean(word, known));
}

bool is_measured(const Arguments& arguments, std::string_view word) {
  return std::ranges::count(comma_separated(arguments.get(TextParameter({.name = "measure"}))), word) > 0;
}

Placement ranks_per_node(const Arguments& arguments, const Topology& topology) {
  const auto each_core = std::max<std::int64_t>(2, std::ssize(topology.cores()));
  return {.ranks = static_cast<int>(arguments.find(kRanksPerNode).value_or(each_core))};
}

Metric network_metric(const char* name, const char* unit, double least_gap, MetricKind kind, const char* help) {
  return {.name = name,
          .unit = unit,
          .better = std::string_view(unit) == "s" ? Better::lower : Better::higher,
          .subsystem = "network",
          .least_gap = least_gap,
          .help = help,
          .stand_in = {{"link", "intra-node"}},
          .kind = kind};
}

Figure figure_of(Figure blank, const Metric& metric, std::size_t bytes, const Transfers& transfers) {
  blank.metric = metric.name;
  if (bytes > 0) blank.parameters["bytes"] = std::to_string(bytes);
  blank.samples = transfers.samples;
  blank.verification = transfers.verification;
  return blank;
}

void record_not_applicable(const Context& context, const std::string& why) {
  context.record({.metric = owed_metrics(context.benchmark(), context.arguments()).front().name,
                  .verification = {Outcome::not_applicable, why}});
}

void record_shared(const Context& context, const std::vector<Figure>& figures) {
  const int rank = context.ranks().rank();
  std::vector<Figure> copies;
  if (std::ranges::find(context.nodes(), context.nodes()[rank]) - context.nodes().begin() == rank) copies = figures;
  for (Figure& copy : copies)
    if (rank > 0 && !copy.samples.empty()) copy.samples = single_sample(median_of(copy.samples));
  context.record_all(copies);
}

}  // namespace shakedown
