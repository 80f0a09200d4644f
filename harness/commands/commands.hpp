#pragma once

#include <optional>
#include <string>

#include "benchmarks/benchmark.hpp"
#include "platform/communicator.hpp"
#include "store/run.hpp"

// What each command does once its flags are parsed. Each returns the exit status, and throws InputError for bad input.
namespace shakedown {

struct RunOptions {
  std::string plan = "quick";
  std::optional<std::string> out;
  std::optional<std::string> criteria;
  std::optional<std::string> site;
  std::optional<std::string> scheduler;
  std::optional<std::string> nodes;
  std::optional<std::string> duration;
  std::vector<std::string> baseline;
  bool dry_run = false;
  bool detach = false;
  std::string command;  // as typed, for the record
};
int run_command(const RunOptions& options);

struct ResumeOptions {
  std::string run;
  std::optional<std::string> nodes;
  std::optional<std::string> repaired;
  std::optional<std::string> note;
  bool detach = false;
};
int resume_command(const ResumeOptions& options);
int cancel_command(const std::string& run);
int status_command(const std::string& run);

int init_command(const std::string& file);

struct DrainOptions {
  std::string run;
  std::optional<std::string> most;
  bool apply = false;
};
int drain_command(const DrainOptions& options);

struct BenchOptions {
  Facts given;
  bool json = false;
  std::optional<std::string> stream;  // where an agent wants the records, in place of any output
  int launched_ranks = 1;             // how many that agent asked for
  bool tidy = false;                  // only remove what a killed execution for the same job left
};
// Sets those of the benchmark's variables that are not set. It must come before MPI starts.
void prepare_environment(const Benchmark& benchmark, const BenchOptions& options);
// Collective. InputError is thrown on every rank or on none.
int bench_command(const Benchmark& benchmark, const BenchOptions& options, const Communicator& ranks);

int list_command();
// The help for a parameter, with its choices and its default.
std::string describe_parameter(const Parameter& parameter);

// The results of a finished run, given its directory or its results.h5.
Run read_run(const std::string& run);

}  // namespace shakedown
