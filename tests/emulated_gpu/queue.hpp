#pragma once

#include <deque>
#include <functional>

namespace shakedown {

// What the handle of an emulated stream points to.
struct Queue {
  std::deque<std::function<void()>> pending;
  std::size_t done = 0;
  bool drops_kernels = false;

  void launch(std::function<void()> kernel) {
    if (!drops_kernels) pending.push_back(std::move(kernel));
  }
  std::size_t queued() const { return done + pending.size(); }
  void run_until(std::size_t count) {
    while (done < count) {
      const std::function<void()> work = std::move(pending.front());
      pending.pop_front();
      ++done;
      work();
    }
  }
};

}  // namespace shakedown
