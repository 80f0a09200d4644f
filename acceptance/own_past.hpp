#pragma once

#include <utility>
#include <vector>

#include "acceptance/pool.hpp"
#include "acceptance/slow_figures.hpp"

namespace shakedown {

// What each figure is to be held against from its node's own past. A change that all nodes share is the cluster's: it
// is charged here, and kept in the pool.
std::vector<std::pair<std::size_t, Yardstick>> compare_with_past(Docket& docket, const Past& past, Pool& pool);

}  // namespace shakedown
