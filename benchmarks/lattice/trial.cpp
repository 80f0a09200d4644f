#include "benchmarks/lattice/trial.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <cmath>

#include "kernels/seeded.hpp"
#include "kernels/solver.hpp"
#include "kernels/verification.hpp"
#include "store/quantity.hpp"

namespace shakedown::qcd {
namespace {

using Clock = std::chrono::steady_clock;

// Enough that the share of every thread is sampled.
std::int64_t sampled_sites() { return std::int64_t{64} * omp_get_max_threads(); }

SpinorField fill_source(Backend& backend) {
  SpinorField source = seeded_spinor_field(backend.problem().action, backend.problem().gauge.lattice, 1);
  backend.fill(Field::source, source);
  return source;
}

void note(Trial& trial, const std::optional<std::string>& fault) {
  if (!trial.fault) trial.fault = fault;
}

// Also records the share of the time for which this node's ranks waited for others.
void take_samples(Trial& trial, const Backend& backend, const StoppingRule& rule, const std::function<void()>& work,
                  const std::function<void()>& prepare = {}) {
  Waits waited;
  Seconds total{};
  const auto watched = [&] {
    const Waits before = backend.waits();
    const Clock::time_point start = Clock::now();
    work();
    total += Clock::now() - start;
    waited.halos += backend.waits().halos - before.halos;
    waited.reductions += backend.waits().reductions - before.reductions;
  };
  const Communicator& ranks = backend.problem().ranks;
  const bool alone = ranks.size() == 1;
  trial.seconds = time_work(alone ? work : watched, rule, ranks, prepare);
  const Communicator node = ranks.same_node();
  const auto share = [&](Seconds part) {
    return fmt::format("{:.3f}", alone ? 0 : node.sum(part / total) / node.size());
  };
  trial.facts["halo_wait_share"] = share(waited.halos);
  trial.facts["reduction_wait_share"] = share(waited.reductions);
}

// The true residual shows a fault on the way to x and r. A fault in the direction only slows a solve down, but then it
// differs from the others.
void check_solve(Trial& trial, Precision precision, const Convergence& reached, const Solver::Truth& truth) {
  const double allowed = 1000 * epsilon_of(precision);
  if (!(truth.drift <= allowed))
    note(trial,
         fmt::format(
             "after {} iterations the true residual, {:.3e}, is {:.1e} away from the solver's; rounding allows {:.1e}",
             reached.iterations, truth.residual, truth.drift, allowed));
  const std::string residual = format_number(truth.residual);
  if (const std::string& first = trial.facts.try_emplace("true_residual", residual).first->second; first != residual)
    note(trial, fmt::format("the same solve ended with residuals of {} and then {}", first, residual));
  trial.facts["iterations"] = std::to_string(reached.iterations);
}

}  // namespace

Trial time_hops(Backend& backend, const StoppingRule& rule) {
  const SpinorField source = fill_source(backend);
  const auto hop = [&] { backend.run({.out = Field::odd, .hop_of = Field::source}); };
  // The norm covers the sites that the samples miss, for NaN and for what changes from one hop to another.
  const auto norm = [&] {
    backend.run({.out = Field::odd, .keep = Factor::one, .norm = Norm::residual});
    return backend.scalars().residual;
  };
  hop();
  const double first = norm();
  // So that the first hop's result cannot pass for the last's.
  backend.run({.out = Field::odd});

  Trial trial;
  take_samples(trial, backend, rule, hop);
  note(trial, find_wrong_hop(backend, source, sampled_sites()));
  if (const double last = norm(); !std::isfinite(last) || last != first)
    note(trial, fmt::format("the same hop gave squared norms of {} and then {}", first, last));
  return trial;
}

Trial time_iterations(Backend& backend, const StoppingRule& rule, int iterations) {
  const Precision precision = backend.problem().precision;
  Trial trial{.fault = find_wrong_operator(backend, fill_source(backend), sampled_sites())};
  std::optional<Solver> solver;
  Convergence reached;
  const auto next_solve = [&] {
    if (solver) check_solve(trial, precision, reached, solver->finish());
    solver.emplace(backend);
  };
  take_samples(
      trial, backend, rule, [&] { reached = solver.value().iterate(attainable_residual(precision), iterations); },
      next_solve);
  check_solve(trial, precision, reached, solver.value().finish());
  trial.seconds = scaled(trial.seconds, 1.0 / reached.iterations);
  return trial;
}

}  // namespace shakedown::qcd
