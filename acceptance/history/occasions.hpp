#pragma once

#include <functional>

#include "store/results_file.hpp"

namespace shakedown::history {

bool is_imported(const Run& run);

InventoryTable inventory_table(const std::map<std::string, Facts>& inventory);

// An imported table may hold the figures of many days. Gives them as a run for each occasion: a new one begins when a
// figure comes again at another time, or after six hours.
void for_each_occasion(const Run& imported, const std::function<void(const RunOutline&)>& visit);

}  // namespace shakedown::history
