#pragma once

#include <span>
#include <string>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// The nodes of one class that differ from more than half of it. A class with no such majority is the cluster's finding,
// since nobody can say which part of it is wrong.
std::vector<Blame> find_odd_nodes(const Run& run, std::span<const std::string> nodes);

}  // namespace shakedown
