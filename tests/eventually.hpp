#pragma once

#include <sys/types.h>

#include <chrono>
#include <fstream>
#include <string>
#include <thread>

namespace shakedown {

// Whether a condition comes true within a time that only a fault would use up.
template <class Condition>
bool eventually(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

// A dead process that nobody has reaped yet counts as gone.
inline bool process_is_gone(pid_t id) {
  std::string status;
  std::getline(std::ifstream("/proc/" + std::to_string(id) + "/stat"), status);
  return status.empty() || status.find(") Z ") != std::string::npos;
}

}  // namespace shakedown
