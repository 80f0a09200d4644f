#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "reports/sections/sections.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/time_text.hpp"

namespace shakedown {
namespace {

// What fits a laptop's screen below the verdict.
constexpr std::size_t kMostLines = 10;
constexpr std::size_t kFewestClauseLines = 4;
constexpr std::size_t kLongestNodes = 32;
constexpr std::size_t kMostRemarks = 6;

using Causes = std::vector<const Cause*>;

// Less the finding that only says that there are more.
Causes causes_with(const Dossier& dossier, Verdict verdict, bool on_hosts) {
  Causes found;
  for (const Cause& cause : dossier.causes)
    if (cause.verdict() == verdict && cause.on_hosts == on_hosts && cause.first().cause != "more")
      found.push_back(&cause);
  return found;
}

void add_more(Element table, int columns, const std::string& words, const std::string& section) {
  const Element cell = table.add("tr").add("td", words + ": see ", "soft").set("colspan", std::to_string(columns));
  cell.add("a", section).set("href", "#" + section_id(section));
}

// These give the lines that they took.
std::size_t add_unmet_clauses(Element header, const Dossier& dossier, std::size_t most) {
  const auto unmet = static_cast<std::size_t>(std::ranges::count_if(dossier.clauses, &ClauseRow::stands_against));
  if (unmet == 0) return 0;
  const Element table = add_table(header.add("div", "", "brief"), {{"Clauses not met", "caption"},
                                                                   {"Required", "number"},
                                                                   {"Measured", "number"},
                                                                   {"Margin", "number"},
                                                                   {"", "tight"}});
  const std::size_t listed = unmet <= most ? unmet : most - 1;
  for (const ClauseRow* clause : gravest_clauses(dossier.clauses, listed)) {
    const Element row = table.add("tr");
    const Element subject = row.add("td");
    if (!clause->label.empty()) subject.add("span", clipped(clause->label, 30) + "\u2002", "name");
    subject.text(clipped(clause->subject, 80));
    if (clause->subject.size() + clause->help.size() < 60) subject.add("span", "\u2002" + clause->help, "aside");
    row.add("td", clipped(clause->required, 80), "right");
    row.add("td", clause->measured.empty() ? "nothing" : clipped(clause->measured, 60), "right");
    row.add("td", clause->margin, "number name");
    add_status(row.add("td", "", "number"), *clause);
  }
  if (listed < unmet) add_more(table, 5, counted(unmet - listed, "more clause"), "Clauses");
  return std::min(unmet, most);
}

// Causes that have the same nodes share a line.
std::vector<Causes> lines_of(const Causes& causes) {
  std::vector<Causes> lines;
  std::map<std::vector<std::string>, std::size_t> places;
  for (const Cause* cause : causes) {
    const std::size_t place = places.try_emplace(cause->nodes, lines.size()).first->second;
    if (place == lines.size()) lines.emplace_back();
    lines[place].push_back(cause);
  }
  return lines;
}

void add_line(Element table, const Causes& causes) {
  const Cause& cause = *causes.front();
  std::vector<std::string> titles;
  titles.reserve(causes.size());
  for (const Cause* one : causes) titles.push_back(title_of(*one));
  const Element row = table.add("tr");
  const std::string nodes = fold_hosts(cause.nodes);
  const Element where = row.add("td", "", "name line");
  if (nodes.size() <= kLongestNodes)
    where.text(nodes);
  else
    where.text(counted(cause.nodes.size(), "node"))
        .add("span", "\u2002" + clipped(folded_within(cause.nodes, 16), 60), "aside");
  const SharedFinding& first = cause.findings.front();
  const std::string example = first.nodes.size() < cause.nodes.size() ? "as on " + first.nodes.front() + ": " : "";
  row.add("td", clipped(joined(titles, "; "), 200), "line")
      .add("span", "\u2002" + clipped(example + first.finding->message, 200), "aside");
}

std::size_t add_causes(Element header, const std::string& caption, const Causes& causes, std::size_t most) {
  if (causes.empty()) return 0;
  const Element table = add_table(header.add("div", "", "brief reasons"), {{caption, "caption"}, {"Reason"}});
  const std::vector<Causes> lines = lines_of(causes);
  const std::size_t listed = lines.size() <= most ? lines.size() : most - 1;
  for (std::size_t i = 0; i < listed; ++i) add_line(table, lines[i]);
  if (listed == lines.size()) return listed;
  std::set<std::string> others;
  for (std::size_t i = listed; i < lines.size(); ++i)
    others.insert(lines[i][0]->nodes.begin(), lines[i][0]->nodes.end());
  add_more(table, 2, "Other reasons, on " + folded_within(std::vector(others.begin(), others.end()), 70), "Findings");
  return listed + 1;
}

void add_what_stands_against(Element header, const Dossier& dossier) {
  const Causes pull = causes_with(dossier, Verdict::fail, true);
  Causes shared = causes_with(dossier, Verdict::fail, false);
  // The clauses say these already.
  std::erase_if(shared, [](const Cause* cause) {
    return cause->first().cause.starts_with("below_") || cause->first().cause.starts_with("above_");
  });
  Causes open = causes_with(dossier, Verdict::incomplete, true);
  std::ranges::copy(causes_with(dossier, Verdict::incomplete, false), std::back_inserter(open));

  std::size_t left = kMostLines;
  const auto room = [&](std::size_t least, std::size_t for_others) {
    return std::max(least, left - std::min(left, for_others));
  };
  left -= std::min(left, add_unmet_clauses(header, dossier, room(kFewestClauseLines, pull.size() + shared.size())));
  const std::size_t failed = hosts_with(dossier.judgement, Verdict::fail).size();
  left -=
      std::min(left, add_causes(header, counted(failed, "node") + " to pull", pull, room(4, shared.empty() ? 0 : 2)));
  if (std::ranges::any_of(pull, [&](const Cause* cause) {
        return cause->nodes.size() > std::max<std::size_t>(dossier.run.nodes.size() / 2, 4);
      }))
    header.add(
        "p",
        "Most nodes fail alike. Before pulling any, look at what they share: a setting, a part or the limit itself.",
        "soft");
  left -= std::min(left, add_causes(header, "Shared parts at fault", shared, room(3, 0)));
  add_causes(header, "Not fully measured", open, room(3, 0));
}

std::string title_for(const std::vector<std::string>& nodes) {
  const std::string folded = fold_hosts(nodes);
  if (folded.empty() || folded.size() > 44) return counted(nodes.size(), "node");
  return (nodes.size() == 1 ? "Node " : "Nodes ") + folded;
}

std::vector<Labelled> key_figures(const Dossier& dossier) {
  const Judgement& judgement = dossier.judgement;
  const auto hosts = static_cast<std::size_t>(std::ranges::count_if(judgement.nodes, is_host));
  std::vector<Labelled> tiles{
      {"Nodes passed", fmt::format("{} of {}", grouped(hosts_with(judgement, Verdict::pass).size()), grouped(hosts)),
       judgement.classes.size() > 1 ? fmt::format("in {} classes", judgement.classes.size()) : ""}};
  for (const Rating& rating : judgement.ratings)
    tiles.push_back({"Rating", describe_rating(rating), describe_basis(rating)});
  if (judgement.ledger)
    for (const LedgerLine& line : ledger_lines(*judgement.ledger))
      if (line.metric.name.ends_with(".availability"))
        tiles.push_back({line.metric.help, line.text, "over " + format_span(judgement.ledger->duration)});
  const MeasurementTable& table = dossier.run.measurements;
  tiles.push_back({"Wrong answers",
                   grouped(static_cast<std::size_t>(std::ranges::count(table.outcome, Outcome::wrong_answer))),
                   "in " + counted(table.size(), "measurement")});
  return tiles;
}

}  // namespace

Element add_overview(Element body, const Dossier& dossier) {
  const Run& run = dossier.run;

  std::vector<Labelled> particulars{{"Nodes", grouped(run.nodes.size())},
                                    {"Started", format_time(run.started)},
                                    {"Duration", format_span(run.finished - run.started)}};
  if (!dossier.digest.empty())
    particulars.push_back({"Results, SHA-256", std::string(dossier.digest.substr(0, 16)) + "\u2026"});
  const Element header =
      add_masthead(body, "Test report \u00b7 " + clipped(run.name, 60), title_for(run.nodes), particulars);
  const Element words = add_banner(header, dossier.judgement.verdict, capitals(dossier.judgement.verdict),
                                   headline(dossier.judgement, true));
  const std::vector<std::string> remarks = qualifications(run, dossier.judgement);
  // The first remark is on waivers if there are any, and else on how much was judged.
  if (const std::string clauses = clauses_headline(dossier.clauses); !clauses.empty()) words.add("p", clauses);
  words.add("p", remarks.front());
  add_what_stands_against(header, dossier);
  add_tiles(header, key_figures(dossier));
  for (std::size_t i = 1; i < std::min(remarks.size(), kMostRemarks); ++i)
    header.add("p", clipped(remarks[i], kLongestText), "soft");
  if (remarks.size() > kMostRemarks)
    header.add("p", fmt::format("The JSON report has {}.", counted(remarks.size() - kMostRemarks, "more remark")),
               "soft");
  return header.add("nav").add("ol");
}

}  // namespace shakedown
