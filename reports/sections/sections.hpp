#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/judgement.hpp"
#include "acceptance/matching.hpp"
#include "reports/causes.hpp"
#include "reports/figure_rows.hpp"
#include "reports/page.hpp"
#include "reports/summary.hpp"
#include "store/run.hpp"

// The parts of a run's page. Each bounds its own size, so that the page can be mailed whatever the run, and adds
// nothing if it has nothing to show.
namespace shakedown {

inline constexpr std::size_t kLongestText = 1500;
inline constexpr std::size_t kLongestHostList = 600;

// What the sections are made from.
struct Dossier {
  const Run& run;
  const Judgement& judgement;
  std::string_view digest;
  Matcher matcher{run};
  std::vector<FigureRow> figures = figure_rows(run, judgement);
  std::vector<ClauseRow> clauses = clause_rows(run, judgement);
  std::vector<Cause> causes = causes_of(judgement);
};

// Where they go.
struct Outline {
  Element body;
  Element contents;

  // As add_section, with an entry in the contents.
  Element add(const std::string& title, std::string_view note = "") const;
};

// The first screen, which stands by itself. Gives the list of contents that ends it.
Element add_overview(Element body, const Dossier& dossier);

void add_clauses(const Outline& outline, const Dossier& dossier);
void add_findings(const Outline& outline, const Dossier& dossier);
void add_node_map(const Outline& outline, const Dossier& dossier);
void add_spreads(const Outline& outline, const Dossier& dossier);
void add_curves(const Outline& outline, const Dossier& dossier);
void add_pairs(const Outline& outline, const Dossier& dossier);
void add_series(const Outline& outline, const Dossier& dossier);
void add_stability(const Outline& outline, const Dossier& dossier);
void add_inventory(const Outline& outline, const Dossier& dossier);
void add_provenance(const Outline& outline, const Dossier& dossier);
void add_signatures(const Outline& outline, const Dossier& dossier);
void add_appendix(const Outline& outline, const Dossier& dossier);

// A badge for a verdict, or a tag for what decides nothing.
void add_status(Element cell, const ClauseRow& clause);
void add_status(Element cell, const Cause& cause);

// Its headline as a heading: "Memory: missing DIMM on numa1".
std::string title_of(const Cause& cause);

// The limits on every single figure that hold for this one: the tightest on each side.
struct ContractLimits {
  std::optional<double> min;
  std::optional<double> max;

  bool operator==(const ContractLimits&) const = default;
};

ContractLimits contract_limits(const Dossier& dossier, const FigureVerdict& figure);

// A host list, which wraps at its commas and never within a number.
void add_hosts(Element parent, std::string_view list);

// Says that only `shown` of `count` are here, if so, those that matter most being among them.
void note_fewer(Element section, std::size_t shown, std::size_t count);

// "Higher is better", for an axis; empty if neither is.
std::string describe_direction(Better better);

// A captioned figure for a row, with its parameters and its metric's help.
Element add_figure(Element gallery, const FigureRow& row);

}  // namespace shakedown
