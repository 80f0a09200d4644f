#include "harness/segments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "platform/files.hpp"
#include "platform/input_error.hpp"

namespace shakedown {
namespace {

constexpr std::chrono::seconds kPublishEvery(10);

// Without it, a segment cut at the end of a line would look whole.
constexpr std::string_view kLastLine = "end of segment\n";

std::vector<Record> read_segment(const std::filesystem::path& file) {
  std::string text = read_file(file);
  if (!text.ends_with(fmt::format("\n{}", kLastLine))) throw std::runtime_error("it is cut short");
  text.resize(text.size() - kLastLine.size());
  return take_records(text);
}

}  // namespace

SegmentWriter::SegmentWriter(RunDirectory directory, int job) : directory_(std::move(directory)), job_(job) {
  if (std::filesystem::exists(directory_.segment(job_, 1)))
    throw InputError("job {} has been run already, and its results are never replaced; to measure again, run {}", job_,
                     directory_.plan().string());
}

void SegmentWriter::publish() {
  if (waiting_.empty()) return;
  write_whole(directory_.segment(job_, published_ + 1), waiting_ + std::string(kLastLine));
  ++published_;
  waiting_.clear();
  last_published_ = std::chrono::steady_clock::now();
}

void SegmentWriter::publish_if_due() {
  if (std::chrono::steady_clock::now() - last_published_ >= kPublishEvery) publish();
}

std::vector<Record> SegmentReader::read_new() {
  std::vector<Record> records;
  problem_.clear();
  try {
    for (; std::filesystem::exists(directory_.segment(job_, read_ + 1)); ++read_)
      std::ranges::move(read_segment(directory_.segment(job_, read_ + 1)), std::back_inserter(records));
  } catch (const std::runtime_error& error) {
    problem_ = fmt::format("segment {} cannot be read: {}", read_ + 1, error.what());
  }
  return records;
}

}  // namespace shakedown
