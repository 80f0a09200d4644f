#include "store/measurement.hpp"

#include <algorithm>
#include <array>

#include "platform/input_error.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::array<std::string_view, 7> kOutcomeNames{"ok",           "wrong_answer", "error",         "timeout",
                                                        "node_failure", "not_run",      "not_applicable"};

}  // namespace

std::string_view to_string(Outcome outcome) { return kOutcomeNames.at(static_cast<std::size_t>(outcome)); }

Outcome parse_outcome(std::string_view name) {
  const auto* found = std::ranges::find(kOutcomeNames, name);
  if (found == kOutcomeNames.end()) throw InputError(R"(unknown outcome "{}")", printable(name));
  return static_cast<Outcome>(found - kOutcomeNames.begin());
}

}  // namespace shakedown
