#pragma once

#include <vector>

namespace shakedown {

// NaN if there are no values or any of them is NaN, so that a broken sample cannot hide among good ones.
double median(std::vector<double> values);

// NaN if there are no values.
double mean(const std::vector<double>& values);

// The standard deviation of two or more values, as a share of their mean.
double variation(const std::vector<double>& values);

}  // namespace shakedown
