#pragma once

#include <cstddef>
#include <string_view>

#include "store/measurement_table.hpp"

// What makes two figures alike.
namespace shakedown {

// The provenance of the measurements of the stability phase is phase = stability.
inline constexpr const char* kPhaseFact = "phase";
inline constexpr const char* kStabilityPhase = "stability";

// Figures of one metric may be compared only if this is equal: their parameters, and of their provenance the phase and
// every key that ends in "revision". Peers are no part of it, but a figure of a job of several nodes that has no
// parameter `nodes` or `job_nodes` gains the latter.
Facts likeness(const MeasurementTable& table, std::size_t row);

// Whether this key of the provenance is needed to tell figures apart: those above, `step` and `imported`.
bool is_identifying(std::string_view key);

// Whether the parts of a node that have such names should perform alike, as cores, NUMA domains and GPUs should.
bool is_interchangeable(std::string_view part);

// The plan's step that made the measurement, counted from 1; 0 if none did.
int step_of(const Facts& provenance);

bool in_stability_phase(const Facts& provenance);

}  // namespace shakedown
