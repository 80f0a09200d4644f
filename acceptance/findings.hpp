#pragma once

#include "acceptance/attempts.hpp"
#include "acceptance/judgement.hpp"
#include "store/run.hpp"

// Each kind of finding, put into words.
namespace shakedown {

// A figure that has no value, and should have.
Finding broken_finding(const Run& run, const FigureVerdict& figure);

// A figure outside a criterion's limits.
Finding missed_finding(const Run& run, const Attempts& attempts, const Criterion& criterion);

// A remark: only `good` of a figure's attempts gave a value, or one within the criterion's limits.
Finding intermittent_finding(const Run& run, const Attempts& attempts, std::size_t good, const Criterion* criterion);

// A criterion that matches nothing on a node.
Finding unmatched_finding(const Run& run, const Criterion& criterion);
// For a criterion that only figures with the parameters `stand_in` matched.
Finding stand_in_finding(const Criterion& criterion, const Facts& stand_in);

// A node without any figure.
Finding empty_node_finding();

// A node whose figures were only recorded, in a run that demands more.
Finding unjudged_node_finding();

}  // namespace shakedown
