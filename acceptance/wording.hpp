#pragma once

#include <span>
#include <string>
#include <string_view>

#include "acceptance/judgement.hpp"
#include "store/criterion.hpp"
#include "store/metric.hpp"

// The phrases that findings and reports share.
namespace shakedown {

// Empty for a metric that is not defined.
std::string_view unit_of(std::span<const Metric> metrics, std::string_view metric);

// "lattice=8x8x8x8 ls=16"
std::string describe(const Facts& parameters);

// "cg.dwf.rate (lattice=8x8x8x8 ls=16)"
std::string describe(const std::string& metric, const Facts& parameters);

// "n042 numa1", or whichever of the two is not empty.
std::string describe_place(const std::string& node, const std::string& part);

// What a criterion applies to: "memory.triad on numa1".
std::string describe_subject(const Criterion& criterion);

// "at least 45 GFlop/s"
std::string describe_limits(const Criterion& criterion);

// `value` with enough digits to show on which side of the criterion's limits it lies.
std::string describe_measured(double value, const Criterion& criterion);

// "31%" for 0.31, without its sign; empty if it is not finite.
std::string describe_share(double share);

}  // namespace shakedown
