#pragma once

#include "acceptance/docket.hpp"

namespace shakedown {

// The judges of the fleet and of the baseline: holds each figure against its like on other nodes, on the node's other
// parts, and in earlier runs. It comes after the contract, so as not to blame a figure twice.
void judge_fleet(Docket& docket);

}  // namespace shakedown
