#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/run.hpp"

// What all reports say about verdicts.
namespace shakedown {

// "10,000"
std::string grouped(std::size_t count);

// "1 node", "10,000 nodes"
std::string counted(std::size_t count, std::string_view noun);

// "PASS", "FAIL" or "INCOMPLETE"
std::string capitals(Verdict verdict);

// "2026-03-01T14:05:09" in UTC; the start of 1970 for a time that is not known.
std::string iso_time(double seconds);

// Whether a fact of this name is shown as a size.
bool counts_bytes(std::string_view name);

// The folded list or, if that takes more than about `room` bytes, its start: "n[001,005] and 93 more".
std::string folded_within(std::span<const std::string> hosts, std::size_t room);

// False for the entries that stand for the cluster and the scheduler.
bool is_host(const NodeVerdict& node);
std::vector<std::string> hosts_with(const Judgement& judgement, Verdict verdict);

// "2 of 500 nodes failed; 1 was not fully measured." Scripts read it from the terminal, so there no digits are grouped.
std::string headline(const Judgement& judgement, bool group_digits = false);

// Sentences that a reader of the verdict must not miss: what was waived, how many figures were judged and how many
// only recorded, and what could not be judged.
std::vector<std::string> qualifications(const Run& run, const Judgement& judgement);

// "8.40 TFlop/s": ratings are quoted to three digits.
std::string describe_rating(const Rating& rating);
// "856 nodes, each measured alone: an upper bound"
std::string describe_basis(const Rating& rating);

// A line of the table of clauses.
struct ClauseRow {
  Verdict verdict;
  bool advisory;
  bool waived;  // it is met only by a waiver
  std::string label;
  std::string subject;
  std::string help;  // of its metric
  std::string required;
  std::string tally;     // "498 met, 2 missed"
  std::string measured;  // what has the least margin; empty if nothing was measured
  std::string place;     // where that was
  std::string margin;    // "+12%"

  // Whether it keeps the run from passing.
  bool stands_against() const { return !advisory && verdict != Verdict::pass; }
  // Whether its verdict is plain: it is neither waived, nor advisory and unmet.
  bool decides() const { return !waived && (!advisory || verdict == Verdict::pass); }
  // "PASS", "FAIL", "INCOMPLETE", "waived" or "advisory".
  std::string status() const;
};

std::vector<ClauseRow> clause_rows(const Run& run, const Judgement& judgement);

// At most `most` of them, in their order. Those that were plainly met are the first to go.
std::vector<const ClauseRow*> gravest_clauses(std::span<const ClauseRow> clauses, std::size_t most);

// "2 of 9 required clauses failed; 1 was not fully measured."; empty if none is required.
std::string clauses_headline(std::span<const ClauseRow> clauses);

}  // namespace shakedown
