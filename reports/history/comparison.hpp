#pragma once

#include <iosfwd>

#include "acceptance/history/comparison.hpp"

// The forms of a comparison, which docs/compare.md describes.
namespace shakedown::history {

void write_comparison_text(std::ostream& out, const Comparison& comparison, bool colour);
void write_comparison_json(std::ostream& out, const Comparison& comparison);
void write_comparison_page(std::ostream& out, const Comparison& comparison);

}  // namespace shakedown::history
