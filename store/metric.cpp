#include "store/metric.hpp"

#include <algorithm>
#include <array>

#include "platform/input_error.hpp"
#include "store/text.hpp"

namespace shakedown {

std::string_view to_string(Better better) {
  if (better == Better::neither) return "neither";
  return better == Better::higher ? "higher" : "lower";
}

Better parse_better(std::string_view name) {
  for (const Better better : {Better::higher, Better::lower, Better::neither})
    if (to_string(better) == name) return better;
  throw InputError(R"(unknown direction "{}"; expected higher, lower or neither)", printable(name));
}

std::string_view to_string(MetricKind kind) {
  constexpr std::array<std::string_view, 4> kNames{"figure", "link", "series", "shared"};
  return kNames.at(static_cast<std::size_t>(kind));
}

MetricKind parse_metric_kind(std::string_view name) {
  for (const MetricKind kind : {MetricKind::figure, MetricKind::link, MetricKind::series, MetricKind::shared})
    if (to_string(kind) == name) return kind;
  throw InputError(R"(unknown kind of metric "{}")", printable(name));
}

const Metric* find_metric(std::span<const Metric> metrics, std::string_view name) {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? nullptr : &*found;
}

void add_new(std::vector<Metric>& metrics, std::span<const Metric> more) {
  for (const Metric& metric : more)
    if (!find_metric(metrics, metric.name)) metrics.push_back(metric);
}

}  // namespace shakedown
