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

constexpr int kHops = 256;  // in a step
constexpr Action kSolved{.op = Operator::wilson};
Action hopped(bool on_gpu) { return {.op = Operator::dwf, .ls = on_gpu ? 8 : 16}; }

class OnLattice : public Repeated {
 protected:
  OnLattice(Gpu* gpu, std::string name, const Action& action, Precision precision, const Extents& lattice)
      : Repeated(gpu, std::move(name)), sampled_sites(gpu ? 256 : 4) {
    const Problem problem{action, precision, seeded_gauge_field(lattice, 0), Decomposition(lattice), {}};
    backend = gpu ? make_gpu_backend(problem, *gpu) : make_cpu_backend(problem);
  }

  void make_source_and_links(std::uint64_t seed) {
    const Extents lattice = backend->problem().gauge.lattice;
    source = seeded_spinor_field(backend->problem().action, lattice, seed);
    backend->fill(Field::source, source);
    seal({"the source", backend->stored(Field::source)});
    backend->replace_gauge(seeded_gauge_field(lattice, seed));
    seal({"the links", backend->stored_links(kOdd)});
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

// A hop whose checksum is not the first's ends the step at once, so that its bits are there to be seen.
class CoreHops final : public OnLattice {
 public:
  explicit CoreHops(const Extents& lattice)
      : OnLattice(nullptr, "the hop", hopped(false), Precision::single, lattice) {}

 private:
  void make_inputs(std::uint64_t seed) override { make_source_and_links(seed); }

  bool start() override {
    host_.checksummed_hop(first_);
    if (const auto fault = find_wrong_hop(host_, source, sampled_sites)) fail(*fault);
    return true;
  }

  void work(Meter& meter) override {
    int right = 0;
    meter.time([&] {
      for (; right < kHops; ++right) {
        host_.checksummed_hop(last_);
        if (last_ != first_) break;
      }
      return right * flops(Work::hop);
    });
    if (right == kHops) return;
    check_results();
    fail("the checksum of a hop was wrong");
  }

  std::vector<Region> results() override { return {{"the result", host_.stored(Field::odd)}}; }

  HostBackend& host_ = dynamic_cast<HostBackend&>(*backend);
  Checksum first_;
  Checksum last_;
};

// To wait for a digest of each result would leave a GPU idle. Instead the first hop, h, is kept, and each later one
// adds its difference from h to a copy of h. A right hop adds exactly 0. A wrong one, if only in its last bit, puts its
// own bits in the copy, where they stay.
class GpuHops final : public OnLattice {
 public:
  GpuHops(Gpu* gpu, const Extents& lattice) : OnLattice(gpu, "the hop", hopped(true), Precision::single, lattice) {}

 private:
  // Holds -h. A step adds its `self` place by place, so the parity of the field does not matter.
  static constexpr Field kFirst = Field::solution;

  void make_inputs(std::uint64_t seed) override {
    make_source_and_links(seed);
    backend->run(bare_hop(backend->problem().action));
    backend->run({.out = kFirst, .self = Field::odd, .scale = Factor::minus_one});
    seal({"the first result", backend->stored(kFirst)});
  }

  bool start() override {
    // Added to 0, like all that follows, so that a zero has the same sign from now on.
    backend->run({.out = Field::odd});
    backend->run({.out = Field::odd, .self = kFirst, .scale = Factor::minus_one, .keep = Factor::one});
    if (const auto fault = find_wrong_hop(*backend, source, sampled_sites)) fail(*fault);
    return true;
  }

  void work(Meter& meter) override {
    Step compared = bare_hop(backend->problem().action);
    compared.self = kFirst;
    compared.keep = Factor::one;
    meter.time([&] {
      for (int hop = 0; hop < kHops; ++hop) backend->run(compared);
      backend->scalars();
      return kHops * flops(Work::hop);
    });
  }

  std::vector<Region> results() override { return {{"the result", backend->stored(Field::odd)}}; }
};

// Every step of a solve leaves its trace in the solution or the residual.
class Solves final : public OnLattice {
 public:
  Solves(Gpu* gpu, const Extents& lattice) : OnLattice(gpu, "the solve", kSolved, Precision::double_, lattice) {}

 private:
  void make_inputs(std::uint64_t seed) override {
    make_source_and_links(seed);
    seal({"the links", backend->stored_links(kEven)});
  }

  bool start() override {
    if (const auto fault = find_wrong_operator(*backend, source, 4 * sampled_sites)) fail(*fault);
    return false;
  }

  void work(Meter& meter) override {
    constexpr int kIterations = 60;
    Solver solver(*backend);
    meter.time([&] {
      return solver.iterate(attainable_residual(Precision::double_), kIterations).iterations * flops(Work::iteration);
    });
    const double allowed = 1000 * epsilon_of(Precision::double_);
    if (const double drift = solver.finish().drift; !(drift <= allowed))
      fail(fmt::format("the true residual of a solve is {:.1e} away from the solver's; rounding allows {:.1e}", drift,
                       allowed));
  }

  std::vector<Region> results() override {
    return {{"the solution", backend->stored(Field::solution)}, {"the residual", backend->stored(Field::residual)}};
  }
};

}  // namespace

std::unique_ptr<Exercise> make_hops(Gpu* gpu, const Extents& lattice) {
  if (gpu) return std::make_unique<GpuHops>(gpu, lattice);
  return std::make_unique<CoreHops>(lattice);
}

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
