#pragma once

#include <memory>
#include <vector>

#include "benchmarks/burnin/station.hpp"

namespace shakedown::burnin {

// Stations that work side by side, each on a thread of its own, while the calling thread watches.
class Crew {
 public:
  struct Member {
    std::shared_ptr<Station> station;
    Shift shift;           // of the last job
    bool retired = false;  // its GPU has failed, or it hangs
  };
  // It owns what it uses, since a thread that hangs is left behind with it.
  using Job = std::function<void(Station&, Shift&)>;

  // A station whose pulse stands still for `patience` has hung. Time for which the whole process stood does not count.
  explicit Crew(const std::vector<std::variant<Core, GpuInfo>>& devices, Seconds patience = Seconds(120));

  const std::vector<Member>& members() const { return members_; }

  // Calls `tick` at least once, and ten times a second until all have done the job.
  void run(const Job& job, const std::function<void()>& tick);
  // The same for rounds, after which those who are outvoted by others of their kind have an incident.
  void work(const std::vector<Round>& on_cores, const std::vector<Round>& on_gpus, const std::function<void()>& tick);

  void halt();
  bool halted() const { return halted_; }

 private:
  void vote(const std::string& kind, std::size_t number, const Round& round);

  std::vector<Member> members_;
  Seconds patience_;
  bool halted_ = false;
};

}  // namespace shakedown::burnin
