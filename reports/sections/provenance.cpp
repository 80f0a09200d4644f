#include <fmt/format.h>

#include <set>

#include "reports/sections/sections.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// The files in which the criteria were written: a run may have been judged again by other criteria than its plan's.
std::string sources_of(const Run& run) {
  std::set<std::string> files;
  for (const Criterion& criterion : run.criteria) files.insert(criterion.place.substr(0, criterion.place.rfind(':')));
  files.erase("");
  return joined(std::vector(files.begin(), files.end()), ", ");
}

}  // namespace

void add_provenance(const Outline& outline, const Dossier& dossier) {
  const Run& run = dossier.run;
  const Element section = outline.add("Provenance",
                                      "results.h5 holds every sample. From it, and from the criteria and baseline "
                                      "named here, \u201cshakedown judge\u201d works out the same verdict anywhere. "
                                      "\u201csha256sum\u201d tells whether a copy is the file reported on.");
  const Element facts = add_facts(section.set("class", "whole"));
  if (!dossier.digest.empty()) add_fact(facts, "SHA-256 of the results").add("code", dossier.digest, "name");
  add_fact(
      facts, "Evidence",
      counted(run.measurements.size(), "measurement") + ", " + counted(run.measurements.sample_value.size(), "sample"));
  add_fact(facts, "Program", "shakedown " + clipped(run.version, 200));
  add_fact(facts, "Command").add("code", clipped(run.command, kLongestText));
  add_hosts(add_fact(facts, "Nodes"), folded_within(run.nodes, 4 * kLongestHostList));
  add_fact(facts, "Started", format_time(run.started));
  add_fact(facts, "Finished", format_time(run.finished));
  if (const std::string sources = sources_of(run); !sources.empty())
    add_fact(facts, "Criteria from", clipped(sources, kLongestText));
  if (const std::vector<std::string>& earlier = run.baseline.runs; !earlier.empty())
    add_fact(facts, "Baseline", counted(earlier.size(), "earlier run"))
        .add("small", clipped(earlier.front() + (earlier.size() > 1 ? " to " + earlier.back() : ""), kLongestText));
}

void add_signatures(const Outline& outline, const Dossier& dossier) {
  const Element section = outline.add("Signatures").set("class", "whole");
  const Element statement = section.add("p", "We have read this report, whose verdict is ");
  statement.add("b", capitals(dossier.judgement.verdict));
  statement.text(": " + headline(dossier.judgement, true));
  if (!dossier.digest.empty())
    section.add("p", "It rests on the results whose SHA-256 is ").add("code", dossier.digest);
  const Element choices = section.add("p", "", "choices");
  for (const char* choice : {"Accepted", "Accepted on the conditions below", "Not accepted"})
    choices.add("span", choice);
  section.add("p", "Conditions", "blank tall");
  const Element parties = section.add("div", "", "parties");
  for (const char* party : {"For the site", "For the vendor"}) {
    const Element block = parties.add("div");
    block.add("h3", party);
    for (const char* field : {"Name", "Position", "Date"}) block.add("p", field, "blank");
    block.add("p", "Signature", "blank tall");
  }
}

}  // namespace shakedown
