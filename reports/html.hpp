#pragma once

#include <iosfwd>
#include <string_view>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// One self-contained page, without scripts, for the screen and for print. `digest` is the results file's SHA-256.
void write_html_report(std::ostream& out, const Run& run, const Judgement& judgement, std::string_view digest);

}  // namespace shakedown
