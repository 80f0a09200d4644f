#include <fmt/format.h>

#include <algorithm>

#include "acceptance/wording.hpp"
#include "reports/sections/sections.hpp"
#include "store/host_list.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostCauses = 1000;
// Told in full. The nodes of the others are still named under their cause.
constexpr std::size_t kMostFindings = 200;
constexpr std::size_t kFewFindings = 5;
constexpr std::size_t kMostSymptoms = 4;
constexpr std::size_t kNarrowHostList = 19;
constexpr std::size_t kRoomForHostLists = 1'000'000;

void add_finding(Element rows, const SharedFinding& shared, bool with_symptoms, bool with_command) {
  const Finding& finding = *shared.finding;
  const Element row = rows.add("tr");
  row.add("td", folded_within(shared.nodes, kNarrowHostList), "name").add("small", clipped(finding.part, 200));
  const Element what = row.add("td").set("colspan", "2");
  what.add("p", clipped(finding.message, kLongestText));
  // Nodes that share a message need not share its symptoms.
  if (with_symptoms && shared.nodes.size() == 1) {
    const std::size_t told = std::min(finding.symptoms.size(), kMostSymptoms);
    for (std::size_t i = 0; i < told; ++i) {
      const Finding& symptom = finding.symptoms[i];
      what.add("small", fmt::format("Also{}: {}", symptom.part.empty() ? "" : " on " + clipped(symptom.part, 100),
                                    clipped(symptom.message, 300)));
    }
  }
  if (with_command && !finding.command.empty())
    what.add("small", "Reproduce: ").add("code", clipped(finding.command, kLongestText));
}

void add_cause(Element table, const Cause& cause, std::size_t most, std::size_t room) {
  const Element rows = table.add("tbody", "", cause.told(most) <= kFewFindings ? "whole" : "");
  const Element head = rows.add("tr", "", "cause");
  const Element title = head.add("td", title_of(cause), "name").set("colspan", "2");
  if (cause.nodes.size() > 1) title.add("span", "\u2002" + counted(cause.nodes.size(), "node"), "aside");
  if (!cause.first().waiver.empty()) title.add("small", "Waived: " + clipped(cause.first().waiver, kLongestText));
  add_status(head.add("td", "", "number"), cause);
  const std::size_t told = cause.told(most);
  bool all_named = told == cause.findings.size();
  for (std::size_t i = 0; i < told; ++i) {
    all_named = all_named &&
                (cause.findings[i].nodes.size() == 1 || fold_hosts(cause.findings[i].nodes).size() <= kNarrowHostList);
    const bool next_says_it =
        i + 1 < told && cause.findings[i + 1].finding->command == cause.findings[i].finding->command;
    add_finding(rows, cause.findings[i], told <= kFewFindings, !next_says_it);
  }
  if (all_named) return;
  const Element row = rows.add("tr", "", "hosts");
  row.add("td", "In all", "soft");
  const Element all = row.add("td").set("colspan", "2");
  add_hosts(all, folded_within(cause.nodes, cause.verdict() == Verdict::pass ? kLongestHostList : room));
  if (told < cause.findings.size())
    all.add("small",
            fmt::format("The JSON report has {} like these.", counted(cause.findings.size() - told, "more finding")));
}

}  // namespace

void add_findings(const Outline& outline, const Dossier& dossier) {
  if (dossier.causes.empty()) return;
  const Element section = outline.add("Findings", "Grouped by their likely cause, the gravest first.");
  for (const Verdict verdict : {Verdict::fail, Verdict::incomplete}) {
    const std::vector<std::string> hosts = hosts_with(dossier.judgement, verdict);
    if (hosts.size() < 2) continue;
    const Element line = section.add("p", "", "hosts");
    line.add("b", fmt::format("{} {}: ", counted(hosts.size(), "node"),
                              verdict == Verdict::fail ? "to pull" : "not fully measured"));
    add_hosts(line, folded_within(hosts, kRoomForHostLists / 2));
  }
  const auto listed = first_of(dossier.causes, kMostCauses, section);
  const std::size_t each = findings_each(listed, kMostFindings);
  const Element table = section.add("table", "", "findings");
  const Element columns = table.add("colgroup");
  for (const char* name : {"where", "what", "result"}) columns.add_void("col").set("class", name);
  for (const Cause& cause : listed) add_cause(table, cause, each, kRoomForHostLists / listed.size());
}

}  // namespace shakedown
