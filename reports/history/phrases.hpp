#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "acceptance/history/differences.hpp"
#include "acceptance/history/skipped.hpp"
#include "acceptance/judgement.hpp"
#include "reports/element.hpp"

// What the reports of trends and comparisons share.
namespace shakedown::history {

std::string day_of(double time);

// "a, b, c and 4 more"
std::string some_of(std::span<const std::string> names, std::size_t most = 3);

// The folded list, cut short with a count if it is long.
std::string some_hosts(std::span<const std::string> nodes);

// "memory.triad numa1"
std::string name_of(const FigureKey& key);

// Its name, with those of its parameters that tell it from the others of that name.
std::string name_among(const FigureKey& key, std::span<const FigureKey* const> others);

std::string outcome_words(Outcome outcome);

// Something beside the figures that a reader must know.
struct Notice {
  Verdict tone = Verdict::pass;  // pass if it decides nothing
  std::string word;              // "failed", "untested"
  std::string subject;
  std::string text;
};

void add_skipped(std::vector<Notice>& notices, std::span<const Skipped> skipped);

// Neither shows anything if there are none.
void write_notices(std::ostream& out, const std::vector<Notice>& notices, bool colour);
void add_notices(Element body, const std::string& title, const std::vector<Notice>& notices);

// A badge, or a plain tag for what decides nothing.
void add_status(Element parent, Verdict tone, const std::string& word);

// The terminal's counterpart of note_left_out().
void write_left_out(std::ostream& out, std::size_t shown, std::size_t count);

}  // namespace shakedown::history
