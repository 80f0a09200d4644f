#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>

#include "store/measurement_table.hpp"

// What makes two figures alike.
namespace shakedown {

// The provenance of the measurements of the stability phase is phase = stability.
inline constexpr const char* kPhaseFact = "phase";
inline constexpr const char* kStabilityPhase = "stability";

// The provenance of an imported measurement, whose samples are separate runs: the name of its file.
inline constexpr const char* kImported = "imported";

// Figures of one metric may be compared only if this is equal: their parameters, and of their provenance the phase and
// every key that ends in "revision". Peers are no part of it, but a figure of a job of several nodes that has no
// parameter `nodes` or `job_nodes` gains the latter.
Facts likeness(const MeasurementTable& table, std::size_t row);

// Those keys of a provenance alone.
Facts work_of(const Facts& provenance);

// Numbers the likenesses of a table's rows from 0, in the order in which they are asked for.
class Likenesses {
 public:
  explicit Likenesses(const MeasurementTable& table);

  std::uint32_t number(std::size_t row);
  const Facts& facts(std::size_t number) const { return facts_.labels()[number]; }

 private:
  const MeasurementTable& table_;
  Interned<Facts> work_;  // a row for each label of the provenance
  Interned<Facts> facts_;
  std::map<std::array<std::size_t, 3>, std::uint32_t> numbers_;
};

// Whether several nodes made the figure together.
bool is_joint(const MeasurementTable& table, std::size_t row);

// Whether this key of the provenance is needed to tell figures apart: those above, `step` and `imported`.
bool is_identifying(std::string_view key);

// Whether the parts of a node that have such names should perform alike, as cores, NUMA domains and GPUs should.
bool is_interchangeable(std::string_view part);

// "core" for "core17" and so on; any other part is a kind of its own.
std::string_view kind_of_part(std::string_view part);

// The plan's step that made the measurement, counted from 1; 0 if none did.
int step_of(const Facts& provenance);

bool in_stability_phase(const Facts& provenance);

}  // namespace shakedown
