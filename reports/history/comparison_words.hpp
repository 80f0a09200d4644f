#pragma once

#include <string>
#include <vector>

#include "acceptance/history/comparison.hpp"
#include "reports/history/phrases.hpp"

// What the terminal and the page both say of a comparison.
namespace shakedown::history {

std::string headline_of(const Comparison& comparison);
// "per node", "per 1,000 EUR"; and what a value for one must be multiplied by to go with that.
std::string basis_words(const Comparison& comparison, Basis basis);
double basis_scale(Basis basis);
// The bases on which some system has a score.
std::vector<Basis> bases_of(const Comparison& comparison);
// Whether any system but the reference has a conversion factor.
bool has_core_hours(const Comparison& comparison);
// About three figures, and enough to show that a clear interval leaves out 1.
int decimals_for(const Ratio& ratio);
// "1.52 (1.48 to 1.56)", with a star if the interval rests on an assumption.
std::string ratio_words(const Ratio& ratio);
// "better", "worse" or "no clear difference"
std::string sense_of(const Ratio& ratio, Better better = Better::higher);
// Its name, and as much of its parameters as tells it from the other rows.
std::string label_of(const Comparison& comparison, const Row& row);
// "6 of 8 nodes, at least 50 samples"
std::string evidence_of(const SystemFigure& figure);
// "4 nodes of 64 cores and 4 GPUs"
std::string size_of(const System& system);
std::vector<Notice> notices_of(const Comparison& comparison);
// Explains the star; empty if no interval has one.
std::string assumption_of(const Comparison& comparison);

}  // namespace shakedown::history
