// A value is its node's level, times what the whole fleet did in that run, times the node's own course.
#include "acceptance/history/fleet_course.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "acceptance/history/course.hpp"
#include "store/statistics.hpp"

namespace shakedown::history {
namespace {

// Fewer nodes than this in a run say nothing about the fleet.
constexpr std::size_t kLeastFleet = 5;
// As a share of the least change, so that rounded or noiseless figures raise nothing.
constexpr double kNoiseFloor = 0.1;
constexpr double kLurchDeviations = 5;

// Logarithms of values, and their runs.
struct Track {
  std::vector<int> runs;
  std::vector<double> values;

  void add(int run, double value) {
    runs.push_back(run);
    values.push_back(value);
  }

  Track only(std::span<const std::size_t> indices) const {
    Track kept;
    for (const std::size_t i : indices) kept.add(runs[i], values[i]);
    return kept;
  }
};

// A rate that falls to zero is a very large change, not a missing one.
std::vector<Track> logarithms(std::span<const Line* const> lines) {
  std::vector<double> firsts;
  for (const Line* line : lines) firsts.push_back(line->front().value);
  const double floor = median(firsts) * 1e-6;
  std::vector<Track> tracks;
  if (floor <= 0) return tracks;
  for (const Line* line : lines) {
    Track& track = tracks.emplace_back();
    for (const Point& point : *line) track.add(point.run, std::log(std::max<double>(point.value, floor)));
  }
  return tracks;
}

using Visits = std::vector<std::vector<std::pair<std::size_t, double>>>;  // for each run, nodes and their values

// Run by run, the median change of the nodes already seen. A node's level is the mean of its first few values, less
// what the fleet had done by then.
std::vector<double> first_guess(const Visits& visits, std::size_t nodes) {
  constexpr int kSettled = 8;
  std::vector<double> level(nodes);
  std::vector<int> seen(nodes);
  std::vector<double> fleet;
  double latest = 0;
  for (const auto& run : visits) {
    std::vector<double> changes;
    for (const auto& [node, value] : run)
      if (seen[node] > 0) changes.push_back(value - level[node]);
    if (changes.size() >= kLeastFleet) latest = median(changes);
    fleet.push_back(latest);
    for (const auto& [node, value] : run)
      if (seen[node] < kSettled) level[node] += (value - latest - level[node]) / ++seen[node];
  }
  return fleet;
}

// The median change of the nodes from their own levels, so that it does not move when nodes come and go.
Track common_track(std::span<const Track> tracks, int runs) {
  Visits visits(runs);
  for (std::size_t node = 0; node < tracks.size(); ++node)
    for (std::size_t i = 0; i < tracks[node].runs.size(); ++i)
      visits[tracks[node].runs[i]].emplace_back(node, tracks[node].values[i]);
  const std::vector<double> guess = first_guess(visits, tracks.size());
  std::vector<double> levels;
  for (const Track& track : tracks) {
    std::vector<double> values = track.values;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= guess[track.runs[i]];
    levels.push_back(median(std::move(values)));
  }
  Track common;
  for (int run = 0; run < runs; ++run) {
    std::vector<double> changes;
    for (const auto& [node, value] : visits[run])
      if (tracks[node].runs.size() > 1) changes.push_back(value - levels[node]);
    if (changes.size() >= kLeastFleet) common.add(run, median(std::move(changes)));
  }
  return common;
}

std::vector<Move> moves_along(const Course& course, std::span<const int> runs) {
  std::vector<Move> moves;
  moves.reserve(course.shifts.size());
  for (const Shift& shift : course.shifts)
    moves.push_back({.began = runs[shift.from + 1],
                     .reached = runs[shift.to],
                     .earliest = runs[shift.earliest] + 1,
                     .latest = runs[shift.latest + 1],
                     .size = shift.size,
                     .surplus = shift.surplus});
  return moves;
}

// The share of the move that had happened by this run.
double progress(const Move& move, int run) {
  return std::clamp((run - move.began + 1.0) / (move.reached - move.began + 1), 0.0, 1.0);
}

double total(std::span<const Move> moves, int run) {
  double sum = 0;
  for (const Move& move : moves) sum += move.size * progress(move, run);
  return sum;
}

// One stray run means nothing on a line with a past. A line that is too short to fit has nothing better to go by.
std::optional<Lurch> lurch_of(const Track& track, const Noise& noise, double least) {
  const std::vector<double>& values = track.values;
  const int count = static_cast<int>(values.size());
  const bool established = count >= 2 * kLeastLevel;
  const int first = count - (established ? 2 : 1);
  if (first < 1) return std::nullopt;
  const double level = median({values.begin() + std::max(0, first - kLeastLevel), values.begin() + first});
  const double limit =
      std::max(2 * least, established || noise.evidence >= 10 ? kLurchDeviations * noise.deviation() : 0);
  const auto from = [&](double old) {
    const double size = values.back() - old;
    int runs = 0;
    while (runs < count && (values[count - 1 - runs] - old) * std::copysign(1, size) > limit) ++runs;
    return Lurch{track.runs[count - std::max(runs, 1)], size, runs};
  };
  Lurch lurch = from(level);
  // A short line may have spent most of its life at the new level.
  if (const Lurch early = from(values.front()); !established && early.runs >= lurch.runs + (lurch.runs < 2 ? 1 : 0))
    lurch = early;
  return lurch.runs >= count - first ? std::optional(lurch) : std::nullopt;
}

// Three strays among the last five values pass for a level.
bool is_wavering(const Move& move, const Track& track) {
  const auto since = track.runs.end() - std::ranges::lower_bound(track.runs, move.began);
  if (since >= 2L * kLeastLevel) return false;
  const auto onset = track.values.end() - since;
  const double level = median({onset - std::min(onset - track.values.begin(), 3L * kLeastLevel), onset});
  return std::ranges::any_of(std::span(track.values).last(kLeastLevel),
                             [&](double value) { return (value - level) / move.size < 0.5; });
}

// Small moves in one direction add up to a drift.
std::vector<Move> with_small_ones_joined(const std::vector<Move>& moves, double least) {
  std::vector<Move> joined;
  for (const Move& move : moves) {
    if (!joined.empty() && std::abs(move.size) < least && std::abs(joined.back().size) < least &&
        move.size * joined.back().size > 0) {
      joined.back().reached = move.reached;
      joined.back().size += move.size;
      joined.back().surplus += move.surplus;
    } else {
      joined.push_back(move);
    }
  }
  return joined;
}

// One line, explained as some of the fleet's moves and its own.
struct Explanation {
  Track steady;  // without strays, the fleet's noise and the moves that it followed
  Course course;
  std::vector<bool> followed;  // for each of the fleet's moves
  std::optional<Lurch> lurch;
};

class Fleet {
 public:
  Fleet(std::span<const Track> tracks, double least) : tracks_(tracks), least_(least) {
    int runs = 0;
    for (const Track& track : tracks) runs = std::max(runs, track.runs.back() + 1);
    const Track common = common_track(tracks, runs);
    const Roughness roughness = roughness_of(common.values);
    const Noise noise = noise_of(roughness, roughness, kNoiseFloor * least);
    const Track steady = common.only(without_strays(common.values, noise));
    const Course course = fit_course(steady.values, noise);
    moves_ = moves_along(course, steady.runs);
    lurch_ = lurch_of(common, noise, least);
    noise_.resize(runs);
    for (std::size_t i = 0; i < common.runs.size(); ++i)
      noise_[common.runs[i]] = common.values[i] - course.first_level - total(moves_, common.runs[i]);
  }

