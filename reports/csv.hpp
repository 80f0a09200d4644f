#pragma once

#include <iosfwd>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// A row for each figure, in a form that spreadsheets open and `import` reads.
void write_csv_report(std::ostream& out, const Run& run, const Judgement& judgement);

}  // namespace shakedown
