#pragma once

#include <optional>
#include <span>
#include <string>

#include "store/run.hpp"

// What a system is made of. `nodes` are those of the run that count.
namespace shakedown::history {

// Hardware, software and method, without serial numbers or bus addresses. Where nodes differ, all values are given.
Facts configuration_of(const Run& run, std::span<const std::string> nodes);

// All that the nodes have, whether or not the run used them. Empty if unknown or none.
std::optional<double> cores_per_node(const Run& run, std::span<const std::string> nodes);
std::optional<double> gpus_per_node(const Run& run, std::span<const std::string> nodes);

}  // namespace shakedown::history
