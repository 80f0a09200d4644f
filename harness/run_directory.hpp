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
  std::filesystem::path lease() const { return path_ / "lease"; }
  std::filesystem::path results() const { return path_ / "results.h5"; }
  std::filesystem::path report() const { return path_ / "report.html"; }

  std::filesystem::path job(int number) const;
  std::filesystem::path script(int number) const { return job(number) / "job.sh"; }
  std::filesystem::path log(int number) const { return job(number) / "job.log"; }
  // Numbered from 1, without gaps.
  std::filesystem::path segment(int number, int segment) const;

  bool holds_run() const;

 private:
  std::filesystem::path path_;
};

// A name under runs/ from the time and the plan's name, which is not taken.
std::filesystem::path fresh_run_path(const std::string& plan_name);

// Throws InputError unless a run could be started here: the path is an empty directory, or is free.
void check_vacant(const RunDirectory& directory);

// The sole right to control a new run, taken with mkdir because file locks cannot be trusted on shared filesystems.
class Lease {
 public:
  // Makes the directory if need be. Throws InputError if it cannot, or if somebody else got there first.
  explicit Lease(const RunDirectory& directory);
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

 private:
  std::filesystem::path path_;
};

}  // namespace shakedown
