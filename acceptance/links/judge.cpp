#include "acceptance/links/judge.hpp"

namespace shakedown {

std::vector<Blame> judge_links(const Run& /*run*/, std::span<FigureVerdict> /*figures*/) { return {}; }

}  // namespace shakedown
