#include "store/likeness.hpp"

#include <cctype>
#include <cstdlib>
#include <string>

namespace shakedown {
namespace {

bool changes_the_work(std::string_view key) { return key == kPhaseFact || key.ends_with("revision"); }

}  // namespace

Facts work_of(const Facts& provenance) {
  Facts facts;
  for (const auto& [key, value] : provenance)
    if (key == kPhaseFact ? value == kStabilityPhase : changes_the_work(key)) facts.emplace(key, value);
  return facts;
}

Facts likeness(const MeasurementTable& table, std::size_t row) {
  Facts facts = table.parameters[row];
  facts.merge(work_of(table.provenance[row]));
  if (const std::size_t peers = table.peers[row].size(); peers > 0 && !facts.contains("nodes"))
    facts.emplace(kJobNodes, std::to_string(peers + 1));
  return facts;
}

Likenesses::Likenesses(const MeasurementTable& table) : table_(table) {
  for (const Facts& provenance : table.provenance.labels()) work_.push_back(work_of(provenance));
}

std::uint32_t Likenesses::number(std::size_t row) {
  const auto [entry, is_new] = numbers_.try_emplace(
      {table_.parameters.codes()[row], work_.codes()[table_.provenance.codes()[row]], table_.peers[row].size()});
  if (is_new) {
    facts_.push_back(likeness(table_, row));
    entry->second = facts_.codes().back();
  }
  return entry->second;
}

bool is_joint(const MeasurementTable& table, std::size_t row) {
  return !table.peers[row].empty() || table.parameters[row].contains(kJobNodes);
}

bool is_identifying(std::string_view key) { return key == "step" || key == kImported || changes_the_work(key); }

std::string_view kind_of_part(std::string_view part) {
  for (const std::string_view kind : {"core", "numa", "gpu", "socket"})
    // A path between two parts, such as "gpu 0000:17:00.0 to 0000:2a:00.0", is as fast as its wiring.
    if (part.starts_with(kind) && part.size() > kind.size() &&
        std::isalpha(static_cast<unsigned char>(part[kind.size()])) == 0 && part.find(" to ") == std::string_view::npos)
      return kind;
  return part;
}

bool is_interchangeable(std::string_view part) { return kind_of_part(part) != part; }

int step_of(const Facts& provenance) {
  const auto step = provenance.find("step");
  return step == provenance.end() ? 0 : static_cast<int>(std::strtol(step->second.c_str(), nullptr, 10));
}

bool in_stability_phase(const Facts& provenance) {
  const auto phase = provenance.find(kPhaseFact);
  return phase != provenance.end() && phase->second == kStabilityPhase;
}

}  // namespace shakedown
