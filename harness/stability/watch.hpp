#pragma once

#include "harness/evidence.hpp"
#include "harness/fleet.hpp"

namespace shakedown {

// The controller's part in the stability phase: it keeps the time, journals which nodes could take a job, and keeps
// them busy. Time without a controller does not count, and the phase lasts so much longer.
class StabilityWatch {
 public:
  // What it is given must outlive it.
  StabilityWatch(const RunFiles& files, Fleet& fleet);

  bool pending() const;
  // Between any two things that may take long. If the controller has stood still since the last call, it was not
  // watching.
  void tick();
  // For every turn of the controller. `outage` is why the scheduler has long been unusable, if it has.
  void observe(const std::string& outage);
  // For when the earlier phases have nothing to submit. It begins and ends the phase while no job is live.
  std::vector<Job> next_jobs(bool any_live, bool any_ended);

 private:
  const RunFiles& files_;
  Fleet& fleet_;
  bool nobody_fit_ = false;
  double ticked_ = 0;
  double observed_ = 0;
  double decided_ = 0;
};

}  // namespace shakedown
