#pragma once

#include <cstddef>

#include "acceptance/docket.hpp"

// The judge of the contract. Each function tallies one criterion, and charges whoever misses it.
namespace shakedown {

// A criterion on figures, on their variation, or on their total, mean or median. With `whole_run` false the docket
// holds one job only, and only what a single figure can miss is judged.
CriterionVerdict hold_figures_to(Docket& docket, std::size_t criterion, bool whole_run);

CriterionVerdict hold_inventory_to(Docket& docket, const Criterion& criterion);

// A criterion on the rating or the ledger, which the docket must have by now.
CriterionVerdict hold_cluster_to(Docket& docket, const Criterion& criterion);

}  // namespace shakedown
