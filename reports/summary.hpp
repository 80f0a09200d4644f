#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

// What the terminal and the page both say about verdicts.
namespace shakedown {

// "10,000"
std::string grouped(std::size_t count);

// "1 node", "2 nodes"
std::string counted(std::size_t count, std::string_view noun);

// "PASS", "FAIL" or "INCOMPLETE"
std::string capitals(Verdict verdict);

// Whether a fact of this name is shown as a size.
bool counts_bytes(std::string_view name);

// "2 of 500 nodes failed; 1 was not fully measured."
std::string headline(const Judgement& judgement);

// How many figures were judged and how many only recorded, as a sentence.
std::string coverage(const Judgement& judgement);

// The lines "Failed: n[003,017]" and "Incomplete: n042", where they apply and there is more than one node.
std::vector<std::string> nodes_at_fault(const Judgement& judgement);

struct SharedFinding {
  std::string place;  // folded nodes, then the part
  const Finding* finding;
};

// Each finding once, however many nodes have it word for word; the gravest first.
std::vector<SharedFinding> shared_findings(const Judgement& judgement);

// A line of the table of criteria. The last three are empty if nothing was measured.
struct CriterionRow {
  Verdict verdict;
  std::string subject;
  std::string required;
  std::string tally;     // "498 met, 2 missed"
  std::string measured;  // the worst figure
  std::string place;     // where that was
  std::string margin;    // "+12%"
};

std::vector<CriterionRow> criterion_rows(const Run& run, const Judgement& judgement);

}  // namespace shakedown
