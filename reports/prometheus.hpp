#pragma once

#include <iosfwd>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// Gauges without timestamps, as the textfile collector of node_exporter takes them.
void write_prometheus_report(std::ostream& out, const Run& run, const Judgement& judgement);

}  // namespace shakedown
