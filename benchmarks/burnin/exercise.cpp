#include "benchmarks/burnin/exercise.hpp"

#include <chrono>
#include <ctime>

namespace shakedown::burnin {
namespace {

Seconds thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

void Meter::time(const std::function<double()>& work) {
  const Seconds used = thread_time();
  const auto start = std::chrono::steady_clock::now();
  amount += work();
  wall += std::chrono::steady_clock::now() - start;
  on_core += thread_time() - used;
}

void Meter::add(const Meter& other) {
  amount += other.amount;
  wall += other.wall;
  on_core += other.on_core;
}

}  // namespace shakedown::burnin
