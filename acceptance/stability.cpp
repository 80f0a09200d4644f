#include "acceptance/stability.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/time_text.hpp"

namespace shakedown {
namespace {

using Kind = Episode::Kind;

bool is_provided_for(const Run& run, std::initializer_list<std::string_view> lines) {
  return std::ranges::any_of(run.criteria, [&](const Criterion& criterion) {
    return !criterion.advisory && std::ranges::any_of(lines, [&](std::string_view line) {
      return criterion.metric == fmt::format("stability.{}", line);
    });
  });
}

Finding finding_of(const Episode& episode, bool tolerated, std::string cause, const std::string& what) {
  return {.verdict = tolerated ? Verdict::pass : Verdict::fail,
          .cause = std::move(cause),
          .message = fmt::format("{} at {}{}{}{}", what, format_time(episode.begin), episode.detail.empty() ? "" : ": ",
                                 episode.detail, tolerated ? "" : "; no criterion on the ledger allows for that"),
          .subsystem = "stability"};
}

bool came_back(const Run& run, const Episode& episode) {
  return std::ranges::any_of(run.events, [&](const Event& event) {
    return event.kind == kNodeUp && event.time >= episode.end && (event.node.empty() || event.node == episode.nodes);
  });
}

void take_notes(Docket& docket, const Ledger& ledger) {
  std::vector<std::string> absent;
  for (const Event& event : docket.run.events)
    if (event.kind == kLeftOut) absent.push_back(event.node);
  if (!absent.empty())
    docket.result.notes.push_back(fmt::format("{} took no part in the stability phase, and the ledger leaves {} out.",
                                              clipped(fold_hosts(absent), 200), absent.size() == 1 ? "it" : "them"));
  if (ledger.unwatched > 0)
    docket.result.notes.push_back(
        fmt::format("The controller was down for {} of the stability phase, which does not count as time served.",
                    format_span(ledger.unwatched)));
}

}  // namespace

void judge_stability(Docket& docket, const Ledger& ledger) {
  const Run& run = docket.run;
  const bool interrupts = is_provided_for(run, {"interrupts", "interrupts_per_month", "mtbf"});
  // A count of interrupts says nothing of how long they lasted.
  const bool outages = is_provided_for(run, {"availability", "downtime"});
  const bool reboots = interrupts || outages || is_provided_for(run, {"reboots"});
  const bool lost_jobs = interrupts || is_provided_for(run, {"completed"});
  // A wrong answer is its node's, by its measurement. The event matters where that was lost, or voided by a repair.
  const bool wrong_figure =
      std::ranges::count(docket.result.figures, Outcome::wrong_answer, &FigureVerdict::outcome) > 0;

  for (const Episode& episode : ledger.timeline) {
    if (episode.excused) continue;
    const std::size_t node = docket.node_named(episode.nodes);
    if (episode.kind == Kind::down) {
      docket.charge(node,
                    finding_of(episode, outages, "down",
                               fmt::format("{} down for {}, beginning",
                                           node == docket.cluster ? clipped(episode.nodes, 200) + " were" : "it was",
                                           format_span(episode.end - episode.begin))));
      if (episode.end == ledger.ended && !came_back(run, episode))
        docket.record(node, {.verdict = Verdict::incomplete,
                             .cause = "down",
                             .message = "it was still down when the stability phase ended",
                             .subsystem = "stability"});
    } else if (episode.kind == Kind::rebooted) {
      docket.charge(node, finding_of(episode, reboots, "rebooted", "it rebooted"));
    } else if (episode.kind == Kind::interrupted) {
      docket.charge(node, finding_of(episode, lost_jobs, "interrupted",
                                     fmt::format("a job on {} was interrupted", episode.nodes)));
    } else if (episode.kind == Kind::wrong && !wrong_figure) {
      Finding finding =
          finding_of(episode, true, "wrong_answer", fmt::format("a job on {} gave a wrong answer", episode.nodes));
      finding.verdict = Verdict::fail;
      docket.record(docket.cluster, std::move(finding));
    }
  }
  if (ledger.jobs_completed == 0)
    docket.record(docket.cluster, {.verdict = Verdict::incomplete,
                                   .cause = "unmeasured",
                                   .message = "no job of the stability phase completed",
                                   .subsystem = "stability"});
  take_notes(docket, ledger);
}

}  // namespace shakedown
