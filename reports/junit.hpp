#pragma once

#include <iosfwd>
#include <string_view>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// The suites "run", "clauses" and "nodes". What is incomplete is an error, so that no CI system takes it for a pass.
void write_junit_report(std::ostream& out, const Run& run, const Judgement& judgement, std::string_view digest);

}  // namespace shakedown
