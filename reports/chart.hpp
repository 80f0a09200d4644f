#pragma once

#include "reports/element.hpp"
#include "reports/figure_rows.hpp"

namespace shakedown {

// Adds a sweep as inline SVG: the median as a curve, the range over the nodes as a band, and a cross where a figure
// failed. Points without a value are left out, and so is the whole chart if none has one.
void add_chart(Element parent, const FigureRow& sweep);

}  // namespace shakedown
