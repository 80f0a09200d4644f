#pragma once

#include <iosfwd>

#include "acceptance/history/trend.hpp"

// The forms of a trend, which docs/trend.md describes.
namespace shakedown::history {

void write_trend_text(std::ostream& out, const Trend& trend, bool colour);
void write_trend_json(std::ostream& out, const Trend& trend);
void write_trend_page(std::ostream& out, const Trend& trend);
void write_trend_gauges(std::ostream& out, const Trend& trend);

}  // namespace shakedown::history
