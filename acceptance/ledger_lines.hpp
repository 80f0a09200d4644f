#pragma once

#include <string_view>

namespace shakedown {

// Whether this is the name of a line of the stability ledger that is a share, and so is read and written in percent.
bool is_ledger_share(std::string_view metric);

}  // namespace shakedown
