#include "acceptance/history/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "store/statistics.hpp"

namespace shakedown::history {
namespace {

constexpr double kMedianSquare = 0.455;  // of a standard normal variable
constexpr double kStrayDeviations = 4;
// A short history cannot show its correlation, and to assume none would turn every slow wander into a change.
constexpr double kUsualCorrelation = 0.5;
constexpr double kUsualCorrelationWeight = 200;
constexpr double kMostCorrelation = 0.8;
constexpr double kFellowsWeight = 10;

double trimmed_mean_square(std::span<const double> values, std::size_t lag) {
  std::vector<double> squares(values.size() - lag);
  for (std::size_t i = 0; i < squares.size(); ++i) squares[i] = std::pow(values[i + lag] - values[i], 2);
  const double limit = kStrayDeviations * kStrayDeviations * median(squares) / kMedianSquare;
  std::erase_if(squares, [&](double square) { return square > limit; });
  return std::reduce(squares.begin(), squares.end()) / static_cast<double>(squares.size());
}

double median_of_five(double a, double b, double c, double d, double e) {
  const double low = std::max(std::min(a, b), std::min(c, d));
  const double high = std::min(std::max(a, b), std::max(c, d));
  return std::max(std::min(low, high), std::min(std::max(low, high), e));
}

}  // namespace

double Noise::deviation() const { return fresh / std::sqrt(1 - correlation * correlation); }

Roughness roughness_of(std::span<const double> values) {
  if (values.size() < 3) return {};
  return {trimmed_mean_square(values, 1), trimmed_mean_square(values, 2), static_cast<double>(values.size() - 1)};
}

Roughness pooled(std::span<const Roughness> lines) {
  std::vector<double> squares;
  for (const Roughness& line : lines)
    if (line.count > 0) squares.push_back(line.next);
  if (squares.empty()) return {};
  const double limit = 9 * median(squares);  // a few wild lines must not blind the rest
  Roughness sum;
  for (const Roughness& line : lines) {
    if (line.next > limit) continue;
    sum.next += line.count * line.next;
    sum.second += line.count * line.second;
    sum.count += line.count;
  }
  return {sum.next / sum.count, sum.second / sum.count, sum.count};
}

// With variance v and correlation r, `next` is 2v(1 - r), `second` is 2v(1 - r^2), and fresh^2 is v(1 - r^2).
Noise noise_of(const Roughness& own, const Roughness& fellows, double floor) {
  const double seen = fellows.next > 0 ? fellows.second / fellows.next - 1 : 0;
  const double correlation =
      std::clamp(std::lerp(kUsualCorrelation, seen, fellows.count / (fellows.count + kUsualCorrelationWeight)), 0.0,
                 kMostCorrelation);
  const double next =
      std::max(fellows.next, std::lerp(fellows.next, own.next, own.count / (own.count + kFellowsWeight)));
  return {.fresh = std::max(floor, std::sqrt(next * (1 + correlation) / 2)),
          .correlation = correlation,
          .evidence = std::max(1.0, fellows.count / 2)};
}

std::vector<std::size_t> without_strays(std::span<const double> values, const Noise& noise) {
  std::vector<std::size_t> kept(values.size());
  std::iota(kept.begin(), kept.end(), 0);
  const double limit = kStrayDeviations * noise.deviation();
  // Three strays among five shelter one another once.
  for (int pass = 0; pass < 2 && kept.size() >= 5; ++pass) {
    std::vector<std::size_t> steady;
    steady.reserve(kept.size());
    for (std::size_t i = 0; i < kept.size(); ++i) {
      const std::size_t first = std::clamp<std::size_t>(i, 2, kept.size() - 3) - 2;
      const auto at = [&](std::size_t offset) { return values[kept[first + offset]]; };
      if (std::abs(values[kept[i]] - median_of_five(at(0), at(1), at(2), at(3), at(4))) <= limit)
        steady.push_back(kept[i]);
    }
    if (steady.size() == kept.size() || steady.empty()) break;
    kept = std::move(steady);
  }
  return kept;
}

}  // namespace shakedown::history
