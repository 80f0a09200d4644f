#include "reports/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "acceptance/wording.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

using Count = std::pair<std::size_t, const char*>;

// "498 met, 2 missed", without those of which there are none.
std::vector<std::string> some_of(std::initializer_list<Count> counts) {
  std::vector<std::string> phrases;
  for (const auto& [count, words] : counts)
    if (count > 0) phrases.push_back(grouped(count) + " " + words);
  return phrases;
}

std::string_view not_fully_measured(std::size_t count) {
  return count == 1 ? "was not fully measured" : "were not fully measured";
}

std::string coverage(const Judgement& judgement) {
  std::size_t measured = 0;
  std::size_t judged = 0;
  std::size_t contract = 0;
  std::size_t fleet = 0;
  std::size_t baseline = 0;
  for (const FigureVerdict& figure : judgement.figures) {
    if (std::isnan(figure.value)) continue;
    ++measured;
    if (figure.judged) ++judged;
    if (figure.by_contract) ++contract;
    if (figure.by_fleet) ++fleet;
    if (figure.by_baseline) ++baseline;
  }
  if (measured == 0) return "No figure was measured.";
  if (judged == 0 && judgement.criteria.empty())
    return fmt::format("No criteria were set: {} verified and recorded, but not judged for speed.",
                       counted(measured, "figure"));
  const std::vector<std::string> judges =
      some_of({{contract, "against criteria"}, {fleet, "against like nodes"}, {baseline, "against earlier runs"}});
  return fmt::format("{} judged{}, {} only recorded.{}", counted(judged, "figure"),
                     judges.empty() ? "" : " (" + joined(judges, ", ") + ")", grouped(measured - judged),
                     judgement.criteria.empty() ? " No criteria were set." : "");
}

// Why a run did not pass although no node stands in the way.
std::string beyond_the_nodes(const Judgement& judgement) {
  const bool failed = judgement.verdict == Verdict::fail;
  for (const NodeVerdict& node : judgement.nodes)
    if (!is_host(node) && node.verdict == judgement.verdict)
      return failed ? fmt::format("No node failed, but the {} did.",
                                  node.name == kClusterNode ? "cluster as a whole" : node.name)
                    : fmt::format("Nothing failed, but the {} was not fully measured.", node.name);
  if (failed) return "No node failed, but a clause did.";
  return judgement.nodes.empty() ? "No node was selected." : "Nothing failed, but a criterion matched no figure.";
}

}  // namespace

