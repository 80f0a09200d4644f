#pragma once

#include <string>
#include <vector>

namespace shakedown {

struct AgentOptions {
  std::string directory;
  int job = 0;
  std::string name;
  std::string nodes;  // a host list
  std::vector<int> steps;
  std::string tidy;  // the name of an earlier job: only remove what its steps left behind
};

// A job's one process, under any scheduler. It takes the inventory, runs the job's steps of the run's plan and
// publishes what comes of them as segments. After an interrupt it publishes what it has and starts nothing more. A job
// that has been claimed already is an InputError. Gives the exit status.
int run_agent(const AgentOptions& options);

}  // namespace shakedown
