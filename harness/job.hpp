#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/benchmark.hpp"
#include "harness/site.hpp"

namespace shakedown {

// Numbers of the plan's steps, from 1.
using Steps = std::vector<int>;

// Some of the plan's steps, run in order by one agent on one or more nodes.
struct Job {
  int number = 0;  // from 1
  Words nodes;
  int attempt = 1;
  Steps steps;
  Scope scope = Scope::each_node;  // the phase that it belongs to
  int follows = 0;                 // the job that it retests
  std::string partner;             // a proven node that only makes up the group: nothing here counts for or against it
  bool suspect = false;            // the other node was in a group that broke, and answers for it if this one does too
  int tidies = 0;                  // it measures nothing, but removes what these steps of that job left behind
  bool stability = false;          // it is one of the stability phase's mix

  // All but the partner.
  Words tested() const {
    Words rest = nodes;
    std::erase(rest, partner);
    return rest;
  }
  bool operator==(const Job&) const = default;
};

// What came of a job: all that later decisions need, so that they never depend on reading its files again.
struct Conclusion {
  std::string detail;
  int segments = 0;
  std::string hostname;                // of a job's one node, which the scheduler may know by another name
  Outcome outcome = Outcome::not_run;  // of the step that was cut short,
  Words blamed;                        // on these nodes
  Words lost;                          // nodes that can take no job
  Words failed;                        // by this job and the earlier attempts
  Steps settled;                       // those that gave figures, or a fault that is some node's
  Steps broken;                        // those that went wrong on several nodes, by the fault of nobody knows which
  Steps redo;                          // those that are to have another job
  Steps retest;
  Steps untidy;            // those that may have left files behind
  std::string boot;        // of a stability job's one node
  bool wrong = false;      // a stability job gave a wrong answer
  bool void_job = false;   // a stability job that we cut short, or that a node which was down kept from starting
  bool never_ran = false;  // a stability job whose benchmark was never started
  int seconds = 0;         // that a stability job's benchmark ran
};

struct JobRecord {
  Job job;
  double submitted = 0;
  double ended = 0;
  std::string id;  // the scheduler's; empty if its answer was never heard
  std::optional<Conclusion> conclusion;
  bool reopened = false;  // what it left unmeasured is wanted again
  Words repaired;         // nodes of it that have since been repaired, which makes it void
};

}  // namespace shakedown
