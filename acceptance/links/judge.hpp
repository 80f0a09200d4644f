#pragma once

#include <span>
#include <string>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// Judges the figures of link metrics, criteria and all, and blames the smallest explanation for the bad ones. It sets
// their `verdict` and `judged`.
std::vector<Blame> judge_links(const Run& run, std::span<FigureVerdict> figures);

}  // namespace shakedown
