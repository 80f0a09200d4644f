#pragma once

#include "acceptance/docket.hpp"

namespace shakedown {

// Reports what the ledger records. An outage, reboot or interrupted job is a remark if a required criterion says how
// many are tolerable, and otherwise it fails.
void judge_stability(Docket& docket, const Ledger& ledger);

}  // namespace shakedown
