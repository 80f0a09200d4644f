#include "harness/journal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "platform/clock.hpp"
#include "platform/files.hpp"
#include "store/measurement_json.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

std::string name_of(JournalEntry::Kind kind) {
  constexpr std::array kNames{"started", "submitted", "accepted", "ended", "interrupted", "finished"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace

void Journal::add(JournalEntry entry) {
  entry.time = calendar_time();
  Facts line{{"event", name_of(entry.kind)}, {"time", format_number(entry.time)}};
  if (entry.job.number != 0)
    line.insert({{"job", std::to_string(entry.job.number)},
                 {"node", entry.job.node},
                 {"attempt", std::to_string(entry.job.attempt)},
                 {"steps", fmt::to_string(fmt::join(entry.job.steps, ","))}});
  if (!entry.retest.empty()) line["retest"] = fmt::to_string(fmt::join(entry.retest, ","));
  if (!entry.detail.empty()) line["detail"] = entry.detail;
  append_to_file(file_, facts_to_json(line) + "\n");
  entries_.push_back(std::move(entry));
}

std::vector<Event> Journal::events() const {
  std::vector<Event> events;
  events.reserve(entries_.size());
  for (const JournalEntry& entry : entries_) {
    const std::string detail =
        entry.job.number == 0 ? entry.detail : fmt::format("job {}: {}", entry.job.number, entry.detail);
    events.push_back({entry.time, entry.job.node, name_of(entry.kind), detail});
  }
  return events;
}

}  // namespace shakedown
