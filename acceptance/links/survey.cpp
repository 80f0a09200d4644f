#include "acceptance/links/survey.hpp"

#include <algorithm>
#include <set>

namespace shakedown {
namespace {

constexpr double kLeastNoise = 0.005;

// Rounds towards the better side, so that half of the values may be bad.
double quantile(std::vector<double>& values, double share) {
  if (values.empty()) return 0;
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

}  // namespace

Survey::Survey(const LinkSet& set, const Wiring& wiring)
    : set_(set),
      links_(set.links),
      wiring_(wiring),
      out_(wiring.nodes.size()),
      in_(wiring.nodes.size()),
      state_(links_.size()) {
  for (std::uint32_t index = 0; index < links_.size(); ++index) {
    out_[links_[index].from].push_back(index);
    in_[links_[index].to].push_back(index);
    state_[index].missed = links_[index].missed || links_[index].broken();
  }
  find_usual();
}

std::optional<double> Survey::typical(const std::function<double(std::uint32_t)>& value_of) const {
  std::vector<double> all(links_.size());
  for (std::uint32_t index = 0; index < all.size(); ++index) all[index] = value_of(index);
  std::vector<double> medians;
  std::vector<double> values;
  for (std::size_t node = 0; node < out_.size(); ++node) {
    values.clear();
    for (const Group* side : {&out_[node], &in_[node]})
      for (const std::uint32_t index : *side)
        if (!std::isnan(all[index])) values.push_back(all[index]);
    if (!values.empty()) medians.push_back(quantile(values, 0.5));
  }
  return medians.empty() ? std::nullopt : std::optional(quantile(medians, 0.5));
}

void Survey::find_usual() {
  const double overall = typical([&](std::uint32_t index) { return links_[index].cost; }).value_or(0);
  usual_ = {overall, overall};
  if (!wiring_.switches.empty()) {
    for (const bool local : {false, true}) {
      const double own = typical([&](std::uint32_t index) {
                           return is_local(links_[index]) == local ? links_[index].cost : std::nan("");
                         }).value_or(overall);
      usual_.at(local ? 1 : 0) = set_.metric->better == Better::higher ? std::min(own, overall) : own;
    }
  }
  for (std::size_t index = 0; index < links_.size(); ++index) {
    State& state = state_[index];
    state.usual = usual_.at(is_local(links_[index]) ? 1 : 0);
    state.excess = links_[index].broken() ? kDamagedCost : links_[index].cost - state.usual;
  }
  const auto distance = [&](std::uint32_t index) { return std::abs(links_[index].cost - state_[index].usual); };
  noise_ = std::max(kLeastNoise, 1.4826 * typical(distance).value_or(0));
}

double Survey::excess_of(const Group& group, double share) const {
  std::vector<double> values(group.size());
  std::ranges::transform(group, values.begin(), [&](std::uint32_t index) { return state_[index].excess; });
  return quantile(values, share);
}

std::size_t Survey::pairs_in(const Group& group) const {
  std::set<std::pair<std::uint32_t, std::uint32_t>> pairs;
  for (const std::uint32_t index : group) pairs.insert(std::minmax(links_[index].from, links_[index].to));
  return pairs.size();
}

bool Survey::is_bad(const Group& group) const {
  const double excess = excess_of(group);
  const auto missed = std::ranges::count_if(group, [&](std::uint32_t index) { return state_[index].missed; });
  if (excess <= set_.gap && (missed < 2 || 4 * missed < std::ssize(group))) return false;
  const std::size_t pairs = pairs_in(group);
  return pairs >= 2 && excess > 5 * 1.25 * noise_ / std::sqrt(static_cast<double>(pairs));
}

bool Survey::is_bad_throughout(const Group& group) const {
  return excess_of(group, 0.25) > excess_of(group) / 2 && is_bad(group);
}

Survey::Group Survey::bad_among(Group group) const {
  const double half = excess_of(group) / 2;
  std::erase_if(group, [&](std::uint32_t index) { return !state_[index].missed && state_[index].excess <= half; });
  return group;
}

Survey::Group Survey::remaining(Group group, bool clear_of_switches) const {
  std::erase_if(group, [&](std::uint32_t index) {
    return state_[index].taken || (clear_of_switches && state_[index].shift != 0);
  });
  return group;
}

}  // namespace shakedown
