#pragma once

#include <map>
#include <optional>
#include <string>

#include "store/run.hpp"

// What a system is made of. `inventory` is that of the nodes that count.
namespace shakedown::history {

// Hardware, software and method, without serial numbers or bus addresses. Where nodes differ, all values are given.
Facts configuration_of(const Run& run, const std::map<std::string, Facts>& inventory);

// All that the nodes have, whether or not the run used them. Empty if unknown or none.
std::optional<double> cores_per_node(const Run& run, const std::map<std::string, Facts>& inventory);
std::optional<double> gpus_per_node(const std::map<std::string, Facts>& inventory);

}  // namespace shakedown::history
