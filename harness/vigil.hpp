#pragma once

#include <map>
#include <string>

#include "harness/plan.hpp"
#include "harness/record.hpp"

namespace shakedown {

// Decides when a running step has hung: at its time-out, after too long a silence, or once its ranks have stalled.
class Vigil {
 public:
  // The step must outlive it.
  explicit Vigil(const Step& step) : step_(step) {}

  void pass(Seconds time) { elapsed_ += time; }
  void hear(const Record& record);

  bool started() const { return started_; }
  bool stalled() const { return !stalls_.empty(); }
  bool over() const;
  // How a step ended that was stopped for any of these reasons.
  StepEnded timed_out() const;

 private:
  bool silent() const;

  struct Reports {
    Stall first;
    int count = 0;
  };

  const Step& step_;
  Seconds elapsed_{};
  Seconds heard_{};
  bool started_ = false;
  std::map<std::string, Reports> stalls_;  // by host
};

}  // namespace shakedown
