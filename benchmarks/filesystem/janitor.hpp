#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "benchmarks/filesystem/isolated.hpp"

namespace shakedown::storage {

// A process that waits to remove scratch directories: when it is asked to, when a signal is about to end this process,
// or when this process has died. It outlives the SIGKILL that launchers send to a whole process group a second after
// SIGTERM. Only one may exist at a time.
class Janitor {
 public:
  Janitor(const std::filesystem::path& path, const std::vector<std::string>& names);
  ~Janitor();
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;

  // The child that a signal must kill before the sweep, or 0.
  static void mind(pid_t worker);
  // Throws Fault if something is left.
  void sweep(Seconds patience) const;

 private:
  Isolated process_;
};

}  // namespace shakedown::storage
