#pragma once

#include <filesystem>

#include "harness/scheduler.hpp"

namespace shakedown {

// Which nodes a recurring run takes, so that all get their turn.
struct Rotation {
  Words chosen;
  Words overdue;  // not chosen, and not tested within site.untested_after
};

// Applies the site's `select` and `max-nodes` to `nodes`, least recently tested first, judging by the runs in `folder`.
Rotation rotate(const Site& site, const NodeStates& states, const Words& nodes, const std::filesystem::path& folder);

}  // namespace shakedown
