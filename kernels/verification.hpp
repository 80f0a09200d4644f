#pragma once

#include <optional>
#include <string>

#include "kernels/backend.hpp"

// The tuned kernels against the plain reference, at up to `sites` of this rank's sites, spread over its whole box.
// Each gives a description of the first site that is wrong by more than rounding, or is not a number.
namespace shakedown::qcd {

// The hop as lattice codes time it and count its flops: the bare sum, from Field::source to Field::odd.
inline Step bare_hop(const Action& action) {
  return {.out = Field::odd, .hop_of = Field::source, .hop_weight = 1 / action.hop_factor()};
}

// That Field::odd holds the bare_hop() of `even`.
std::optional<std::string> find_wrong_hop(Backend& backend, const SpinorField& even, std::int64_t sites);

// That the steps of a solve apply H in both directions, D and its inverse. Collective, and it overwrites every field
// but Field::source, which must hold the even sites of `source`.
std::optional<std::string> find_wrong_operator(Backend& backend, const SpinorField& source, std::int64_t sites);

}  // namespace shakedown::qcd
