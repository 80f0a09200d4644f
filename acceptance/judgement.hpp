#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/ledger.hpp"
#include "store/measurement.hpp"

namespace shakedown {

// In rising order of gravity: the verdict of a whole is the greatest among its parts.
enum class Verdict : std::uint8_t { pass, incomplete, fail };

std::string_view to_string(Verdict verdict);

// 0 for pass, 1 for fail, 3 for incomplete.
int exit_status(Verdict verdict);

inline constexpr std::uint32_t kNoGroup = std::numeric_limits<std::uint32_t>::max();

// One step's attempts at one metric, with one set of parameters and peers, on one part of one node.
struct FigureVerdict {
  double value = std::numeric_limits<double>::quiet_NaN();  // the median of the attempts that gave a value
  std::uint32_t row = 0;                                    // the attempt in Run::measurements that stands for it
  Outcome outcome = Outcome::not_run;
  Verdict verdict = Verdict::pass;
  bool judged = false;  // its value was held against some limit, not only recorded
  bool by_contract = false;
  bool by_fleet = false;
  bool by_baseline = false;
  bool slow = false;               // it is outside some limit, even if that is advisory or waived
  std::uint32_t group = kNoGroup;  // its like figures, as an index into Judgement::groups
};

// Something wrong with a node, with all that a vendor's ticket needs.
struct Finding {
  Verdict verdict = Verdict::fail;  // pass for a remark that decides nothing
  // One word: an outcome's name, "below_min", "outlier", "regression" and the others in docs/criteria.md.
  std::string cause;
  std::string part;
  std::string metric;
  Facts parameters;
  std::optional<double> measured;  // in the metric's base unit
  std::optional<double> expected;
  std::string message;    // all of the above as a sentence, without the node and part
  std::string command;    // reproduces the measurement
  std::string subsystem;  // where the fault is likely to be: "memory". The judge fills it in if it is empty
  std::string clause;     // the label of the criterion that was missed
  bool advisory = false;  // it missed an advisory criterion, so its verdict is pass
  std::string waiver;     // the reason of the waiver that turned its verdict into pass
  std::string headline;   // a few words for a list of nodes to pull: "memory: numa1 is slow". The judge fills it in
  // Further findings with the same likely cause. The message already sums them up, and they have none of their own.
  // Only the gravest few dozen are kept.
  std::vector<Finding> symptoms;
};

// A finding with the node that it is about, or kClusterNode if it is no one node's.
struct Blame {
  std::string node;
  Finding finding;
};

struct NodeVerdict {
  std::string name;
  Verdict verdict = Verdict::incomplete;
  std::vector<Finding> findings;  // the gravest first
  std::string node_class;         // the name of one of Judgement::classes; empty if the node was not selected
};

// How the whole run stands against one criterion: a line of the table of clauses.
struct CriterionVerdict {
  Verdict verdict = Verdict::pass;  // that of an advisory criterion does not count towards the run's
  std::size_t met = 0;              // figures; nodes for a criterion on a fact
  std::size_t missed = 0;
  std::size_t broken = 0;            // figures that failed without a value, as by a wrong answer
  std::size_t unmeasured = 0;        // other figures without a value, and selected nodes without a figure
  std::optional<std::size_t> worst;  // the index of the figure with the least margin, if single figures decide
  double margin = std::numeric_limits<double>::quiet_NaN();  // as a share of the limit: negative if missed
  std::size_t waived = 0;                                    // would have been among missed, broken or unmeasured
  std::optional<double> value;                               // what has that margin, in the criterion's unit
  // Ready to be shown. The last two are empty if nothing was measured, and `place` if the cluster as a whole was.
  std::string subject;   // "total of filesystem.write on /scratch"
  std::string required;  // "at least 45 GFlop/s on 95% of the nodes"
  std::string measured;  // "44.1 GFlop/s"
  std::string place;     // "n042 numa1"
};

// Nodes that should perform alike.
struct FleetClass {
  std::string
      name;  // the plan's, or else made from the CPU model and what the scheduler declares; "all" without either
  std::vector<std::string> nodes;
};

// The like figures of one class, and the limit that the fleet judge drew from them.
struct PeerGroup {
  std::string metric;
  Facts parameters;  // see likeness()
  std::string part;  // empty also where the cores, NUMA domains or GPUs are pooled
  std::string node_class;
  std::uint32_t row = 0;  // of one of them, in Run::measurements
  std::size_t figures = 0;
  std::size_t nodes = 0;
  std::size_t lent = 0;         // further nodes, from the baseline
  double median = 0;            // of those that are no outliers
  double spread = 0;            // their standard deviation, as a share of the median
  std::optional<double> limit;  // on the worse side; absent if there were too few nodes to tell, or no side is worse
  std::size_t outliers = 0;
};

// The USQCD rating: nodes x the mean of their domain-wall and asqtad solver rates.
struct Rating {
  double value = 0;  // flop/s
  double dwf = 0;    // the mean for a node
  double asqtad = 0;
  std::size_t nodes = 0;     // those with both figures
  bool upper_bound = false;  // each node was measured alone
  Facts parameters;          // device = gpu if it is the GPUs'
  std::string source;        // "rating.dwf and rating.asqtad"
};

// A fact on which the nodes of a class disagree. Serial numbers and the like are left out.
struct InventoryDifference {
  struct Variant {
    std::string value;  // empty for nodes that lack the fact
    std::vector<std::string> nodes;
  };
  std::string node_class;
  std::string key;
  std::vector<Variant> variants;  // the commonest first
};

// Indices in here refer to the run that was judged.
struct Judgement {
  Verdict verdict = Verdict::incomplete;
  // The selected nodes in their order, then any others that were measured, then kClusterNode if it has findings.
  std::vector<NodeVerdict> nodes;
  std::vector<CriterionVerdict> criteria;  // one for each of Run::criteria
  std::vector<FigureVerdict> figures;      // sorted by metric, parameters, node and part
  std::vector<FleetClass> classes;
  std::vector<PeerGroup> groups;    // sorted by metric and parameters
  std::vector<Rating> ratings;      // the CPUs' first
  std::optional<Ledger> ledger;     // if the run had a stability phase
  std::vector<std::size_t> waived;  // for each of Terms::waivers, the findings that it covered
  std::vector<InventoryDifference> differences;
  std::vector<std::string> notes;  // sentences on what could not be judged, such as that there were too few nodes
};

}  // namespace shakedown
