#include "benchmarks/network/stall_watch.hpp"

#include <utility>

namespace shakedown {

using Clock = std::chrono::steady_clock;

StallWatch::StallWatch(const Context& context, Seconds first_limit)
    : context_(context),
      deadline_(Clock::now() + first_limit),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void StallWatch::allow(Seconds limit) {
  const std::scoped_lock lock(mutex_);
  deadline_ = Clock::now() + limit;
}

void StallWatch::await(std::string awaited) {
  const std::scoped_lock lock(mutex_);
  awaited_ = std::move(awaited);
}

void StallWatch::watch(const std::stop_token& stop) {
  constexpr Seconds kTick(0.5);
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  for (auto last = Clock::now(); !never.wait_for(lock, stop, kTick, [&] { return stop.stop_requested(); });) {
    const auto now = Clock::now();
    // Time in which the whole job was suspended is nobody's fault.
    if (const Seconds passed = now - std::exchange(last, now); passed > 10 * kTick) deadline_ += passed;
    if (now < deadline_) continue;
    const std::string awaited = awaited_;
    deadline_ = decltype(deadline_)::max();
    lock.unlock();
    context_.stall(awaited);
    lock.lock();
  }
}

}  // namespace shakedown
