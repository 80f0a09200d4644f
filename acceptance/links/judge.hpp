#pragma once

#include <span>
#include <string>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// Judges the figures of link metrics, criteria and all, and blames the smallest explanation for the bad ones. It sets
// their `verdict`, `slow`, `by_fleet` and `judged`, and gives a figure that was retested alone the value of its retest.
std::vector<Blame> judge_links(const Run& run, std::span<FigureVerdict> figures);

}  // namespace shakedown