  FleetCourse fit() {
    std::vector<Explanation> explanations = explain_all();
    if (drop_disputed_moves(explanations)) {
      correct_noise(explanations);
      explanations = explain_all();
    }
    FleetCourse course{.lurch = lurch_};
    for (std::size_t i = 0; i < tracks_.size(); ++i)
      course.lines.push_back(
          {moves_of(explanations[i]), explanations[i].lurch, std::ssize(tracks_[i].runs) / 2 >= kLeastLevel});
    return course;
  }

 private:
  Track relative(Track track) const {
    for (std::size_t i = 0; i < track.runs.size(); ++i)
      track.values[i] -= noise_[track.runs[i]] + total(moves_, track.runs[i]);
    return track;
  }

  std::vector<Explanation> explain_all() const {
    std::vector<Roughness> roughness;
    for (const Track& track : tracks_) roughness.push_back(roughness_of(relative(track).values));
    const Roughness typical = pooled(roughness);
    std::vector<Explanation> explanations;
    for (std::size_t i = 0; i < tracks_.size(); ++i) {
      const Track track = relative(tracks_[i]);
      const Noise noise = noise_of(roughness[i], typical, kNoiseFloor * least_);
      Explanation& line = explanations.emplace_back(explain(track.only(without_strays(track.values, noise)), noise));
      line.lurch = lurch_of(track, noise, least_);
      if (const std::vector<Move> own = moves_along(line.course, line.steady.runs);
          !own.empty() && is_wavering(own.back(), track))
        line.course.shifts.back().surplus = -1;
    }
    return explanations;
  }

