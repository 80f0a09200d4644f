#pragma once

#include <span>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/metric.hpp"

namespace shakedown {

// One node's findings with their subsystems and headlines, those with one likely cause made into one, and the gravest
// first.
std::vector<Finding> group_by_cause(std::vector<Finding> findings, std::span<const Metric> metrics);

}  // namespace shakedown
