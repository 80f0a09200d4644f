#include "acceptance/inventory/judge.hpp"

namespace shakedown {

std::vector<Blame> judge_inventory(const Run& /*run*/, std::span<const std::vector<std::string>> /*classes*/) {
  return {};
}

}  // namespace shakedown
