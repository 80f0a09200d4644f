#pragma once

#include <iosfwd>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// {"verdict", "nodes": [{"name", "verdict", "findings"}], "criteria", "figures"}
void write_verdict_json(std::ostream& out, const Run& run, const Judgement& judgement);

// The same, and "run", "metrics", "inventory", "events" and "measurements".
void write_json_report(std::ostream& out, const Run& run, const Judgement& judgement);

}  // namespace shakedown
