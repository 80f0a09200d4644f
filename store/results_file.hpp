#pragma once

#include <filesystem>

#include "store/run.hpp"

// results.h5, whose layout is in docs/results.md.
namespace shakedown {

inline constexpr int kResultsFormat = 2;

// The file appears whole or not at all.
void write_results(const std::filesystem::path& file, const Run& run);

// How much of a run is read. Only a whole one may be written again.
enum class ReadExtent {
  whole,
  to_judge,  // without the times of samples, but for those of series
};

// A missing, damaged, foreign or newer file is an InputError.
Run read_results(const std::filesystem::path& file, ReadExtent extent = ReadExtent::whole);

// The inventory with a row for each fact, sorted by node and key.
struct InventoryTable {
  Interned<std::string> node;
  Interned<std::string> key;
  Interned<std::string> value;

  std::size_t size() const { return node.codes().size(); }
};

// What is needed to set many runs side by side, which is far quicker to read than all of them.
struct RunOutline {
  // Without samples, events, inventory and baseline, and of the provenance only what tells figures apart.
  Run run;
  InventoryTable inventory;
};

RunOutline read_outline(const std::filesystem::path& file);

}  // namespace shakedown
