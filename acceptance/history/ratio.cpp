#include "acceptance/history/ratio.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace shakedown::history {
namespace {

struct Scatter {
  double units = 0;     // independent values
  double variance = 0;  // of one of them

  // Copies of one figure, as a table of averages has, show nothing either.
  bool is_known() const { return units >= 2 && variance > 1e-20; }
  double of_mean() const { return variance / units; }
};

// `deviations` are relative, from their mean.
Scatter scatter_of(const std::vector<double>& deviations, int job_nodes) {
  double count = 0;
  double squares = 0;
  for (const double deviation : deviations) {
    if (std::isnan(deviation)) continue;
    ++count;
    squares += deviation * deviation;
  }
  const double units = std::max(1.0, std::floor(count / job_nodes));
  return {units, units < 2 ? 0 : squares / count * units / (units - 1)};
}

std::vector<double> deviations_of(const NodeValues& nodes) {
  std::vector<double> deviations = nodes.values;
  const double mean = nodes.mean();
  for (double& value : deviations) value = value / mean - 1;
  return deviations;
}

// Welch's interval is too narrow when the smaller side has two or three nodes, and the pooled one when the smaller side
// is the rougher, so the wider is taken.
double half_width(const Scatter& a, const Scatter& b) {
  const double variance = a.of_mean() + b.of_mean();
  const double freedom =
      variance * variance / (std::pow(a.of_mean(), 2) / (a.units - 1) + std::pow(b.of_mean(), 2) / (b.units - 1));
  const double pooled = ((a.units - 1) * a.variance + (b.units - 1) * b.variance) / (a.units + b.units - 2);
  return std::max(student_975(freedom) * std::sqrt(variance),
                  student_975(a.units + b.units - 2) * std::sqrt(pooled / a.units + pooled / b.units));
}

std::optional<double> paired_half_width(std::vector<double> system, const std::vector<double>& reference,
                                        int job_nodes) {
  for (std::size_t i = 0; i < system.size(); ++i) {
    if (std::isnan(system[i]) != std::isnan(reference[i])) return std::nullopt;
    system[i] -= reference[i];
  }
  const Scatter change = scatter_of(system, job_nodes);
  if (!change.is_known()) return std::nullopt;
  return student_975(change.units - 1) * std::sqrt(change.of_mean());
}

}  // namespace

double NodeValues::mean() const {
  double count = 0;
  double sum = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    ++count;
    sum += value;
  }
  return sum / count;
}

// From five degrees on, the Cornish-Fisher expansion about the normal point is good to 0.1%.
double student_975(double freedom) {
  constexpr std::array kFew{12.7062, 4.3027, 3.1824, 2.7764};
  const double n = std::max(1.0, std::floor(freedom + 1e-9));
  return n < 5 ? kFew.at(static_cast<std::size_t>(n) - 1) : 1.959964 + (2.372272 + (2.822499 + 2.555850 / n) / n) / n;
}

std::optional<Ratio> ratio_of(const NodeValues& system, const NodeValues& reference, bool paired) {
  const double value = system.mean() / reference.mean();
  if (!std::isfinite(value) || value <= 0 || reference.mean() <= 0) return std::nullopt;
  const std::vector<double> first = deviations_of(system);
  const std::vector<double> second = deviations_of(reference);
  const Scatter a = scatter_of(first, system.job_nodes);
  const Scatter b = scatter_of(second, reference.job_nodes);
  const auto within = [&](double half, bool assumed) {
    return Ratio{value, value / std::exp(half), value * std::exp(half), assumed};
  };
  if (paired)
    if (const auto half = paired_half_width(first, second, system.job_nodes)) return within(*half, false);
  if (a.is_known() && b.is_known()) return within(half_width(a, b), false);

  const double seen = std::max(a.variance, b.variance);
  const auto of_mean = [&](const Scatter& side, const NodeValues& nodes) {
    return std::max(seen, std::pow(nodes.assumed_spread, 2)) / (side.is_known() ? side.units : 1);
  };
  return within(student_975(HUGE_VAL) * std::sqrt(of_mean(a, system) + of_mean(b, reference)), true);
}

}  // namespace shakedown::history
