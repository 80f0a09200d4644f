#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

// What happened to one figure on a fleet of like nodes: what they did together, and what each did alone.
namespace shakedown::history {

// One node's value in one run. Runs are numbered in the order of time.
struct Point {
  std::int32_t run = 0;
  float value = 0;
};
using Line = std::vector<Point>;

// A step or drift of one line. Sizes are natural logarithms of ratios.
struct Move {
  int began = 0;     // the first run that shows it
  int reached = 0;   // the first run at the new level: later than `began` for a drift
  int earliest = 0;  // the range of runs in which it may have begun
  int latest = 0;
  double before = 0;  // the level that it left, in the figure's unit
  double size = 0;
  bool undone = false;  // the line has since come back to within the least change of that level
  int together = -1;    // the same on all lines that made this move with the fleet; -1 for a line's own
  double surplus = 0;   // as of a Shift; negative if it is young, and the latest values do not all bear it out

  bool is_drift() const { return reached > began; }
};

// The latest values differ from the earlier ones, but are too few to establish a level.
struct Lurch {
  int began = 0;
  double size = 0;
  int runs = 0;  // in a row that show it
};

struct LineCourse {
  std::vector<Move> moves;  // in order, and none smaller than the least change
  std::optional<Lurch> lurch;
  bool long_enough = false;  // a step could have been found
};

struct FleetCourse {
  std::vector<LineCourse> lines;
  std::optional<Lurch> lurch;  // of all together
};

// Whether the moves after the first bring the line back to within `least` of where it was. A line's own loss is not
// made good by a gain that all lines had.
bool is_undone(std::span<const Move> moves, double least);

// Each line is in the order of its runs, and has at least one point. `least` is the smallest size that matters. A
// figure that is mostly zero or negative has no ratios, and so no moves.
FleetCourse fit_fleet(std::span<const Line* const> lines, double least);

}  // namespace shakedown::history
