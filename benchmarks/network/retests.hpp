#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "store/metric.hpp"

// Which slow pairs of a matrix are worth measuring again. Who is to blame is for the judge to say.
namespace shakedown {

struct Reading {
  int from = 0;
  int to = 0;
  double value = 0;  // NaN if the data arrived damaged
};

struct Retest {
  int from = 0;
  int to = 0;
  std::vector<double> values;
};

// One in a hundred, but enough for a small cluster.
std::size_t retest_allowance(std::size_t pairs);

// Retests at most `most` of the readings by calling `alone`, up to `times` each, until a majority of those is settled.
// Pairs that are slower than their ends' other links come first, the worst foremost. A node whose links are all slow
// needs only a few of them retested. If `symmetric`, each reading is given both ways round, and retested one way.
std::vector<Retest> retest_slow(std::span<const Reading> readings, const Metric& metric, bool symmetric,
                                std::size_t most, int times, const std::function<double(int from, int to)>& alone);

}  // namespace shakedown
