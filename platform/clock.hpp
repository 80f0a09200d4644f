#pragma once

#include <chrono>

namespace shakedown {

// Seconds since 1970, UTC. For stamping events; intervals are timed with std::chrono::steady_clock.
inline double calendar_time() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace shakedown
