#pragma once

#include <vector>

#include "kernels/backend.hpp"

// Solves M x = b, for a source b on the even sites, by conjugate gradients on even-odd normal equations.
namespace shakedown::qcd {

// Norms are relative to the source's.
struct Convergence {
  int iterations = 0;
  double residual = 1;  // as the recurrence has it
};

class Solver {
 public:
  // Starts from x = 0, on what is in Field::source. Collective, like all that follows.
  explicit Solver(Backend& backend);

  // Until the residual is at most `tolerance`, or not a number, or there have been `most_iterations`. It looks once in
  // every Backend::queue_depth() iterations.
  Convergence iterate(double tolerance, int most_iterations);

  struct Truth {
    double residual = 0;  // |b - M x|
    double drift = 0;     // its distance, as a vector, from the recurrence's: rounding error, unless something failed
  };
  // Completes x, in Field::solution and Field::odd, and applies M to it. Nothing may follow.
  Truth finish();

  // This rank's share of each norm so far, in order. Where two solves differ, the first rank to differ is at fault.
  const std::vector<double>& own_norms() const { return own_norms_; }

 private:
  double relative(const Scalars& scalars) const;

  Backend& backend_;
  double source_norm_ = 0;
  double residual_ = 1;
  int iterations_ = 0;
  std::vector<double> own_norms_;
};

// Beyond this, a residual in that precision is mostly rounding error. A solve that stops here never meets a denormal.
inline double attainable_residual(Precision precision) { return precision == Precision::single ? 1e-6 : 1e-14; }

}  // namespace shakedown::qcd
