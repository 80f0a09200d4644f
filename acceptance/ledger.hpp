#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/metric.hpp"

namespace shakedown {

struct Run;

// The kind of event for a node that took no part in the stability phase, having failed or been drained before it.
inline constexpr const char* kLeftOut = "left_out";

// A stretch of the stability phase, or a moment of it.
struct Episode {
  enum class Kind : std::uint8_t { down, excused, unwatched, rebooted, interrupted, wrong };

  Kind kind = Kind::down;
  double begin = 0;   // seconds since 1970, UTC
  double end = 0;     // the same as `begin` for the last three kinds
  std::string nodes;  // a host list; empty for the whole machine
  std::string detail;
  bool excused = false;  // it lies within an excused outage
};

std::string_view to_string(Episode::Kind kind);

// The account of the stability phase, by the definitions in docs/criteria.md. Times are in seconds; a share or a mean
// of nothing is NaN.
struct Ledger {
  static constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

  double began = 0;
  double ended = 0;
  std::size_t nodes = 0;
  double duration = 0;   // what counts: neither unwatched nor excused, as a mean over the nodes
  double unwatched = 0;  // the controller was down
  double excused = 0;    // as a mean over the nodes
  double down = 0;       // likewise
  double availability = kUnknown;
  double downtime = kUnknown;  // 1 - availability
  std::size_t interrupts = 0;
  double interrupts_per_month = kUnknown;
  std::size_t reboots = 0;
  double mtbf = kUnknown;  // without an interrupt, the duration: a lower bound
  double mttr = kUnknown;  // 0 if no node went down
  std::size_t jobs_completed = 0;
  std::size_t jobs_interrupted = 0;
  std::size_t jobs_wrong = 0;
  std::size_t jobs_excused = 0;   // interrupted within an excused outage, and not among the above
  double completed = kUnknown;    // the share of the jobs
  double variation = kUnknown;    // from job to job, of the metric that varies most
  std::vector<Episode> timeline;  // in order of time
};

// Absent if the run had no stability phase.
std::optional<Ledger> work_out_ledger(const Run& run);

// A figure of the ledger, as criteria name it and people read it.
struct LedgerLine {
  Metric metric;  // "stability.availability"; its help is a heading: "Availability"
  double value = Ledger::kUnknown;
  std::string text;  // "99.2%", "8 d 2 h", "unknown"
};

std::vector<LedgerLine> ledger_lines(const Ledger& ledger);

}  // namespace shakedown
