#pragma once

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

namespace shakedown {

// Judges a run's samples by its criteria, under the rules in docs/criteria.md. The result depends on nothing else, not
// even on the order of the measurements. To judge by other criteria, replace run.criteria.
Judgement judge(const Run& run);

}  // namespace shakedown
