#pragma once

#include <filesystem>

#include "store/run.hpp"

// results.h5, whose layout is in docs/results.md.
namespace shakedown {

inline constexpr int kResultsFormat = 1;

// The file appears whole or not at all.
void write_results(const std::filesystem::path& file, const Run& run);

// A missing, damaged, foreign or newer file is an InputError.
Run read_results(const std::filesystem::path& file);

}  // namespace shakedown
