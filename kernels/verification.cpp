#include "kernels/verification.hpp"

#include <fmt/ranges.h>

#include <numeric>
#include <vector>

#include "kernels/reference.hpp"

namespace shakedown::qcd {
namespace {

double length(const Spinor& spinor) {
  return std::sqrt(std::transform_reduce(spinor.begin(), spinor.end(), 0.0, std::plus(), squared));
}

Spinor combined(Spinor a, double factor, const Spinor& b) {
  for (std::size_t k = 0; k < a.size(); ++k) a[k] += factor * b[k];
  return a;
}

// Steps of the golden ratio spread any number of samples evenly, and visit every site before any twice.
std::vector<Coordinate> sample_sites(const Decomposition& decomposition, Parity parity, std::int64_t count) {
  const std::int64_t sites = volume(decomposition.local) / 2;
  auto stride = static_cast<std::int64_t>(0.6180339887 * static_cast<double>(sites));
  while (std::gcd(stride, sites) != 1) ++stride;
  std::vector<Coordinate> sample(std::min(count, sites));
  for (std::int64_t k = 0; k < std::ssize(sample); ++k) {
    Coordinate x = coordinate_of(k * stride % sites * 2, decomposition.local);
    if (parity_of(x) != parity) ++x[0];
    sample[k] = decomposition.to_global(x);
  }
  return sample;
}

std::optional<std::string> find_difference(const Problem& problem, std::string_view what, Parity parity,
                                           std::int64_t sites, const SpinorField& actual, const SpinorField& expected) {
  const double tolerance = 256 * epsilon_of(problem.precision);
  const std::vector<Coordinate> sample = sample_sites(problem.decomposition, parity, sites);
  std::vector<std::string> faults(sample.size());
#pragma omp parallel for
  for (std::size_t k = 0; k < sample.size(); ++k)
    for (int slice = 0; slice < problem.action.slices() && faults[k].empty(); ++slice) {
      const Spinor right = expected(sample[k], slice);
      const double error = length(combined(actual(sample[k], slice), -1, right)) / (1 + length(right));
      if (!(error <= tolerance))
        faults[k] =
            fmt::format("{} at site ({}), slice {}, differs from the reference by {:.1e}; rounding allows {:.1e}", what,
                        fmt::join(sample[k], ", "), slice, error, tolerance);
    }
  for (const std::string& fault : faults)
    if (!fault.empty()) return fault;
  return std::nullopt;
}

SpinorField reader(Backend& backend, Field field) {
  backend.fetch(field);
  return [&backend, field](const Coordinate& x, int slice) { return backend.read(field, x, slice); };
}

SpinorField reference_hop(const Problem& problem, const SpinorField& psi) {
  return [&](const Coordinate& x, int slice) { return reference::hop(problem.action, problem.gauge, psi, x, slice); };
}

}  // namespace

std::optional<std::string> find_wrong_hop(Backend& backend, const SpinorField& even, std::int64_t sites) {
  const Problem& problem = backend.problem();
  const auto scaled = [&, odd = reader(backend, Field::odd)](const Coordinate& x, int slice) {
    return combined({}, problem.action.hop_factor(), odd(x, slice));
  };
  return find_difference(problem, "the hop", kOdd, sites, scaled, reference_hop(problem, even));
}

std::optional<std::string> find_wrong_operator(Backend& backend, const SpinorField& source, std::int64_t sites) {
  const Problem& problem = backend.problem();
  const SpinorField hop = reference_hop(problem, source);

  backend.run({.out = Field::odd, .hop_of = Field::source, .invert = true});
  const SpinorField odd = reader(backend, Field::odd);
  const auto odd_fault = find_difference(
      problem, "the hop to the odd sites", kOdd, sites,
      [&](const Coordinate& x, int slice) { return reference::diagonal(problem.action, odd, x, slice); }, hop);

  backend.fill(Field::odd, source);
  backend.run({.out = Field::residual, .hop_of = Field::odd, .self = Field::source, .diagonal = true});
  const auto even_fault = find_difference(
      problem, "the operator", kEven, sites, reader(backend, Field::residual), [&](const Coordinate& x, int slice) {
        return combined(hop(x, slice), 1, reference::diagonal(problem.action, source, x, slice));
      });
  return odd_fault ? odd_fault : even_fault;
}

}  // namespace shakedown::qcd
