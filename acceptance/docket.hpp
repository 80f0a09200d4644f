#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "acceptance/attempts.hpp"
#include "acceptance/judgement.hpp"
#include "acceptance/matching.hpp"
#include "store/run.hpp"

namespace shakedown {

// What a waiver looks at in a finding.
struct Charge {
  std::string metric;
  std::string part;
  std::string clause;
  std::string cause;
};

// Null if none covers it.
const Waiver* waiver_for(const Terms& terms, const std::string& node, const Charge& charge);

// A judgement in the making, which the judges of contract, fleet and baseline share. Nodes are indices into
// result.nodes, and figures into result.figures.
class Docket {
 public:
  struct Standing {
    bool has_figure = false;
    bool speed_judged = false;
    // Findings, by their verdict.
    std::array<std::size_t, 3> kept{};
    std::array<std::size_t, 3> dropped{};
  };
  struct Marks {
    bool copy = false;       // of a shared figure that another node has too
    bool settled = false;    // it has been blamed or excused, and needs no second finding
    bool disagrees = false;  // its attempts have been reported as intermittent
  };
  // The figures of one metric with one set of parameters.
  using Stretch = std::ranges::iota_view<std::size_t, std::size_t>;

  explicit Docket(const Run& judged);

  std::uint32_t row(std::size_t figure) const { return result.figures[figure].row; }
  std::size_t node_of(std::size_t figure) const { return node_by_code_[table.node.codes()[row(figure)]]; }
  // The cluster for a name that is none of the run's.
  std::size_t node_named(const std::string& name) const;
  const Metric* metric(std::size_t figure) const { return matcher.metric(row(figure)); }
  bool is_a(MetricKind kind, std::size_t figure) const {
    return metric(figure) != nullptr && metric(figure)->kind == kind;
  }
  // The figure's node, or the cluster if it is shared.
  std::size_t answerable(std::size_t figure) const {
    return is_a(MetricKind::shared, figure) ? cluster : node_of(figure);
  }
  Attempts attempts(std::size_t figure) const { return combine_attempts(table, rows[figure]); }
  Charge charge_of(std::size_t figure, std::string cause, std::string clause = "") const;

  // Adds the finding that `word` makes, or only counts it if the node has very many already. One that would fail passes
  // if a waiver covers it, which is returned.
  const Waiver* charge(std::size_t node, Verdict verdict, const Charge& charge, const std::function<Finding()>& word);
  const Waiver* charge(std::size_t node, Finding finding);
  // A finding that no waiver can cover.
  void record(std::size_t node, Finding finding);

  // Remarks on it if some attempts at the figure keep these limits and others do not.
  void note_disagreement(std::size_t figure, const Criterion& limits);

  const Run& run;
  const MeasurementTable& table;
  const Matcher matcher;
  const FigureRows rows;
  Judgement result;
  std::size_t selected = 0;  // the first so many nodes
  std::size_t cluster = 0;
  std::vector<Standing> standings;  // by node
  std::vector<Marks> marks;         // by figure
  std::vector<Stretch> stretches;

 private:
  std::size_t add_node(std::string_view name);
  bool has_room(std::size_t node, Verdict verdict, const std::string& metric);
  void mark_copies(Stretch stretch);

  std::unordered_map<std::string_view, std::size_t> node_by_name_;
  std::vector<std::size_t> node_by_code_;
};

}  // namespace shakedown
