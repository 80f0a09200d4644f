#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "harness/record.hpp"
#include "harness/run_directory.hpp"

namespace shakedown {

// Holds a job's records and log on the node, and carries them to the run's directory on a thread of its own, trying
// again after any failure. No call but finish() waits for the shared filesystem, so a stalled mount stops no benchmark.
class Courier {
 public:
  Courier(const RunDirectory& directory, int job, const std::string& job_name);
  ~Courier();
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;

  // It leaves within a minute, or with the next send().
  void add(const Record& record);
  void send();
  // With whatever else comes in the next moment.
  void send_soon();
  void log(std::string_view text);

  // Sends the rest and waits for all to arrive, but only briefly after an interrupt. What has not arrived by then is
  // saved under `refuge`, on the node, and the result is false.
  bool finish(std::chrono::duration<double> patience, const std::filesystem::path& refuge);

 private:
  struct Load;
  std::shared_ptr<Load> load_;  // shared with the thread, which a hung mount may never give back
};

}  // namespace shakedown
