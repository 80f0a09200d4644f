#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "harness/plan.hpp"

namespace shakedown {

// A batch system and its nodes, for the real controller to drive through the `custom` adapter. Its commands only add to
// and read two files. A thread plays the jobs, writing the segments that their agents would.
class Simulator {
 public:
  enum class Fault {
    none,
    slow,           // every figure is a tenth of the others'
    crashes,        // its first benchmark does
    breaks_groups,  // every step that it shares ends in an error
    stuck,          // its jobs never start
    silent,         // its jobs end without a word
    late,           // its files appear after its job has left the queue, torn at first
    waits,          // its jobs stay in the queue until the fault is lifted
  };

  explicit Simulator(std::filesystem::path folder);
  ~Simulator();
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;

  // The [scheduler] table of a plan. Before its real work, each command runs FOLDER/before-submit or before-poll, if
  // there is one, in its own shell.
  std::string table(const std::string& poll_every = "0.02s", const std::string& settle = "1s") const;
  void set(const std::string& node, Fault fault);
  // The name of each job that was submitted, as often as it was.
  Words submitted() const;

 private:
  struct Task;
  void play();
  // False once it has left the queue and written all.
  bool advance(Task& task);
  void write_records(const Task& task);
  bool has(const Words& nodes, Fault fault);
  void announce(const std::string& name, const std::string& state) const;

  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, Fault> faults_;
  std::map<std::string, Plan> plans_;  // by run directory
  std::atomic<bool> over_ = false;
  std::thread player_;
};

}  // namespace shakedown
