#pragma once

#include <filesystem>
#include <string>
#include <utility>

namespace shakedown {

// Where each file of a run is.
class RunDirectory {
 public:
  explicit RunDirectory(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path plan() const { return path_ / "plan.toml"; }
  std::filesystem::path journal() const { return path_ / "journal.jsonl"; }
  std::filesystem::path leases() const { return path_ / "leases"; }
  // Asks whoever controls the run to cancel it.
  std::filesystem::path cancel_request() const { return path_ / "cancel"; }
  std::filesystem::path controller_log() const { return path_ / "controller.log"; }
  std::filesystem::path results() const { return path_ / "results.h5"; }
  // The earlier runs that this one is judged against, if any.
  std::filesystem::path baseline() const { return path_ / "baseline.h5"; }
  std::filesystem::path report() const { return path_ / "report.html"; }

  std::filesystem::path job(int number) const;
  std::filesystem::path script(int number) const { return job(number) / "job.sh"; }
  std::filesystem::path log(int number) const { return job(number) / "job.log"; }
  // Whoever makes this directory first has the job, so that it runs at most once however often it is submitted.
  std::filesystem::path claim(int number) const { return job(number) / "claim"; }
  // Numbered from 1, without gaps.
  std::filesystem::path segment(int number, int segment) const;

  bool holds_run() const;

 private:
  std::filesystem::path path_;
};

// A name under `folder` from the time and the plan's name, which is not taken.
std::filesystem::path fresh_run_path(const std::filesystem::path& folder, const std::string& plan_name);

// Throws InputError unless a run could be started here: the path is an empty directory, or is free, or
// holds only the beginnings of a run whose controller died before it had submitted anything.
void check_vacant(const RunDirectory& directory);

}  // namespace shakedown
