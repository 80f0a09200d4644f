#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/measurement.hpp"

namespace shakedown {

// What a criterion's limits are limits on.
enum class CriterionKind {
  each,       // every matching figure
  variation,  // the standard deviation of a figure's attempts, as a share of their mean
  total,      // the sum over the nodes
  mean,
  median,
  fact,     // `metric` is a key of the inventory, whose value must be `equals`
  cluster,  // `metric` is worked out by the judge: "rating", or a line of the stability ledger
};

std::string_view to_string(CriterionKind kind);
CriterionKind parse_criterion_kind(std::string_view name);  // InputError if it is none of the above

// One requirement of the contract.
struct Criterion {
  std::string metric;  // a name, or a pattern such as "cg.*.rate"
  std::string unit;    // that of min and max: the metric's base unit
  Facts parameters;    // matches only figures that have all of these
  std::string part;    // matches only this part, unless empty
  std::optional<double> min;
  std::optional<double> max;
  std::string place;       // where it was written: "site.toml:14"
  std::string node_class;  // holds only on nodes of this class, unless empty
  CriterionKind kind = CriterionKind::each;
  std::string clause;               // the contract's label for it: "4.2.1"
  bool advisory = false;            // it is reported, and decides nothing
  double share = 1;                 // of the nodes, that must meet it
  std::optional<double> reference;  // from which min and max were worked out, with `tolerance`
  double tolerance = 0;
  std::string equals;

  bool operator==(const Criterion&) const = default;
};

// Lets the findings pass that match all of its fields that are not empty. No waiver covers a wrong answer.
struct Waiver {
  std::vector<std::string> nodes;
  std::string metric;  // a name or a pattern
  std::string part;
  std::string clause;
  std::string cause;
  std::string reason;
  std::string place;

  bool operator==(const Waiver&) const = default;
};

// Widens the least gap that matters to the fleet and baseline judges.
struct Tolerance {
  std::string metric;  // a name or a pattern
  double gap = 0;
  std::string place;

  bool operator==(const Tolerance&) const = default;
};

// A time that the stability ledger does not count, for or against the machine.
struct Outage {
  double from = 0;  // seconds since 1970, UTC
  double to = 0;
  std::vector<std::string> nodes;  // all if empty
  std::string reason;

  bool operator==(const Outage&) const = default;
};

// What was agreed besides the criteria.
struct Terms {
  std::vector<Waiver> waivers;
  std::vector<Tolerance> tolerances;
  std::vector<Outage> outages;

  bool operator==(const Terms&) const = default;
};

}  // namespace shakedown
