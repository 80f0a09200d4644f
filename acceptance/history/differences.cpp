#include "acceptance/history/differences.hpp"

#include <fmt/format.h>

#include "store/inventory_facts.hpp"
#include "store/text.hpp"

namespace shakedown::history {

std::vector<Difference> differences_between(const Facts& first, const Facts& second) {
  Facts both = first;
  both.insert(second.begin(), second.end());
  std::vector<Difference> differences;
  for (const auto& [key, value] : both)
    if (Difference difference{key, fact_of(first, key), fact_of(second, key)}; difference.first != difference.second)
      differences.push_back(std::move(difference));
  return differences;
}

std::string describe_differences(std::span<const Difference> differences, std::string_view word) {
  std::vector<std::string> phrases;
  for (const auto& [key, first, second] : differences)
    phrases.push_back(
        fmt::format("{} {} {} {}", key, first.empty() ? "unset" : first, word, second.empty() ? "unset" : second));
  return joined(phrases, ", ");
}

}  // namespace shakedown::history
