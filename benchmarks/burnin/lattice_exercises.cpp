#include <fmt/format.h>

#include "benchmarks/burnin/repeated.hpp"
#include "kernels/cpu/backend.hpp"
#include "kernels/cpu/sizing.hpp"
#include "kernels/gpu/backend.hpp"
#include "kernels/seeded.hpp"
#include "kernels/solver.hpp"
#include "kernels/verification.hpp"

namespace shakedown::burnin {
namespace {

using namespace qcd;

constexpr Action kSolved{.op = Operator::wilson};
Action hopped(bool on_gpu) { return {.op = Operator::dwf, .ls = on_gpu ? 8 : 16}; }

class OnLattice : public Repeated {
 protected:
  OnLattice(Gpu* gpu, std::string name, const Action& action, Precision precision, const Extents& lattice)
      : Repeated(gpu, std::move(name)), sampled_sites(gpu ? 256 : 4) {
    const Problem problem{action, precision, seeded_gauge_field(lattice, 0), Decomposition(lattice), {}};
    backend = gpu ? make_gpu_backend(problem, *gpu) : make_cpu_backend(problem);
  }

  std::vector<Region> make_inputs(std::uint64_t seed) override {
    const Extents lattice = backend->problem().gauge.lattice;
    backend->replace_gauge(seeded_gauge_field(lattice, seed));
    source = seeded_spinor_field(backend->problem().action, lattice, seed);
    backend->fill(Field::source, source);
    return {{"the source", backend->stored(Field::source)}, {"the links", backend->stored_links(kOdd)}};
  }

  double flops(Work work) const {
    const Problem& problem = backend->problem();
    return flops_of(work, problem.action.op) * problem.action.slices() *
           static_cast<double>(volume(problem.gauge.lattice)) / 2;
  }

  std::int64_t sampled_sites;
  std::unique_ptr<Backend> backend;
  SpinorField source;
};

// A digest of each result would cost a third of the hop. Instead every hop h is stored as h - out, which turns out from
// h to 0 and back without rounding. A hop that is wrong by d, if only in its last bit, leaves d in out from then on.
class Hops final : public OnLattice {
 public:
  Hops(Gpu* gpu, const Extents& lattice) : OnLattice(gpu, "the hop", hopped(gpu), Precision::single, lattice) {}

 private:
  std::optional<std::string> start() override {
    backend->run(bare_hop(backend->problem().action));
    return find_wrong_hop(*backend, source, sampled_sites);
  }

  std::vector<Region> work(Meter& meter) override {
    constexpr int kHops = 2 * 128;
    Step cancelling = bare_hop(backend->problem().action);
    cancelling.keep = Factor::minus_one;
    meter.time([&] {
      for (int hop = 0; hop < kHops; ++hop) backend->run(cancelling);
      backend->scalars();
      return kHops * flops(Work::hop);
    });
    return {{"the result", backend->stored(Field::odd)}};
  }
};

// Every step of a solve leaves its trace in the solution or the residual.
class Solves final : public OnLattice {
 public:
  Solves(Gpu* gpu, const Extents& lattice) : OnLattice(gpu, "the solve", kSolved, Precision::double_, lattice) {}

 private:
  std::vector<Region> make_inputs(std::uint64_t seed) override {
    std::vector<Region> inputs = OnLattice::make_inputs(seed);
    inputs.push_back({"the links", backend->stored_links(kEven)});
    return inputs;
  }

  std::optional<std::string> start() override { return find_wrong_operator(*backend, source, 4 * sampled_sites); }

  std::vector<Region> work(Meter& meter) override {
    constexpr int kIterations = 60;
    Solver solver(*backend);
    meter.time([&] {
      return solver.iterate(attainable_residual(Precision::double_), kIterations).iterations * flops(Work::iteration);
    });
    const double allowed = 1000 * epsilon_of(Precision::double_);
    if (const double drift = solver.finish().drift; !(drift <= allowed))
      fail(fmt::format("the true residual of a solve is {:.1e} away from the solver's; rounding allows {:.1e}", drift,
                       allowed));
    return {{"the solution", backend->stored(Field::solution)}, {"the residual", backend->stored(Field::residual)}};
  }
};

}  // namespace

std::unique_ptr<Exercise> make_hops(Gpu* gpu, const Extents& lattice) { return std::make_unique<Hops>(gpu, lattice); }

std::unique_ptr<Exercise> make_solves(Gpu* gpu, const Extents& lattice) {
  return std::make_unique<Solves>(gpu, lattice);
}

double lattice_bytes(bool on_gpu, const Extents& hops, const Extents& solves) {
  const auto bytes = [&](const Action& action, Precision precision, const Extents& lattice, Work work) {
    return on_gpu ? gpu_backend_bytes(action, precision, Decomposition(lattice), work).host
                  : cpu_backend_bytes(action, precision, Decomposition(lattice), 1, work);
  };
  // Each of ten arrays ends in a huge page that it does not fill.
  constexpr double kRounding = 10 * 0x1p21;
  return bytes(hopped(on_gpu), Precision::single, hops, Work::hop) +
         bytes(kSolved, Precision::double_, solves, Work::iteration) + kRounding;
}

}  // namespace shakedown::burnin
