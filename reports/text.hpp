#pragma once

#include <iosfwd>
#include <span>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// The summary for a terminal: figures, clauses, findings, and last the verdict. It keeps to one screen of 40 lines by
// 120 columns, and gives up what passed before what did not.
void write_text_report(std::ostream& out, const Run& run, const Judgement& judgement, bool colour);

// The same with nothing left out.
void write_full_text_report(std::ostream& out, const Run& run, const Judgement& judgement, bool colour);

// A line for each measurement, unjudged.
void write_measurements_text(std::ostream& out, std::span<const Measurement> measurements,
                             std::span<const Metric> metrics);

// How they were measured, to follow those lines.
void write_methods_text(std::ostream& out, std::span<const Measurement> measurements);

}  // namespace shakedown
