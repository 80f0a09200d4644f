#include "harness/segments.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "platform/files.hpp"

namespace shakedown {
namespace {

std::string seal_of(std::string_view lines, const std::string& job_name, int number) {
  return fmt::format("end of segment {} of {} {:016x}\n", number, job_name, XXH64(lines.data(), lines.size(), 0));
}

std::vector<Record> unseal(std::string text, const std::string& job_name, int number) {
  const std::string_view lines = std::string_view(text).substr(0, text.rfind("end of segment "));
  if (text.substr(lines.size()) != seal_of(lines, job_name, number))
    throw std::runtime_error("it is cut short, damaged or stale");
  text.resize(lines.size());
  return take_records(text);
}

}  // namespace

std::string sealed_segment(const std::string& lines, const std::string& job_name, int number) {
  return lines + seal_of(lines, job_name, number);
}

std::vector<Record> SegmentReader::read_new(int last) {
  std::vector<Record> records;
  problem_.clear();
  try {
    for (; read_ < last && std::filesystem::exists(directory_.segment(job_, read_ + 1)); ++read_)
      std::ranges::move(unseal(read_file(directory_.segment(job_, read_ + 1)), name_, read_ + 1),
                        std::back_inserter(records));
  } catch (const std::runtime_error& error) {
    problem_ = fmt::format("segment {} cannot be read: {}", read_ + 1, error.what());
  }
  return records;
}

}  // namespace shakedown
