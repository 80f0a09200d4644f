#include "reports/causes.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>

#include "reports/summary.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostRemarks = 2;
constexpr std::size_t kMostExamples = 10;

// In falling order of what a reader needs to know.
int weight(const Finding& finding) {
  if (finding.verdict == Verdict::fail) return finding.cause == to_string(Outcome::wrong_answer) ? 0 : 1;
  if (finding.verdict == Verdict::incomplete) return 2;
  if (!finding.waiver.empty()) return 3;
  return finding.advisory ? 4 : 5;
}

void add_once(std::vector<std::string>& nodes, const std::string& node) {
  if (nodes.empty() || nodes.back() != node) nodes.push_back(node);
}

}  // namespace

std::string Cause::status() const {
  if (verdict() != Verdict::pass) return capitals(verdict());
  if (!first().waiver.empty()) return "waived";
  return first().advisory ? "advisory" : "note";
}

std::size_t Cause::told(std::size_t most) const {
  if (verdict() == Verdict::pass && first().waiver.empty()) most = std::min(most, kMostRemarks);
  return findings.size() <= most ? findings.size() : std::min(most, kMostExamples);
}

std::vector<Cause> causes_of(const Judgement& judgement) {
  using Words = std::string_view;
  std::vector<Cause> causes;
  std::map<std::tuple<int, bool, Words, Words>, std::size_t> cause_index;
  std::map<std::tuple<std::size_t, Words, Words, Words>, std::size_t> finding_index;
  for (const NodeVerdict& node : judgement.nodes) {
    for (const Finding& finding : node.findings) {
      const std::size_t index =
          cause_index.try_emplace({weight(finding), is_host(node), finding.headline, finding.waiver}, causes.size())
              .first->second;
      if (index == causes.size()) causes.push_back({.on_hosts = is_host(node)});
      Cause& cause = causes[index];
      const auto [entry, is_new] =
          finding_index.try_emplace({index, finding.message, finding.part, finding.command}, cause.findings.size());
      if (is_new) cause.findings.push_back({&finding});
      add_once(cause.nodes, node.name);
      add_once(cause.findings[entry->second].nodes, node.name);
    }
  }
  std::multimap<std::pair<int, std::ptrdiff_t>, Cause*> order;
  for (Cause& cause : causes) order.emplace(std::pair(weight(cause.first()), -std::ssize(cause.nodes)), &cause);
  std::vector<Cause> sorted;
  sorted.reserve(causes.size());
  for (const auto& [rank, cause] : order) sorted.push_back(std::move(*cause));
  return sorted;
}

std::size_t findings_each(std::span<const Cause> causes, std::size_t most) {
  std::size_t each = 1;
  for (std::size_t told = causes.size(); each < most; ++each) {
    told += static_cast<std::size_t>(
        std::ranges::count_if(causes, [&](const Cause& cause) { return cause.told(most) > each; }));
    if (told > most) break;
  }
  return each;
}

}  // namespace shakedown
