#pragma once

#include <string>
#include <vector>

#include "acceptance/history/trend.hpp"
#include "reports/history/phrases.hpp"

// What the terminal and the page both say of a trend.
namespace shakedown::history {

// "-5.1%" for the logarithm of 0.949.
std::string signed_share(double size);

std::string verdict_word(const Trend& trend);
std::string headline_of(const Trend& trend);
// What could not be looked for; may be empty.
std::string caveat_of(const Trend& trend);
// "120 runs, 2026-01-01 to 2026-04-30"
std::string span_of(const Trend& trend);
// The nodes concerned, without the names that stand for the cluster or the scheduler.
std::vector<std::string> nodes_of(const Trend& trend);
// Its name, and as much of its parameters and class as tells it from the other curves.
std::string label_of(const Trend& trend, const Curve& curve);
// The curves that have not been taken over, and only a few of each metric.
std::vector<const Curve*> current_curves(const Trend& trend);
// The one that was measured last, or null.
const RatingCurve* current_rating(const Trend& trend);

struct ChangeWords {
  std::string status;  // "regression", "recovered", "improvement"
  std::string who;     // "whole fleet (200 nodes)", "n042"
  std::string figure;
  std::string size;    // "-5.1%"
  std::string levels;  // "50.1 GFlop/s to 47.5 GFlop/s"
  std::string when;    // "step on 2026-03-01", "drift from 2026-03-01 to 2026-04-09"
  std::string also;    // the other figures
  std::vector<std::string> inventory;
};
ChangeWords words_of(const Trend& trend, const Change& change);

// The gravest first.
std::vector<Notice> notices_of(const Trend& trend);

}  // namespace shakedown::history
