#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "store/metric.hpp"

namespace shakedown {

// Adds measurements to a list, in which the pieces of each series become one. A piece that has something to say, be it
// a fault or a remark, stands by itself. A series of over 1,000 samples is averaged down.
class SeriesJoiner {
 public:
  void add(std::vector<Measurement>& list, Measurement measurement, const Metric* metric);
  // Gives each series of the list the median of all its samples.
  void close(std::vector<Measurement>& list);

 private:
  using Key = std::tuple<std::string, std::string, std::string, Facts, std::string, int>;
  std::map<Key, std::size_t> places_;
};

}  // namespace shakedown
