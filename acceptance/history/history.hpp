#pragma once

#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "acceptance/history/differences.hpp"
#include "acceptance/history/fleet_course.hpp"
#include "acceptance/history/inventory_log.hpp"
#include "acceptance/judgement.hpp"
#include "store/results_file.hpp"

// Many runs, boiled down to eight bytes for each value.
namespace shakedown::history {

using NodeId = std::uint32_t;  // an index into History::nodes

struct RunStamp {
  double time = 0;
  std::string plan;    // its name
  std::string source;  // where it was read
  bool imported = false;
};

// A node's attempts at one metric that ended in one way, without a value.
struct Mishap {
  NodeId node = 0;
  std::string metric;
  Outcome outcome = Outcome::not_run;
  int run = 0;  // the latest
  std::string detail;
  bool fails = false;     // the node is at fault; otherwise it was only not measured
  bool standing = false;  // no later run has measured that metric on that node
};

struct NodeHistory {
  std::string name;
  NodePast past;
  std::vector<int> failed;  // the runs in which it did, in order
};

struct History {
  std::vector<RunStamp> runs;  // in the order of time
  std::vector<NodeHistory> nodes;
  std::vector<Metric> metrics;  // as the latest run defines them
  // The figures of a whole job are a line of kClusterNode.
  std::map<FigureKey, std::unordered_map<NodeId, Line>> figures;
  std::vector<Mishap> mishaps;
};

// Takes runs one at a time, in any order.
class HistoryBuilder {
 public:
  // With no patterns, it keeps the values of every metric that has a better direction, and the mishaps of all.
  explicit HistoryBuilder(std::vector<std::string> patterns = {}) : patterns_(std::move(patterns)) {}

  void add(const std::string& source, const RunOutline& outline);
  History finish() &&;

 private:
  // What is known of one of the run's metrics.
  struct Subject {
    const Metric* metric = nullptr;  // null if it is not wanted
    std::vector<double>* last_good = nullptr;
  };

  NodeId node_named(const std::string& name);
  std::vector<NodeId> nodes_named(const std::vector<std::string>& names);
  std::vector<Subject> subjects_of(const Run& run);
  void add_mishap(NodeId node, const MeasurementTable& table, const FigureVerdict& figure);

  std::vector<std::string> patterns_;
  History history_;
  InventoryLog inventory_;
  std::unordered_map<std::string, NodeId> node_ids_;
  std::map<std::string, std::pair<double, Metric>> definitions_;  // with the time of the run that gave each
  std::map<std::string, std::vector<double>> last_good_;          // times, by metric and node
  std::map<std::tuple<NodeId, std::string, Outcome>, Mishap> mishaps_;
};

}  // namespace shakedown::history