  Explanation assuming(Track track, const Noise& noise, std::vector<bool> followed) const {
    for (std::size_t k = 0; k < moves_.size(); ++k)
      if (!followed[k])
        for (std::size_t i = 0; i < track.runs.size(); ++i)
          track.values[i] += moves_[k].size * progress(moves_[k], track.runs[i]);
    Course course = fit_course(track.values, noise);
    return {std::move(track), std::move(course), std::move(followed)};
  }

  // A node that was left out of an upgrade has not moved the other way, and one that had it a week early has moved
  // once. So a line that differs from the fleet follows only those of the fleet's moves that make its course simpler.
  Explanation explain(const Track& track, const Noise& noise) const {
    constexpr double kTie = 4;
    Explanation best = assuming(track, noise, std::vector(moves_.size(), true));
    if (best.course.shifts.empty()) return best;
    const auto attempt = [&](std::vector<bool> followed, double allowance) {
      Explanation other = assuming(track, noise, std::move(followed));
      if (other.course.cost < best.course.cost + allowance) best = std::move(other);
    };
    if (moves_.size() > 1) attempt(std::vector(moves_.size(), false), -kTie);
    for (std::size_t k = 0; k < moves_.size(); ++k) {
      std::vector<bool> followed = best.followed;
      followed[k].flip();
      attempt(followed, followed[k] ? -kTie : kTie);
    }
    return best;
  }

  // The median also moves when many nodes do, each in its own time. That is no move of the fleet.
  bool drop_disputed_moves(std::span<const Explanation> explanations) {
    std::vector<Move> agreed;
    for (std::size_t k = 0; k < moves_.size(); ++k) {
      const auto dissent = std::ranges::count_if(explanations, [&](const Explanation& line) {
        return !line.followed[k] && line.steady.runs.front() < moves_[k].reached &&
               line.steady.runs.back() >= moves_[k].began;
      });
      if (dissent <= std::ssize(explanations) / 3) agreed.push_back(moves_[k]);
    }
    return std::exchange(moves_, agreed).size() != agreed.size();
  }

  // The median of a fleet that has split in two jumps between its halves. That of the lines' errors does not.
  void correct_noise(std::span<const Explanation> explanations) {
    std::vector<std::vector<double>> errors(noise_.size());
    for (const Explanation& line : explanations) {
      const std::vector<Move> own = moves_along(line.course, line.steady.runs);
      for (std::size_t i = 0; const int run : line.steady.runs)
        errors[run].push_back(line.steady.values[i++] - line.course.first_level - total(own, run));
    }
    for (std::size_t run = 0; run < errors.size(); ++run)
      if (errors[run].size() >= kLeastFleet) noise_[run] += median(errors[run]);
  }

  std::vector<Move> moves_of(const Explanation& line) const {
    const std::vector<int>& runs = line.steady.runs;
    std::vector<Move> moves = moves_along(line.course, runs);
    double level = line.course.first_level;
    std::vector<Move> unseen;  // what the fleet did after the line's last run
    for (int k = 0; k < std::ssize(moves_); ++k) {
      if (!line.followed[k]) continue;
      Move move = moves_[k];
      move.together = k;
      const double missed = progress(move, runs.front());
      const double seen = progress(move, runs.back());
      level += missed * move.size;
      unseen.push_back({.size = (1 - seen) * move.size, .together = k});
      move.size *= seen - missed;
      if (move.size != 0) moves.push_back(move);
    }
    std::ranges::sort(moves, {}, [](const Move& move) { return std::pair(move.began, move.together); });
    moves = with_small_ones_joined(moves, least_);
    const std::size_t count = moves.size();
    moves.insert(moves.end(), unseen.begin(), unseen.end());
    std::vector<Move> large;
    for (std::size_t i = 0; i < count; ++i) {
      moves[i].before = std::exp(level);
      moves[i].undone = is_undone(std::span(moves).subspan(i), least_);
      level += moves[i].size;
      if (std::abs(moves[i].size) >= least_) large.push_back(moves[i]);
    }
    return large;
  }

  std::span<const Track> tracks_;
  double least_;
  std::vector<Move> moves_;
  std::vector<double> noise_;  // by run: what all nodes had in common, beyond those moves
  std::optional<Lurch> lurch_;
};

}  // namespace

bool is_undone(std::span<const Move> moves, double least) {
  const Move& move = moves.front();
  double left = move.size;
  for (const Move& later : moves.subspan(1)) {
    if (later.together < 0 || move.together >= 0) left += later.size;
    if (left * std::copysign(1, move.size) < least) return true;
  }
  return false;
}

FleetCourse fit_fleet(std::span<const Line* const> lines, double least) {
  const std::vector<Track> tracks = logarithms(lines);
  return tracks.empty() ? FleetCourse{.lines = std::vector<LineCourse>(lines.size())} : Fleet(tracks, least).fit();
}

}  // namespace shakedown::history
