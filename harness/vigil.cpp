#include "harness/vigil.hpp"

#include <fmt/format.h>

#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// Ranks lose patience at different times. One that is alive must have had its say before the silent are blamed.
constexpr Seconds kWaitForMoreStalls(10);
constexpr std::size_t kMostStallsTold = 3;

}  // namespace

void Vigil::hear(const Record& record) {
  heard_ = elapsed_;
  started_ = true;
  if (const auto* stall = std::get_if<Stall>(&record))
    ++stalls_.try_emplace(stall->node, Reports{*stall}).first->second.count;
  else
    stalls_.clear();
}

bool Vigil::silent() const {
  const Seconds limit = step_.benchmark->longest_silence;
  return started_ && limit > Seconds{} && elapsed_ - heard_ >= limit;
}

bool Vigil::over() const {
  return elapsed_ >= step_.timeout || (stalled() ? elapsed_ - heard_ >= kWaitForMoreStalls : silent());
}

StepEnded Vigil::timed_out() const {
  const auto said = [](Seconds time) { return format_quantity(time.count(), "s"); };
  if (!stalled())
    return {Outcome::timeout,
            silent() ? fmt::format("the benchmark hung: no heartbeat came after the first {}", said(heard_))
                     : "the benchmark was stopped after " + said(step_.timeout)};
  StepEnded ended{Outcome::timeout};
  std::map<std::string, Words> hosts_by_awaited;
  for (const auto& [host, reports] : stalls_) {
    hosts_by_awaited[reports.first.awaited].push_back(host);
    if (reports.count >= reports.first.node_ranks) ended.waiting.push_back(host);
  }
  // If it ended before all had spoken, silence proves nothing.
  if (elapsed_ - heard_ < kWaitForMoreStalls) ended.waiting.clear();
  Words told;
  // Those that waited for one node say more than those that waited for all.
  for (const bool vague : {false, true})
    for (const auto& [awaited, hosts] : hosts_by_awaited)
      if (awaited.starts_with("all ") == vague && told.size() < kMostStallsTold)
        told.push_back(fmt::format("{} waited for {}", clipped(fold_hosts(hosts), 60), awaited));
  ended.detail = "the job stalled: " + joined(told, "; ");
  return ended;
}

}  // namespace shakedown
