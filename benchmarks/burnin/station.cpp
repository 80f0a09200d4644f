#include "benchmarks/burnin/station.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/gpu/team.hpp"
#include "platform/clock.hpp"
#include "platform/memory.hpp"
#include "platform/threads.hpp"
#include "store/quantity.hpp"

namespace shakedown::burnin {

Incident wrong_answer(std::string part, const Mismatch& mismatch, double time) {
  const std::string bits = mismatch.bits == 0 ? "" : fmt::format("bits {:#018x}, ", mismatch.bits);
  return {std::move(part),
          Verification::wrong_answer(
              fmt::format("{} ({}at {}, seed {})", mismatch.what(), bits, format_time(time), mismatch.seed)),
          mismatch.seed};
}

std::string Station::part() const {
  return std::visit([](const auto& device) { return part_of(device); }, device_);
}

void Station::enter(const Topology& topology) const {
  const Core core = gpu_info() ? topology.cores().front() : std::get<Core>(device_);
  pin_threads(topology, {&core, 1});
  if (gpu_info()) topology.unpin_this_thread();
}

Gpu* Station::gpu() {
  if (gpu_info() && !gpu_) {
    gpu_ = std::make_unique<Gpu>(*gpu_info());
    gpu_->sleep_while_waiting();
  }
  return gpu_.get();
}

bool Station::passes(const std::function<void()>& work, Shift& shift) try {
  beat();
  work();
  return true;
} catch (const Mismatch& mismatch) {
  Incident incident = wrong_answer(part(), mismatch, calendar_time());
  if (mismatch.address && !gpu_info()) {
    incident.part = NumaDomain{.index = domain_of(mismatch.address).value_or(std::get<Core>(device_).domain)}.name();
    incident.verification.detail += ", as read by " + part();
  }
  // A part that is always wrong would fill the memory.
  if (std::ranges::none_of(shift.incidents, [&](const Incident& old) { return old.seed && old.part == incident.part; }))
    shift.incidents.push_back(incident);
  return false;
}

void Station::work(std::span<const Round> rounds, Shift& shift) {
  const Moment start = now();
  for (const Round& round : rounds) {
    std::optional<Shift::Answer>& answer = shift.answers.emplace_back();
    if (halted_ || !exercises_.contains(round.phase)) continue;
    Exercise& exercise = *exercises_.at(round.phase);
    passes([&] { exercise.audit(); }, shift);
    bool right = passes([&] { exercise.load(round.seed); }, shift);
    const double began = calendar_time();
    while (right) {
      right = passes([&] { exercise.step(shift.meters[round.phase]); }, shift);
      if (right) ++shift.checks;
      if (halted_ || now() >= round.end) break;
    }
    if (const auto digest = exercise.answer(); digest && right) answer = {*digest, began};
  }
  shift.elapsed = now() - start;
}

void Station::finish(Shift& shift) {
  for (const auto& entry : exercises_)
    if (!halted_) passes([&] { entry.second->last_audit(); }, shift);
  exercises_.clear();
}

}  // namespace shakedown::burnin
