#include "store/criterion.hpp"

#include <algorithm>
#include <array>

#include "platform/input_error.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::array<std::string_view, 7> kKindNames{"each", "variation", "total", "mean", "median", "fact", "cluster"};

}  // namespace

std::string_view to_string(CriterionKind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

CriterionKind parse_criterion_kind(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  if (found == kKindNames.end()) throw InputError(R"(unknown kind of criterion "{}")", printable(name));
  return static_cast<CriterionKind>(found - kKindNames.begin());
}

}  // namespace shakedown
