#pragma once

#include <string>
#include <vector>

#include "store/run.hpp"

namespace shakedown::history {

// Whether the run says that it followed the vendor preset, of any version.
bool claims_vendor_workload(const Run& run);

// Every way in which a run differs from a faithful one of `preset`, a resolved plan, as sentences. They come from its
// plan, events, inventory and samples, whose times it needs. They show accidents and shortcuts, not forgery.
std::vector<std::string> departures_from(const std::string& preset, const Run& run);

}  // namespace shakedown::history
