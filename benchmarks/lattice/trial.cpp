#include "benchmarks/lattice/trial.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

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
                  const std::function<void()>& prepare, const std::function<void()>& check) {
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
  trial.seconds = time_work(alone ? work : watched, rule, ranks, prepare, check);
  const Communicator node = ranks.same_node();
  const auto share = [&](Seconds part) {
    return fmt::format("{:.3f}", alone ? 0 : node.sum(part / total) / node.size());
  };
  trial.facts["halo_wait_share"] = share(waited.halos);
  trial.facts["reduction_wait_share"] = share(waited.reductions);
}

// Whether this rank has the largest `error`, NaN being larger than any number.
bool worst_of(const Communicator& ranks, double error) {
  if (std::isnan(error)) error = std::numeric_limits<double>::infinity();
  return error == ranks.max(error);
}

// The same work must give the same norms, bit for bit. A fault soon spreads to all ranks, so it is laid to the one
// whose own norms differ first, and most.
class Repeats {
 public:
  Repeats(Trial& trial, const Communicator& ranks) : trial_(trial), ranks_(ranks) {}

  void check(const std::vector<double>& norms, std::string_view work) {
    if (first_.empty()) first_ = norms;
    const auto [was, is] =
        std::ranges::mismatch(first_, norms, [](double a, double b) { return a == b && std::isfinite(a); });
    const bool differs = was != first_.end() && is != norms.end();
    const double place = differs ? static_cast<double>(is - norms.begin()) : kNowhere;
    const double earliest = -ranks_.max(-place);
    if (earliest == kNowhere || std::exchange(faulted_, true)) return;
    if (worst_of(ranks_, place == earliest ? std::abs(*is / *was - 1) : -1))
      note(trial_, fmt::format("the same {} gave a squared norm of {} and then of {}", work, *was, *is));
  }

  bool faulted() const { return faulted_; }

 private:
  static constexpr double kNowhere = std::numeric_limits<double>::max();

  Trial& trial_;
  const Communicator& ranks_;
  std::vector<double> first_;
  bool faulted_ = false;
};

}  // namespace

Trial time_hops(Backend& backend, const StoppingRule& rule) {
  const SpinorField source = fill_source(backend);
  const auto hops = [&, step = bare_hop(backend.problem().action)] {
    for (int k = 0; k < backend.queue_depth(); ++k) backend.run(step);
    if (backend.queue_depth() > 1) backend.scalars();
  };
  Trial trial;
  hops();
  note(trial, find_wrong_hop(backend, source, sampled_sites()));

  // The norm covers the sites that the reference misses. Taking it also doubles the result, so that one hop's cannot
  // pass for the next one's.
  Repeats repeats(trial, backend.problem().ranks);
  const auto check = [&] {
    backend.run({.out = Field::odd, .self = Field::odd, .keep = Factor::one, .norm = Norm::residual});
    repeats.check({backend.scalars().own_residual}, "hop");
  };
  check();
  take_samples(trial, backend, rule, hops, {}, check);
  trial.seconds = scaled(trial.seconds, 1.0 / backend.queue_depth());
  hops();
  note(trial, find_wrong_hop(backend, source, sampled_sites()));
  return trial;
}

// The true residual shows a fault on the way to x and r. A fault in the direction only slows a solve down, but then it
// differs from the others.
Trial time_iterations(Backend& backend, const StoppingRule& rule, int iterations) {
  const Problem& problem = backend.problem();
  const double allowed = 1000 * epsilon_of(problem.precision);
  Trial trial{.fault = find_wrong_operator(backend, fill_source(backend), sampled_sites())};
  Repeats repeats(trial, problem.ranks);
  std::optional<Solver> solver;
  Convergence reached;
  const auto solve = [&] { reached = solver.value().iterate(attainable_residual(problem.precision), iterations); };
  const auto check = [&] {
    const Solver::Truth truth = solver.value().finish();
    const std::vector<double>& norms = solver.value().own_norms();
    repeats.check(norms, "solve");
    if (!(truth.drift <= allowed) && !repeats.faulted() && worst_of(problem.ranks, norms.back()))
      note(
          trial,
          fmt::format(
              "after {} iterations the true residual, {:.3e}, is {:.1e} away from the solver's; rounding allows {:.1e}",
              reached.iterations, truth.residual, truth.drift, allowed));
    trial.facts["true_residual"] = format_number(truth.residual);
    trial.facts["iterations"] = std::to_string(reached.iterations);
  };
  take_samples(trial, backend, rule, solve, [&] { solver.emplace(backend); }, check);
  trial.seconds = scaled(trial.seconds, 1.0 / reached.iterations);
  return trial;
}

}  // namespace shakedown::qcd
