#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/measurement.hpp"

namespace shakedown {

enum class Better { higher, lower, neither };

std::string_view to_string(Better better);
Better parse_better(std::string_view name);  // InputError if it is none of the above

// How a metric's figures are to be read.
enum class MetricKind {
  figure,  // the samples are repeats of one measurement of one node
  link,    // of the way from a node to its one peer: a bad one may be the fault of either, or of neither
  series,  // the samples are a course over time
  shared,  // of a whole job, or of a part that all its nodes share. Each node has a copy, and none is to blame for it
};

std::string_view to_string(MetricKind kind);
MetricKind parse_metric_kind(std::string_view name);  // InputError if it is none of the above

// What a figure means. Runs carry these, so that judging and reporting never know a benchmark.
struct Metric {
  std::string name;  // "cg.dwf.rate"
  std::string unit;  // the base unit: "flop/s", "B/s", "s", "B", "1/s", or "" for a pure number
  Better better = Better::neither;
  std::string subsystem;  // "cpu", "memory", "network", "filesystem"
  double least_gap = 0;   // the smallest relative difference between like nodes that matters
  std::string help;
  // A figure with these parameters only stands in for the real thing, as shared memory does for the interconnect. It
  // can miss any criterion, but meets only one that names them.
  Facts stand_in;
  MetricKind kind = MetricKind::figure;

  bool operator==(const Metric&) const = default;
};

// Null if there is none of that name.
const Metric* find_metric(std::span<const Metric> metrics, std::string_view name);

// Appends those of `more` whose names are not there yet.
void add_new(std::vector<Metric>& metrics, std::span<const Metric> more);

}  // namespace shakedown
