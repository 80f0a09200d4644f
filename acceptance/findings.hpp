#pragma once

#include "acceptance/attempts.hpp"
#include "acceptance/judgement.hpp"
#include "store/run.hpp"

// Each kind of finding, put into words.
namespace shakedown {

// "1 node", "2 nodes"
std::string so_many(std::size_t count, std::string_view noun);

// What every finding about a figure says; its message so far is the figure's name.
Finding finding_about(const Run& run, const FigureVerdict& figure, Verdict verdict, std::string_view cause);

// Goes on from such a name to say how `value` misses the criterion.
Finding with_miss(Finding finding, double value, const Criterion& criterion);

// A figure that is too far from `usual`, the value of `whom`: "its 499 peers".
Finding slow_finding(const Run& run, const Attempts& attempts, std::string_view cause, double usual,
                     const std::string& whom);

// A figure that has no value, and should have, or on which its benchmark made a remark.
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
