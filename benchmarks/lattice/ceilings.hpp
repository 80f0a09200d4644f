#pragma once

#include <cstddef>

#include "kernels/action.hpp"
#include "platform/communicator.hpp"

// What the hardware allows the threads of all the ranks of `node` together, with the instruction set in use.
// Collective.
namespace shakedown::qcd {

// Of fused multiply-adds on registers.
double peak_flop_rate(Precision precision, const Communicator& node);

// With each rank reading an array of `bytes`.
double read_bandwidth(std::size_t bytes, const Communicator& node);

}  // namespace shakedown::qcd
