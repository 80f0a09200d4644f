#include "store/measurement_table.hpp"

namespace shakedown {

void MeasurementTable::add(const Measurement& measurement) {
  node.push_back(measurement.node);
  peers.push_back(measurement.peers);
  part.push_back(measurement.part);
  metric.push_back(measurement.metric);
  parameters.push_back(measurement.parameters);
  provenance.push_back(measurement.provenance);
  value.push_back(measurement.value);
  attempt.push_back(measurement.attempt);
  outcome.push_back(measurement.outcome);
  detail.push_back(measurement.detail);
  for (const Sample& sample : measurement.samples) {
    sample_time.push_back(sample.time);
    sample_value.push_back(sample.value);
  }
  sample_end.push_back(sample_value.size());
  if (!time_end.empty()) time_end.push_back(sample_time.size());
}

Measurement MeasurementTable::at(std::size_t row) const {
  std::vector<Sample> samples;
  const std::span<const double> times = sample_times(row);
  for (const double sample : sample_values(row)) samples.push_back({times.empty() ? 0 : times[samples.size()], sample});
  return {.node = node[row],
          .peers = peers[row],
          .part = part[row],
          .metric = metric[row],
          .parameters = parameters[row],
          .provenance = provenance[row],
          .samples = std::move(samples),
          .value = value[row],
          .attempt = attempt[row],
          .outcome = outcome[row],
          .detail = detail[row]};
}

std::span<const double> MeasurementTable::sample_values(std::size_t row) const {
  return std::span(sample_value).first(sample_end.at(row)).subspan(row == 0 ? 0 : sample_end[row - 1]);
}

std::span<const double> MeasurementTable::sample_times(std::size_t row) const {
  const std::vector<std::uint64_t>& ends = time_end.empty() ? sample_end : time_end;
  return std::span(sample_time).first(ends.at(row)).subspan(row == 0 ? 0 : ends[row - 1]);
}

}  // namespace shakedown
