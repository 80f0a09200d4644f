#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "benchmarks/context.hpp"

namespace shakedown {

// A thread that makes no MPI call, and reports a stall when this rank has not moved on in time.
class StallWatch {
 public:
  StallWatch(const Context& context, Seconds first_limit);

  // The time allowed starts afresh.
  void allow(Seconds limit);
  // For whom this rank is waiting from now on.
  void await(std::string awaited);

 private:
  void watch(const std::stop_token& stop);

  const Context& context_;
  std::mutex mutex_;
  std::string awaited_ = "all ranks at the start";
  std::chrono::time_point<std::chrono::steady_clock, Seconds> deadline_;
  std::jthread thread_;
};

}  // namespace shakedown
