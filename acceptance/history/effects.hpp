#pragma once

#include <string_view>
#include <vector>

#include "acceptance/history/curves.hpp"

// The moves of a curve's lines, gathered into those that nodes made together.
namespace shakedown::history {

enum class Reach { node, group, fleet };
enum class Direction { worse, better, neither };
enum class State {
  standing,
  undone,
  replaced,    // the hardware is new, and keeps up with its peers
  superseded,  // the line was broken, and on the new one the node has its old place among its peers again
};

std::string_view to_string(Reach reach);
std::string_view to_string(Direction direction);
std::string_view to_string(State state);

Direction direction_of(const Metric& metric, double size);

struct Member {
  NodeId node = 0;
  Move move;
  State state = State::standing;
};

// One step or drift of one figure.
struct Effect {
  const Curve* curve = nullptr;
  Reach reach = Reach::node;
  Move move;  // typical of the members
  std::vector<Member> members;

  Direction direction() const { return direction_of(*curve->metric, move.size); }
  // Standing while any member's is; otherwise the commonest.
  State state() const;
};

// The effects on curves[index], whose course was fitted with `least`. There is a course for each curve.
std::vector<Effect> effects_of(const History& history, std::span<const Curve> curves,
                               std::span<const FleetCourse> courses, std::size_t index, double least);

}  // namespace shakedown::history