std::string grouped(std::size_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string capitals(Verdict verdict) {
  std::string word(to_string(verdict));
  for (char& letter : word) letter = static_cast<char>(letter - 'a' + 'A');
  return word;
}

std::string iso_time(double seconds) {
  return format_time(seconds > 0 && seconds < 1e11 ? seconds : 0).substr(0, 19).replace(10, 1, "T");
}

bool counts_bytes(std::string_view name) { return name.ends_with("bytes"); }

std::string folded_within(std::span<const std::string> hosts, std::size_t room) {
  std::size_t kept = hosts.size();
  std::string list = fold_hosts(hosts);
  while (list.size() > room && kept > 1) {
    kept = std::clamp<std::size_t>(kept * room / list.size(), 1, kept - 1 - kept / 10);
    list = fold_hosts(hosts.first(kept));
  }
  return kept == hosts.size() ? list : fmt::format("{} and {} more", list, grouped(hosts.size() - kept));
}

bool is_host(const NodeVerdict& node) {
  return !node.node_class.empty() || (node.name != kClusterNode && node.name != kSchedulerNode);
}

std::vector<std::string> hosts_with(const Judgement& judgement, Verdict verdict) {
  std::vector<std::string> names;
  for (const NodeVerdict& node : judgement.nodes)
    if (node.verdict == verdict && is_host(node)) names.push_back(node.name);
  return names;
}

std::string headline(const Judgement& judgement, bool group_digits) {
  const auto number = [&](std::size_t count) { return group_digits ? grouped(count) : std::to_string(count); };
  const std::size_t passed = hosts_with(judgement, Verdict::pass).size();
  const std::size_t failed = hosts_with(judgement, Verdict::fail).size();
  const std::size_t incomplete = hosts_with(judgement, Verdict::incomplete).size();
  const std::size_t hosts = passed + failed + incomplete;
  const std::string all = number(hosts) + (hosts == 1 ? " node" : " nodes");
  if (judgement.verdict == Verdict::pass) return fmt::format("{} of {} passed.", number(passed), all);
  if (failed > 0)
    return fmt::format(
        "{} of {} failed{}.", number(failed), all,
        incomplete == 0 ? "" : fmt::format("; {} {}", number(incomplete), not_fully_measured(incomplete)));
  if (incomplete == 0) return beyond_the_nodes(judgement);
  const std::string unmeasured = fmt::format("{} of {} {}.", number(incomplete), all, not_fully_measured(incomplete));
  return (judgement.verdict == Verdict::fail ? beyond_the_nodes(judgement) + " " : "Nothing failed, but ") + unmeasured;
}

std::vector<std::string> qualifications(const Run& run, const Judgement& judgement) {
  std::vector<std::string> sentences;
  if (const std::size_t waived = std::reduce(judgement.waived.begin(), judgement.waived.end()); waived > 0)
    sentences.push_back(fmt::format("{} {} waived.", counted(waived, "finding"), waived == 1 ? "was" : "were"));
  sentences.push_back(coverage(judgement));
  sentences.insert(sentences.end(), judgement.notes.begin(), judgement.notes.end());
  std::vector<std::string> gaps;
  gaps.reserve(run.terms.tolerances.size());
  for (const Tolerance& tolerance : run.terms.tolerances)
    gaps.push_back(describe_share(tolerance.gap) + " in " + tolerance.metric);
  if (!gaps.empty()) sentences.push_back(fmt::format("Like nodes may differ by {}.", joined(gaps, ", ")));
  return sentences;
}

std::string describe_rating(const Rating& rating) {
  const std::string text = format_quantity(rating.value, "flop/s");
  const std::size_t space = text.find(' ');
  const std::optional<double> number = parse_number(text.substr(0, space));
  return number && *number < 100 ? fmt::format("{:#.3g}{}", *number, text.substr(space)) : text;
}

std::string describe_basis(const Rating& rating) {
  return describe(counted(rating.nodes, "node"), rating.parameters) +
         (rating.upper_bound && rating.nodes > 1 ? ", each measured alone: an upper bound" : "");
}

std::string ClauseRow::status() const {
  if (decides()) return capitals(verdict);
  return waived ? "waived" : "advisory";
}

std::vector<ClauseRow> clause_rows(const Run& run, const Judgement& judgement) {
  std::vector<ClauseRow> rows;
  for (std::size_t i = 0; i < run.criteria.size(); ++i) {
    const CriterionVerdict& tally = judgement.criteria[i];
    const Metric* metric = find_metric(run.metrics, run.criteria[i].metric);
    // A total, a rating or a line of the ledger is one figure, and its verdict says all.
    const CriterionKind kind = run.criteria[i].kind;
    const bool many = kind == CriterionKind::each || kind == CriterionKind::variation || kind == CriterionKind::fact;
    const std::vector<std::string> counts = some_of({{many ? tally.met : 0, "met"},
                                                     {many ? tally.missed : 0, "missed"},
                                                     {tally.broken, "went wrong"},
                                                     {tally.unmeasured, "unmeasured"},
                                                     {tally.waived, "waived"}});
    rows.push_back(
        {.verdict = tally.verdict,
         .advisory = run.criteria[i].advisory,
         .waived = tally.verdict == Verdict::pass && tally.waived > 0,
         .label = run.criteria[i].clause,
         .subject = tally.subject,
         .help = metric ? metric->help : "",
         .required = tally.required,
         .tally = joined(counts, ", "),
         .measured = tally.measured,
         .place = tally.place,
         .margin = std::isfinite(tally.margin) ? (tally.margin < 0 ? "-" : "+") + describe_share(tally.margin) : ""});
  }
  return rows;
}

std::vector<const ClauseRow*> gravest_clauses(std::span<const ClauseRow> clauses, std::size_t most) {
  std::vector<const ClauseRow*> rows;
  for (const ClauseRow& row : clauses) rows.push_back(&row);
  std::ranges::sort(rows, {}, [](const ClauseRow* row) {
    return std::tuple(!row->stands_against(), row->decides(), row->verdict != Verdict::fail, row);
  });
  rows.resize(std::min(rows.size(), most));
  std::ranges::sort(rows);
  return rows;
}

std::string clauses_headline(std::span<const ClauseRow> clauses) {
  const auto count = [&](Verdict verdict) {
    return static_cast<std::size_t>(
        std::ranges::count_if(clauses, [&](const ClauseRow& row) { return !row.advisory && row.verdict == verdict; }));
  };
  const std::size_t met = count(Verdict::pass);
  const std::size_t failed = count(Verdict::fail);
  const std::size_t open = count(Verdict::incomplete);
  if (met + failed + open == 0) return "";
  const std::string all = counted(met + failed + open, "required clause");
  const std::string rest = open == 0 ? "" : fmt::format("; {} {}", open, not_fully_measured(open));
  return failed > 0 ? fmt::format("{} of {} failed{}.", failed, all, rest)
                    : fmt::format("{} of {} met{}.", met, all, rest);
}

}  // namespace shakedown
