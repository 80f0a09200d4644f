#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "acceptance/history/differences.hpp"
#include "acceptance/history/ratio.hpp"
#include "acceptance/history/scoring.hpp"
#include "store/run.hpp"

// One run, boiled down to what a comparison needs.
namespace shakedown::history {

struct SystemFigure {
  // A value for each of the system's nodes, or one for a figure of the whole. More is better: times are inverted.
  NodeValues speeds;
  bool whole = false;
  bool on_gpu = false;
  int measured = 0;                  // nodes with a value
  std::vector<std::string> missing;  // nodes that owe one
  std::size_t samples = 0;           // the fewest that any node took
  std::optional<double> gpu_watts;   // what a node's GPUs drew meanwhile
};

// Nodes that gave no value for some metrics.
struct Fault {
  Outcome outcome = Outcome::not_run;
  bool fails = false;
  std::vector<std::string> nodes;
  std::vector<std::string> metrics;
  std::string detail;  // of one of them
};

struct System {
  std::string name;
  std::string source;
  std::string plan;  // its name
  double started = 0;
  std::vector<std::string> nodes;  // sorted
  std::vector<std::string> excluded;
  Particulars per_node;
  // Parts that are alike are combined, so that nodes with two NUMA domains meet nodes with eight.
  std::map<FigureKey, SystemFigure> figures;
  std::vector<Fault> faults;
  std::map<std::string, Facts> identities;  // by node: the facts that tell one machine from another
  Facts configuration;                      // hardware, software and method, with the values of all nodes together
  std::vector<std::string> departures;
};

// `metrics` are the definitions that count, to which the run's are added: a file cannot redefine a metric in its
// favour.
System summarise(const Run& run, const SystemTerms& terms, std::vector<Metric>& metrics);

// Whether the two are the same machines at different times.
bool are_same_machines(const System& first, const System& second);

bool is_rate(const Metric& metric);

}  // namespace shakedown::history
