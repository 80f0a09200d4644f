#pragma once

// What the figures of link metrics say about themselves.
namespace shakedown {

// The provenance that every figure of a pair matrix has: the round that measured it. Such a figure is of the way from
// its node to its one peer, and its part is the rail, if one was chosen.
inline constexpr const char* kRoundFact = "round";

// The parameter retest = alone marks a slow pair's second figure, taken while no other pair was sending. It has a
// sample for each retest, and counts in place of the first.
inline constexpr const char* kRetest = "retest";
inline constexpr const char* kAlone = "alone";

// The parameter that names the transport that the plan asked for.
inline constexpr const char* kTransportParameter = "transport";

}  // namespace shakedown
