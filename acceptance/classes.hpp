#pragma once

#include <map>
#include <string>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// The name of the class of a node with this inventory: the plan's, or else its CPU model with the queue and the GPUs
// that the scheduler declares. Nothing that a fault could change is part of it.
std::string class_name(const Facts& inventory);

// The classes of the selected nodes, sorted by name.
std::vector<FleetClass> node_classes(const Run& run);

// Whether the two inventories show that the node's board, processors or GPUs are not the same ones.
bool hardware_replaced(const Facts& before, const Facts& after);

// Whether hardware_replaced looks at this key.
bool tells_hardware(const std::string& key);

std::vector<InventoryDifference> inventory_differences(const Run& run, const std::vector<FleetClass>& classes);

// Empty for a node that has none.
const Facts& inventory_of(const std::map<std::string, Facts>& inventory, const std::string& node);

}  // namespace shakedown
