#pragma once

#include <climits>
#include <string>
#include <utility>
#include <vector>

#include "harness/record.hpp"
#include "harness/run_directory.hpp"

// A job's records travel from its agent to the controller in numbered files. Each ends in a checksum of its lines, its
// number and the job's name, so one that is cut short, has holes or is left over from elsewhere is never believed.
namespace shakedown {

// The content of a segment that holds these lines.
std::string sealed_segment(const std::string& lines, const std::string& job_name, int number);

class SegmentReader {
 public:
  SegmentReader(RunDirectory directory, int job, std::string job_name)
      : directory_(std::move(directory)), job_(job), name_(std::move(job_name)) {}

  // The records that have appeared since the last call, up to segment `last`. It never passes a missing or damaged
  // segment, lest the end of a step be seen without all its measurements, but tries that one again the next time.
  std::vector<Record> read_new(int last = INT_MAX);
  // How many segments have been read.
  int count() const { return read_; }
  // Why the last call stopped at a segment that is there; empty if it did not.
  const std::string& problem() const { return problem_; }

 private:
  RunDirectory directory_;
  int job_;
  std::string name_;
  int read_ = 0;
  std::string problem_;
};

}  // namespace shakedown
