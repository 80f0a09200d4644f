#pragma once

#include "harness/plan.hpp"
#include "platform/process.hpp"

namespace shakedown {

// Where and how a step is started.
struct Launch {
  Words nodes;
  int node_ranks = 1;
  JobSettings settings;
  std::string owner;  // see Context::owner()

  int ranks() const { return node_ranks * static_cast<int>(nodes.size()); }
};

// `shakedown bench` for a step, with the further words `flags`, through the MPI launcher if it needs several ranks.
Command launch_command(const Step& step, Launch launch, const Words& flags);

}  // namespace shakedown
