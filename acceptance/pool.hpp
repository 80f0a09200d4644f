#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "acceptance/docket.hpp"
#include "acceptance/past.hpp"

namespace shakedown {

using Figures = std::vector<std::size_t>;

// Like figures of one class.
struct Pool {
  const Metric* metric = nullptr;
  Facts likeness;
  std::string part;
  Figures figures;
  double least_gap = 0;
  Past::Rows past;
  double shift = 1;  // by which all of them have changed since the baseline
};

inline std::vector<double> values_of(const Docket& docket, std::span<const std::size_t> figures) {
  std::vector<double> values;
  values.reserve(figures.size());
  for (const std::size_t figure : figures) values.push_back(docket.result.figures[figure].value);
  return values;
}

// A pool's figures are in the order of their nodes.
inline std::vector<std::span<const std::size_t>> by_node(const Docket& docket, const Figures& figures) {
  std::vector<std::span<const std::size_t>> nodes;
  for (auto first = figures.begin(); first != figures.end(); first += std::ssize(nodes.back()))
    nodes.emplace_back(first, std::find_if(first, figures.end(), [&](std::size_t figure) {
                         return docket.node_of(figure) != docket.node_of(*first);
                       }));
  return nodes;
}

}  // namespace shakedown
