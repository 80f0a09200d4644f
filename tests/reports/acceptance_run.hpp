#pragma once

#include <string>

#include "store/run.hpp"

namespace shakedown {

// An example fleet with something for each section of a report: a contract, sweeps, a pair matrix, series and eight
// days of stability. All figures are invented. If `failing`, the first node has slow memory and lacks a DIMM; given
// enough nodes, the second sags under load, the third has a slow link and the fourth a wrong answer, the fifth is slow
// with a waiver, the last is not measured, and one in a hundred is slow in some other way.
Run acceptance_run(int nodes, bool failing);

// Markup, a formula, a terminal's escape, and bytes that are no UTF-8 or no XML.
inline const std::string kHostile = "=</style><script>alert(\"&\")</script>\\,;\n\x1b[2J\xff\xef\xbf\xbf";

// A run in which every text is kHostile and every number an extreme one.
Run hostile_run();

}  // namespace shakedown
