#pragma once

#include "kernels/cpu/backend.hpp"
#include "kernels/seeded.hpp"

namespace shakedown::qcd {

// A real back end that adds `error` to one number of what some of its hops store.
class Faulty : public Backend {
 public:
  Faulty(double error, std::function<bool(const Step&)> strikes, const Communicator& ranks = {})
      : Backend({Action(), Precision::single, seeded_gauge_field({8, 8, 8, 24}, 1),
                 Decomposition({8, 8, 8, 24}, {1, 1, 1, ranks.size()}, ranks.rank()), ranks}),
        real_(make_cpu_backend(problem())),
        error_(error),
        strikes_(std::move(strikes)) {}

  void run(const Step& step) override {
    real_->run(step);
    if (!step.hop_of || !strikes_(step)) return;
    real_->fill(step.out, [&](const Coordinate& x, int slice) {
      Spinor psi = real_->read(step.out, x, slice);
      if (index_of(problem().decomposition.to_local(x), problem().decomposition.local) / 2 == 1001) psi[1] += error_;
      return psi;
    });
  }
  void fill(Field field, const SpinorField& values) override { real_->fill(field, values); }
  Spinor read(Field field, const Coordinate& x, int slice) const override { return real_->read(field, x, slice); }
  std::span<const std::byte> stored(Field field) override { return real_->stored(field); }
  std::span<const std::byte> stored_links(Parity parity) override { return real_->stored_links(parity); }
  Scalars scalars() const override { return real_->scalars(); }
  Method method() const override { return real_->method(); }
  Waits waits() const override { return real_->waits(); }

 private:
  void remake_links() override { real_->replace_gauge(problem().gauge); }

  std::unique_ptr<Backend> real_;
  double error_;
  std::function<bool(const Step&)> strikes_;
};

}  // namespace shakedown::qcd
