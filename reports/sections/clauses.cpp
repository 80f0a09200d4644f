#include <algorithm>

#include "reports/sections/sections.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostClauses = 1000;
constexpr std::size_t kRowsOnASheet = 16;
constexpr std::size_t kMostWaivers = 500;

std::string describe_scope(const Waiver& waiver) {
  std::vector<std::string> terms{waiver.nodes.empty() ? "any node" : folded_within(waiver.nodes, kLongestHostList)};
  for (const auto& [word, value] :
       {std::pair{"", &waiver.part}, {"", &waiver.metric}, {"clause ", &waiver.clause}, {"cause ", &waiver.cause}})
    if (!value->empty()) terms.push_back(word + *value);
  return joined(terms, ", ");
}

void add_waivers(Element section, const Dossier& dossier) {
  const std::vector<Waiver>& waivers = dossier.run.terms.waivers;
  if (waivers.empty()) return;
  section.add("h3", "Waivers");
  section.add("p", "A waived finding does not count against the verdict. No waiver covers a wrong answer.",
              "soft lead");
  const auto listed = first_of(waivers, kMostWaivers, section);
  const Element table = add_table(section, {{"For"}, {"Reason"}, {"Findings waived", "number"}});
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const Element row = table.add("tr");
    row.add("td", clipped(describe_scope(listed[i]), kLongestText), "name");
    row.add("td", clipped(listed[i].reason, kLongestText));
    row.add("td", grouped(dossier.judgement.waived.at(i)), "number");
  }
}

void add_clause_table(Element section, const std::vector<ClauseRow>& clauses) {
  note_fewer(section, kMostClauses, clauses.size());
  const bool labelled = !std::ranges::all_of(clauses, &std::string::empty, &ClauseRow::label);
  std::vector<Heading> headings{
      {"Subject"}, {"Required", "number"}, {"Measured", "number"}, {"Margin", "number"}, {"Result", "number tight"}};
  if (labelled) headings.insert(headings.begin(), {"Clause"});
  const Element table = add_table(section, headings);
  for (const ClauseRow* clause : gravest_clauses(clauses, kMostClauses)) {
    const Element row = table.add("tr");
    if (labelled) row.add("td", clipped(clause->label, 200), "name label");
    const Element subject = row.add("td", clipped(clause->subject, 400), labelled ? "" : "name");
    subject.add("small", clipped(clause->help, 200) +
                             (clause->help.empty() || clause->tally.empty() ? "" : " \u00b7 ") + clause->tally);
    const Element required = row.add("td", clipped(clause->required, 400), "right");
    if (clause->advisory) required.add("small", "advisory");
    row.add("td", clause->measured.empty() ? "nothing" : clipped(clause->measured, 400), "right")
        .add("small", clipped(clause->place, 200));
    row.add("td", clause->margin, "number name");
    add_status(row.add("td", "", "number"), *clause);
  }
}

}  // namespace

void add_clauses(const Outline& outline, const Dossier& dossier) {
  if (dossier.clauses.empty() && dossier.run.terms.waivers.empty()) return;
  const Element section =
      outline.add("Clauses", dossier.clauses.empty() ? "No criteria were set."
                                                     : "Where a clause covers many figures, the one shown is the "
                                                       "worst. Its margin is its distance from the limit, as a "
                                                       "share of the limit, and is negative on the wrong side.");
  if (dossier.clauses.size() + dossier.run.terms.waivers.size() <= kRowsOnASheet) section.set("class", "whole");
  if (!dossier.clauses.empty()) add_clause_table(section, dossier.clauses);
  add_waivers(section, dossier);
}

}  // namespace shakedown
