#include "store/likeness.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <string>

namespace shakedown {
namespace {

bool changes_the_work(std::string_view key) { return key == kPhaseFact || key.ends_with("revision"); }

}  // namespace

Facts likeness(const MeasurementTable& table, std::size_t row) {
  Facts facts = table.parameters[row];
  for (const auto& [key, value] : table.provenance[row])
    if (key == kPhaseFact ? value == kStabilityPhase : changes_the_work(key)) facts.emplace(key, value);
  if (const std::size_t peers = table.peers[row].size(); peers > 0 && !facts.contains("nodes"))
    facts.emplace(kJobNodes, std::to_string(peers + 1));
  return facts;
}

bool is_identifying(std::string_view key) { return key == "step" || key == "imported" || changes_the_work(key); }

bool is_interchangeable(std::string_view part) {
  constexpr std::array<std::string_view, 4> kKinds{"core", "numa", "gpu", "socket"};
  return std::ranges::any_of(kKinds, [&](std::string_view kind) {
    // A path between two parts, such as "gpu 0000:17:00.0 to 0000:2a:00.0", is as fast as its wiring.
    return part.starts_with(kind) && part.size() > kind.size() &&
           std::isalpha(static_cast<unsigned char>(part[kind.size()])) == 0 &&
           part.find(kind, kind.size()) == std::string_view::npos && part.find(" to ") == std::string_view::npos;
  });
}

int step_of(const Facts& provenance) {
  const auto step = provenance.find("step");
  return step == provenance.end() ? 0 : static_cast<int>(std::strtol(step->second.c_str(), nullptr, 10));
}

bool in_stability_phase(const Facts& provenance) {
  const auto phase = provenance.find(kPhaseFact);
  return phase != provenance.end() && phase->second == kStabilityPhase;
}

}  // namespace shakedown
