#pragma once

#include <iosfwd>
#include <string_view>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// {"verdict", "nodes": [{"name", "verdict", "findings"}], "criteria", "figures"} and the rest of the judgement.
void write_verdict_json(std::ostream& out, const Run& run, const Judgement& judgement);

// The same, and "run", "metrics", "inventory", "events" and "measurements". `digest` is the results file's SHA-256.
void write_json_report(std::ostream& out, const Run& run, const Judgement& judgement, std::string_view digest);

}  // namespace shakedown
