#pragma once

#include <span>
#include <string>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// Judges the course over time of the figures of series metrics, and sets the `verdict` of those that go wrong.
std::vector<Blame> judge_series(const Run& run, std::span<FigureVerdict> figures);

}  // namespace shakedown
