#include "acceptance/series/judge.hpp"

namespace shakedown {

std::vector<Blame> judge_series(const Run& /*run*/, std::span<FigureVerdict> /*figures*/) { return {}; }

}  // namespace shakedown
