#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "store/run.hpp"

namespace shakedown {

// Some of the plan's steps, run in order by one agent on one node.
struct Job {
  int number = 0;  // from 1
  std::string node;
  int attempt = 1;
  std::vector<int> steps;

  bool operator==(const Job&) const = default;
};

struct JournalEntry {
  // A job is `submitted` before the scheduler hears of it, and `accepted` with the scheduler's id for it.
  enum class Kind { started, submitted, accepted, ended, interrupted, finished };

  Kind kind = Kind::started;
  Job job;                  // number 0 for the run as a whole
  std::vector<int> retest;  // of an ended job: the steps that call for another attempt
  std::string detail;
  double time = 0;
};

// What the controller has done, in order. Its file has a JSON object on each line and is only ever added to.
class Journal {
 public:
  explicit Journal(std::filesystem::path file) : file_(std::move(file)) {}

  // Stamps the entry with the time, and returns once it is on disk.
  void add(JournalEntry entry);
  std::span<const JournalEntry> entries() const { return entries_; }
  std::vector<Event> events() const;

 private:
  std::filesystem::path file_;
  std::vector<JournalEntry> entries_;
};

}  // namespace shakedown
