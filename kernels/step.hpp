#pragma once

#include <optional>

#include "kernels/lattice.hpp"

namespace shakedown::qcd {

// The fields of a solve. All but `odd` live on the even sites.
enum class Field { source, solution, residual, direction, odd };
constexpr int kFields = 5;

inline Parity parity_of(Field field) { return field == Field::odd ? kOdd : kEven; }

// A factor that a step takes from the solver's scalars where they are kept, which may be on a device.
enum class Factor { zero, one, minus_one, alpha, minus_alpha, beta };
constexpr int kFactors = 6;

// Where the squared norm of a step's output goes. A `part` is added to the next norm, and costs no reduction of its
// own.
enum class Norm { none, part, direction, residual };

// One pass over memory: a hop with all the vector work that can be done on each site before it is stored.
//
//   v   = hop_weight * H hop_of + [D] self
//   out = scale * [g5] [D^-1] v + keep * out
struct Step {
  Field out = Field::odd;
  std::optional<Field> hop_of;
  double hop_weight = 1;
  std::optional<Field> self;
  bool diagonal = false;   // D acts on self
  bool invert = false;     // D^-1 acts on v
  bool transpose = false;  // both with D^T for D, which differs for domain wall only
  bool gamma5 = false;     // ignored for staggered fields
  Factor scale = Factor::one;
  Factor keep = Factor::zero;
  bool advance = false;  // also, in the same pass: solution += alpha * direction
  Norm norm = Norm::none;
  // The next step is expected to be a hop of `out`, so a back end may start on it. For Field::odd this is a promise.
  bool hop_follows = false;

  // out = hop_weight * H hop_of, and nothing else.
  bool plain() const {
    return !self && !invert && !gamma5 && scale == Factor::one && keep == Factor::zero && !advance &&
           norm == Norm::none && !hop_follows;
  }
  bool operator==(const Step&) const = default;
  bool reduces() const { return norm == Norm::direction || norm == Norm::residual; }
};

// The squared norms, over all ranks, from which conjugate gradients takes its factors.
struct Scalars {
  double residual = 0;
  double previous_residual = 0;
  double direction = 0;

  // This rank's shares of them, which tell where a wrong answer began, and of the norm to come.
  double own_residual = 0;
  double own_direction = 0;
  double pending = 0;

  // `total` is the sum of `pending` over all ranks.
  constexpr void record(Norm norm, double total) {
    if (norm == Norm::direction) {
      direction = total;
      own_direction = pending;
    } else {
      previous_residual = residual;
      residual = total;
      own_residual = pending;
    }
    pending = 0;
  }

  constexpr double operator[](Factor factor) const {
    // A solve that is already exact stands still.
    const double alpha = direction == 0 ? 0 : residual / direction;
    switch (factor) {
      case Factor::one:
        return 1;
      case Factor::minus_one:
        return -1;
      case Factor::alpha:
        return alpha;
      case Factor::minus_alpha:
        return -alpha;
      case Factor::beta:
        return previous_residual == 0 ? 0 : residual / previous_residual;
      default:
        return 0;
    }
  }
};

}  // namespace shakedown::qcd
