#pragma once

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "harness/record.hpp"
#include "harness/run_directory.hpp"

// A job's records travel from its agent to the controller in numbered files, each of which appears whole.
namespace shakedown {

class SegmentWriter {
 public:
  // Throws InputError if the job has published before.
  SegmentWriter(RunDirectory directory, int job);

  void add(const Record& record) { waiting_ += record_to_line(record); }
  // Both do nothing if no record is waiting.
  void publish();
  void publish_if_due();

 private:
  RunDirectory directory_;
  int job_;
  int published_ = 0;
  std::string waiting_;
  std::chrono::steady_clock::time_point last_published_;
};

class SegmentReader {
 public:
  SegmentReader(RunDirectory directory, int job) : directory_(std::move(directory)), job_(job) {}

  // The records that have appeared since the last call. It never passes a missing or damaged segment, lest the end of a
  // step be seen without all its measurements, but tries that one again the next time.
  std::vector<Record> read_new();
  // Why the last call stopped at a segment that is there; empty if it did not.
  const std::string& problem() const { return problem_; }

 private:
  RunDirectory directory_;
  int job_;
  int read_ = 0;
  std::string problem_;
};

}  // namespace shakedown
