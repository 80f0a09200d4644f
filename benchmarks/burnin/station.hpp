#pragma once

#include <atomic>
#include <map>
#include <span>
#include <variant>

#include "benchmarks/burnin/exercise.hpp"
#include "benchmarks/burnin/timetable.hpp"
#include "benchmarks/context.hpp"

namespace shakedown::burnin {

// Something that went wrong on a station.
struct Incident {
  std::string part;  // the station's own, or the NUMA domain that held its data
  Verification verification;
  std::optional<std::uint64_t> seed;
};

// Says what was wrong, when, in which bits, and with which seed.
Incident wrong_answer(std::string part, const Mismatch& mismatch, double time);

// What a station did in one job.
struct Shift {
  struct Answer {
    Digest digest;
    double time = 0;
  };

  std::map<Phase, Meter> meters;
  std::vector<std::optional<Answer>> answers;  // for each round, unless the station found it wrong by itself
  std::vector<Incident> incidents;
  double checks = 0;  // steps whose results were right
  Seconds elapsed{};
};

// A core or a GPU with its exercises. One thread at a time works it; any may call halt() and pulse().
class Station {
 public:
  explicit Station(std::variant<Core, GpuInfo> device) : device_(std::move(device)) {}

  const GpuInfo* gpu_info() const { return std::get_if<GpuInfo>(&device_); }
  std::string part() const;
  // Stations of one kind give the same bits.
  std::string kind() const { return gpu_info() ? gpu_info()->name : ""; }

  // For a new thread, before all else: takes it to the core. A GPU's thread runs anywhere, and mostly sleeps.
  void enter(const Topology& topology) const;
  // Opened when first asked for. Null on a core.
  Gpu* gpu();
  void equip(Phase phase, std::unique_ptr<Exercise> exercise) { exercises_[phase] = std::move(exercise); }

  // These leave out the rounds for which it has no exercise, and go on after a mismatch.
  void work(std::span<const Round> rounds, Shift& shift);
  // Audits all that it holds, and frees it.
  void finish(Shift& shift);

  // Work ends after the step in hand, now and from now on.
  void halt() { halted_ = true; }
  void beat() { ++pulse_; }
  // It changes for as long as the work gets on.
  std::uint64_t pulse() const { return pulse_; }

 private:
  bool passes(const std::function<void()>& work, Shift& shift);

  std::variant<Core, GpuInfo> device_;
  std::unique_ptr<Gpu> gpu_;
  std::map<Phase, std::unique_ptr<Exercise>> exercises_;
  std::atomic<bool> halted_ = false;
  std::atomic<std::uint64_t> pulse_ = 0;
};

}  // namespace shakedown::burnin
