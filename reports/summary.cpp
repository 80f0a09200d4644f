#include "reports/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "acceptance/wording.hpp"
#include "store/host_list.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

std::string describe_tally(const CriterionVerdict& tally) {
  std::vector<std::string> counts;
  if (tally.met > 0) counts.push_back(fmt::format("{} met", tally.met));
  if (tally.missed > 0) counts.push_back(fmt::format("{} missed", tally.missed));
  if (tally.broken > 0) counts.push_back(fmt::format("{} went wrong", tally.broken));
  if (tally.unmeasured > 0) counts.push_back(fmt::format("{} unmeasured", tally.unmeasured));
  return joined(counts, ", ");
}

}  // namespace

std::string grouped(std::size_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string capitals(Verdict verdict) {
  std::string word(to_string(verdict));
  for (char& letter : word) letter = static_cast<char>(letter - 'a' + 'A');
  return word;
}

bool counts_bytes(std::string_view name) { return name.ends_with("bytes"); }

std::string headline(const Judgement& judgement) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(judgement.nodes, verdict, &NodeVerdict::verdict);
  };
  const std::string all = counted(judgement.nodes.size(), "node");
  const auto failed = count(Verdict::fail);
  const auto incomplete = count(Verdict::incomplete);
  const std::string_view unmeasured = incomplete == 1 ? "was not fully measured" : "were not fully measured";
  if (judgement.verdict == Verdict::pass) return fmt::format("{} of {} passed.", count(Verdict::pass), all);
  if (failed + incomplete == 0)
    return judgement.nodes.empty() ? "No node was selected." : "Nothing failed, but a criterion matched no figure.";
  if (failed == 0) return fmt::format("Nothing failed, but {} of {} {}.", incomplete, all, unmeasured);
  return fmt::format("{} of {} failed{}.", failed, all,
                     incomplete == 0 ? "" : fmt::format("; {} {}", incomplete, unmeasured));
}

std::string coverage(const Judgement& judgement) {
  const auto measured = static_cast<std::size_t>(
      std::ranges::count_if(judgement.figures, [](const FigureVerdict& figure) { return !std::isnan(figure.value); }));
  const auto judged = static_cast<std::size_t>(std::ranges::count(judgement.figures, true, &FigureVerdict::judged));
  if (measured == 0) return "No figure was measured.";
  if (judgement.criteria.empty())
    return fmt::format("No criteria were set: {} verified and recorded, but not judged for speed.",
                       counted(measured, "figure"));
  return fmt::format("{} judged against criteria, {} only recorded.", counted(judged, "figure"), measured - judged);
}

std::vector<std::string> nodes_at_fault(const Judgement& judgement) {
  std::vector<std::string> lines;
  for (const Verdict verdict : {Verdict::fail, Verdict::incomplete}) {
    std::vector<std::string> names;
    for (const NodeVerdict& node : judgement.nodes)
      if (node.verdict == verdict) names.push_back(node.name);
    if (!names.empty() && judgement.nodes.size() > 1)
      lines.push_back((verdict == Verdict::fail ? "Failed: " : "Incomplete: ") + fold_hosts(names));
  }
  return lines;
}

std::vector<SharedFinding> shared_findings(const Judgement& judgement) {
  std::vector<SharedFinding> shared;
  std::vector<std::vector<std::string>> nodes;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::size_t> index;
  for (const Verdict verdict : {Verdict::fail, Verdict::incomplete, Verdict::pass}) {
    for (const NodeVerdict& node : judgement.nodes) {
      for (const Finding& finding : node.findings) {
        if (finding.verdict != verdict) continue;
        const auto [entry, is_new] = index.try_emplace({finding.part, finding.message, finding.command}, shared.size());
        if (is_new) {
          shared.push_back({.finding = &finding});
          nodes.emplace_back();
        }
        nodes[entry->second].push_back(node.name);
      }
    }
  }
  for (std::size_t i = 0; i < shared.size(); ++i)
    shared[i].place = describe_place(fold_hosts(nodes[i]), shared[i].finding->part);
  return shared;
}

std::vector<CriterionRow> criterion_rows(const Run& run, const Judgement& judgement) {
  std::vector<CriterionRow> rows;
  for (std::size_t i = 0; i < run.criteria.size(); ++i) {
    const Criterion& criterion = run.criteria[i];
    const CriterionVerdict& tally = judgement.criteria[i];
    CriterionRow row{tally.verdict, describe_subject(criterion), describe_limits(criterion), describe_tally(tally)};
    if (tally.worst) {
      const FigureVerdict& worst = judgement.figures[*tally.worst];
      row.measured = describe_measured(worst.value, criterion);
      row.place = describe_place(run.measurements.node[worst.row], run.measurements.part[worst.row]);
      if (std::isfinite(tally.margin)) row.margin = (tally.margin < 0 ? "-" : "+") + describe_share(tally.margin);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace shakedown
