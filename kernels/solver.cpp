// Craig's form of conjugate gradients, for A A^+ y = b with x = A^+ y:
//
//   p = A^+ r + beta p          beta = |r|^2 / |previous r|^2
//   x += alpha p                alpha = |r|^2 / |p|^2
//   r -= alpha A p
//
// It needs no product of two different vectors, so each line fuses into the hop that feeds it; and r is the residual of
// M x = b itself.
//
// Wilson and domain wall: A is the Schur complement D - H D^-1 H. Since A^+ = g5 (D^T - H D^-T H) g5, keeping g5 r in
// place of r lets one hop kernel serve for both. Four hops an iteration.
//
// asqtad: A = (D, H) is the even rows of M, so that A A^+ = 4 m^2 - H H and p has both parities. Two hops an iteration.
#include "kernels/solver.hpp"

#include <algorithm>
#include <cmath>

namespace shakedown::qcd {
namespace {

// odd = -D^-1 H even
Step eliminate(Field even, bool transpose = false) {
  return {
      .out = Field::odd, .hop_of = even, .hop_weight = -1, .invert = true, .transpose = transpose, .hop_follows = true};
}

// out += scale * g5 (D even + H odd)
Step add_even_rows(Field out, Factor scale, Field even) {
  return {.out = out,
          .hop_of = Field::odd,
          .self = even,
          .diagonal = true,
          .gamma5 = true,
          .scale = scale,
          .keep = Factor::one,
          .norm = Norm::residual};
}

void update_direction(Backend& backend, Factor keep) {
  Step even{.out = Field::direction, .self = Field::residual, .diagonal = true, .keep = keep};
  if (backend.problem().action.staggered()) {
    even.norm = Norm::part;
    backend.run(even);
    backend.run({.out = Field::odd,
                 .hop_of = Field::residual,
                 .hop_weight = -1,
                 .keep = keep,
                 .norm = Norm::direction,
                 .hop_follows = true});
  } else {
    backend.run(eliminate(Field::residual, true));
    even.hop_of = Field::odd;
    even.transpose = even.gamma5 = even.hop_follows = true;
    even.norm = Norm::direction;
    backend.run(even);
  }
}

void update_residual(Backend& backend) {
  Step even = add_even_rows(Field::residual, Factor::minus_alpha, Field::direction);
  even.hop_follows = true;
  if (backend.problem().action.staggered()) {
    even.advance = true;
  } else {
    // This step has memory bandwidth to spare for x, and the next has not.
    Step odd = eliminate(Field::direction);
    odd.advance = true;
    backend.run(odd);
  }
  backend.run(even);
}

}  // namespace

Solver::Solver(Backend& backend) : backend_(backend) {
  backend_.run({.out = Field::solution});
  backend_.run({.out = Field::residual, .self = Field::source, .gamma5 = true, .norm = Norm::residual});
  source_norm_ = backend_.scalars().residual;
}

double Solver::relative(const Scalars& scalars) const { return std::sqrt(scalars.residual / source_norm_); }

Convergence Solver::iterate(double tolerance, int most_iterations) {
  while (iterations_ < most_iterations && residual_ > tolerance) {
    for (const int check = std::min(most_iterations, iterations_ + backend_.queue_depth()); iterations_ < check;
         ++iterations_) {
      update_direction(backend_, iterations_ == 0 ? Factor::zero : Factor::beta);
      update_residual(backend_);
    }
    const Scalars scalars = backend_.scalars();
    own_norms_.insert(own_norms_.end(), {scalars.own_direction, scalars.own_residual});
    residual_ = relative(scalars);
  }
  return {iterations_, residual_};
}

Solver::Truth Solver::finish() {
  Truth truth;
  backend_.run({.out = Field::direction, .self = Field::source, .gamma5 = true});
  backend_.run(eliminate(Field::solution));
  backend_.run(add_even_rows(Field::direction, Factor::minus_one, Field::solution));
  truth.residual = relative(backend_.scalars());
  backend_.run({.out = Field::residual,
                .self = Field::direction,
                .scale = Factor::minus_one,
                .keep = Factor::one,
                .norm = Norm::residual});
  truth.drift = relative(backend_.scalars());
  own_norms_.push_back(backend_.scalars().own_residual);
  return truth;
}

}  // namespace shakedown::qcd
