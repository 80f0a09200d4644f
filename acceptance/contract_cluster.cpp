// Criteria on the rating and on the stability ledger.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "acceptance/clause.hpp"
#include "acceptance/contract.hpp"
#include "acceptance/rating.hpp"
#include "acceptance/wording.hpp"
#include "store/inventory_facts.hpp"

namespace shakedown {
namespace {

void count_unknown(Clause& clause, const Docket& docket, const Criterion& criterion, const std::string& why) {
  clause.count_unmeasured(docket.cluster, {.cause = "unmeasured",
                                           .metric = criterion.metric,
                                           .message = fmt::format("{} {} (required: {})", describe_subject(criterion),
                                                                  why, describe_limits(criterion)),
                                           .clause = criterion.clause});
}

void hold_rating(Clause& clause, Docket& docket, const Criterion& criterion) {
  // These choose among the ratings. Any other parameter chooses the figures that they are made of.
  Facts required = criterion.parameters;
  if (const std::string device = fact_of(required, "device"); device == "cpu" || device == "gpu")
    required.erase("device");
  if (fact_of(required, "nodes") == "1") required.erase("nodes");
  std::vector<FigureVerdict> chosen;
  const bool narrowed = !criterion.node_class.empty() || !required.empty();
  if (narrowed)
    std::ranges::copy_if(docket.result.figures, std::back_inserter(chosen), [&](const FigureVerdict& figure) {
      return std::ranges::includes(docket.table.parameters[figure.row], required) &&
             docket.matcher.holds_on(criterion, docket.table.node[figure.row]);
    });
  const std::vector<Rating> ratings = narrowed ? work_out_ratings(docket.run, chosen) : docket.result.ratings;
  const auto rating = std::ranges::find_if(ratings, [&](const Rating& one) {
    return one.parameters.contains("device") == (fact_of(criterion.parameters, "device") == "gpu");
  });
  if (rating == ratings.end()) {
    count_unknown(clause, docket, criterion, "is unknown, since no node has both solver rates");
    return;
  }
  std::size_t owing = 0;
  for (std::size_t node = 0; node < docket.selected; ++node) {
    if (!clause.is_owed_by(node)) continue;
    ++owing;
    // The GPUs' rating says nothing of the nodes that have none.
    docket.standings[node].speed_judged |= !criterion.advisory && rating->parameters.empty();
  }
  const bool met = meets(criterion, rating->value);
  if (met && rating->upper_bound && fact_of(criterion.parameters, "nodes") != "1") {
    clause.consider(rating->value, [] { return ""; });
    count_unknown(clause, docket, criterion,
                  "is known only as an upper bound, from nodes measured alone; that passes only a criterion with "
                  "parameters = { nodes = 1 }");
  } else if (!met && rating->nodes < owing && rating->parameters.empty()) {
    clause.consider(rating->value, [] { return ""; });
    count_unknown(clause, docket, criterion,
                  fmt::format("is {} without the {} of {} nodes that gave no figures",
                              describe_measured(rating->value, criterion), owing - rating->nodes, owing));
  } else {
    clause.hold_whole(rating->value, {.metric = criterion.metric,
                                      .message = fmt::format("the rating of {} nodes is{}", rating->nodes,
                                                             rating->upper_bound ? " at most" : "")});
  }
}

void hold_ledger(Clause& clause, const Docket& docket, const Criterion& criterion) {
  if (!docket.result.ledger) {
    count_unknown(clause, docket, criterion, "is unknown, since the run had no stability phase");
    return;
  }
  const std::vector<LedgerLine> lines = ledger_lines(*docket.result.ledger);
  const auto line = std::ranges::find(lines, criterion.metric, [](const LedgerLine& one) { return one.metric.name; });
  if (line == lines.end() || std::isnan(line->value)) {
    count_unknown(clause, docket, criterion, "is unknown, since the stability phase did too little");
  } else if (!meets(criterion, line->value) &&
             ((criterion.metric == "stability.duration" && line->value < criterion.min.value_or(0)) ||
              (criterion.metric == "stability.mtbf" && docket.result.ledger->interrupts == 0))) {
    // A test that was too short is no fault of the machine.
    clause.consider(line->value, [] { return ""; });
    count_unknown(clause, docket, criterion,
                  fmt::format("is not shown by the {} that were watched and not excused",
                              describe_measured(line->value, criterion)));
  } else {
    clause.hold_whole(line->value,
                      {.metric = criterion.metric, .message = criterion.metric + " is", .subsystem = "stability"});
  }
}

}  // namespace

CriterionVerdict hold_cluster_to(Docket& docket, const Criterion& criterion) {
  Clause clause(docket, criterion);
  if (criterion.metric == kRatingMetric)
    hold_rating(clause, docket, criterion);
  else
    hold_ledger(clause, docket, criterion);
  return std::move(clause).conclude();
}

}  // namespace shakedown
