#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "store/run.hpp"

// Finding runs by the names that users give. Whatever cannot be found or read is an InputError.
namespace shakedown {

// The results file of a run directory, or `run` itself if it is no directory.
std::filesystem::path results_of(const std::filesystem::path& run);

// The results files of runs, and of the finished runs in folders of runs, each once. None of them is opened. The
// directories of the other runs in those folders are added to `unfinished`.
std::vector<std::filesystem::path> find_runs(std::span<const std::string> places,
                                             std::vector<std::filesystem::path>* unfinished = nullptr);

// The baseline from runs and folders of runs, without the run `judged` if that is among them.
Baseline load_baseline(std::span<const std::string> places, const Run* judged = nullptr);

}  // namespace shakedown
