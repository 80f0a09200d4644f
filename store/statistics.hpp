#pragma once

#include <vector>

namespace shakedown {

// NaN if there are no values or any of them is NaN, so that a broken sample cannot hide among good ones.
double median(std::vector<double> values);

}  // namespace shakedown
