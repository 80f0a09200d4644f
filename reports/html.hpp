#pragma once

#include <iosfwd>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// One self-contained page, without scripts, for the screen and for print.
void write_html_report(std::ostream& out, const Run& run, const Judgement& judgement);

}  // namespace shakedown
