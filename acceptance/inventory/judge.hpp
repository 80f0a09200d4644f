#pragma once

#include <span>
#include <string>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// What differs from the rest of a node's class, or falls short of what the scheduler declares, unless a failed health
// figure says so already. `classes` has the names of each class's nodes.
std::vector<Blame> judge_inventory(const Run& run, std::span<const std::vector<std::string>> classes);

}  // namespace shakedown
