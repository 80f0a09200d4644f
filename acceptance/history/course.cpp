// Shifts are proposed generously, window by window, and then pruned and merged by the cost of the whole course.
#include "acceptance/history/course.hpp"

#include <algorithm>
#include <cmath>

namespace shakedown::history {
namespace {

// In units of the noise's variance.
constexpr double kStepCharge = 22;
// Less, because a step can pick out one lucky jump in a drift, while neighbouring drifts hardly differ.
constexpr double kDriftCharge = 20.5;
constexpr double kWorthProposing = 16;
constexpr double kStillPlausible = 8;

constexpr int kShortestDrift = 8;
constexpr int kDriftGrid = 24;
constexpr std::size_t kMostShifts = 40;

// The values from `begin` up to, but without, `end`.
struct Window {
  int begin = 0;
  int end = 0;
};

struct Proposal {
  Shift shift;
  double profit = -HUGE_VAL;  // what it explains, less its charge
};

// Works on w[t] = (x[t] - r x[t-1]) / fresh, whose errors are independent. Running sums make each fit take constant
// time.
class Fitter {
 public:
  Fitter(std::span<const double> values, const Noise& noise)
      : values_(values),
        fresh_(noise.fresh),
        r_(noise.correlation),
        c_(1 - r_),
        caution_(1 + kStepCharge / 2 / noise.evidence),  // Student's t, to first order
        sum_(values.size()),
        moment_(values.size()) {
    for (int t = 1; t < size(); ++t) {
      const double w = x(t) - r_ * x(t - 1);
      sum_[t] = sum_[t - 1] + w;
      moment_[t] = moment_[t - 1] + t * w;
      squares_ += w * w;
    }
  }

  Course fit() const {
    std::vector<Shift> shifts = proposals();
    for (std::size_t i = 0; i < shifts.size(); ++i) refit(shifts, i);
    Course course = solve(std::move(shifts));
    while (simplify(course)) continue;
    for (std::size_t i = 0; i < course.shifts.size(); ++i) date(course.shifts[i], around(course.shifts, i));
    return course;
  }

 private:
  // Sums over (from, to] of g, the whitened form of a rise from 0 to 1.
  struct Rise {
    double g, gg, gw;
  };

  int size() const { return static_cast<int>(values_.size()); }
  double x(int t) const { return (values_[t] - values_[0]) / fresh_; }
  double charge(const Shift& shift) const { return caution_ * (shift.is_drift() ? kDriftCharge : kStepCharge); }

  Rise rise(int from, int to) const {
    const double n = to - from;
    const double w = sum_[to] - sum_[from];
    return {.g = c_ * (n + 1) / 2 + r_,
            .gg = (c_ * c_ * (n + 1) * (2 * n + 1) / 6 + c_ * r_ * (n + 1) + r_ * r_) / n,
            .gw = (c_ * (moment_[to] - moment_[from] - from * w) + r_ * w) / n};
  }

  // How much less the squared errors in the window are with this shift than with one level.
  double gain(int from, int to, Window window) const {
    const int last = window.end - 1;
    const double ones = 1 - r_ * r_ + (last - window.begin) * c_ * c_;
    const double one_w = (1 - r_ * r_) * x(window.begin) + c_ * (sum_[last] - sum_[window.begin]);
    const Rise ramp = rise(from, to);
    const double tail = (last - to) * c_ * c_;
    const double one_g = c_ * ramp.g + tail;
    const double cross = (ramp.gw + c_ * (sum_[last] - sum_[to])) * ones - one_g * one_w;
    return cross * cross / (ones * ((ramp.gg + tail) * ones - one_g * one_g));
  }

  void consider(Proposal& best, int from, int to, Window window) const {
    const Shift shift{.from = from, .to = to};
    if (const double profit = gain(from, to, window) - charge(shift); profit > best.profit) best = {shift, profit};
  }

  void seek_step(Proposal& best, Window window) const {
    for (int to = window.begin + kLeastLevel; to <= window.end - kLeastLevel; ++to) consider(best, to - 1, to, window);
  }

  // On a grid, which then closes in on the best.
  void seek_drift(Proposal& overall, Window window) const {
    const int last = window.end - 1;
    Proposal best;
    const auto search = [&](int from_low, int from_high, int to_low, int to_high, int stride) {
      for (int from = std::max(from_low, window.begin); from <= from_high; from += stride)
        for (int to = std::min(to_high, last); to >= std::max(to_low, from + kShortestDrift); to -= stride)
          consider(best, from, to, window);
    };
    int stride = 1 + (last - window.begin) / kDriftGrid;
    search(window.begin, last, window.begin, last, stride);
    while (stride > 1) {
      const int reach = stride;
      stride = (stride + 2) / 3;
      search(best.shift.from - reach, best.shift.from + reach, best.shift.to - reach, best.shift.to + reach, stride);
    }
    if (best.profit > overall.profit) overall = best;
  }

  // Ever narrower windows find the edges of a short dip, which the whole would average away.
  Proposal propose(Window flat) const {
    Proposal best;
    seek_step(best, flat);
    seek_drift(best, flat);
    for (int width = (flat.end - flat.begin) / 3; width >= 4 * kLeastLevel; width /= 3)
      for (int begin = flat.begin; begin + width / 2 < flat.end; begin += width / 2)
        seek_step(best, {begin, std::min(begin + width, flat.end)});
    return best;
  }

  std::vector<Shift> proposals() const {
    std::vector<Shift> shifts;
    std::vector<Window> flats{{0, size()}};
    for (std::size_t i = 0; i < flats.size() && shifts.size() < kMostShifts; ++i) {
      const Window flat = flats[i];
      const Proposal best = propose(flat);
      if (best.profit + charge(best.shift) < kWorthProposing * caution_) continue;
      shifts.push_back(best.shift);
      flats.push_back({flat.begin, best.shift.from + 1});
      flats.push_back({best.shift.to, flat.end});
    }
    std::ranges::sort(shifts, {}, &Shift::from);
    return shifts;
  }

  Window around(const std::vector<Shift>& shifts, std::size_t i) const {
    return {i == 0 ? 0 : shifts[i - 1].to, i + 1 == shifts.size() ? size() : shifts[i + 1].from + 1};
  }

  void refit(std::vector<Shift>& shifts, std::size_t i) const {
    const Window window = around(shifts, i);
    Proposal best;
    consider(best, shifts[i].from, shifts[i].to, window);
    seek_step(best, window);
    seek_drift(best, window);
    shifts[i] = best.shift;
  }

  // The levels, whose normal equations are tridiagonal, and the cost.
  Course solve(std::vector<Shift> shifts) const {
    const std::size_t count = shifts.size();
    std::vector<double> diagonal(count + 1);
    std::vector<double> beside(count + 1);
    std::vector<double> right(count + 1);
    diagonal[0] = 1 - r_ * r_;
    double cost = squares_;
    for (std::size_t i = 0; i <= count; ++i) {
      const int begin = i == 0 ? 0 : shifts[i - 1].to;
      const int end = i == count ? size() - 1 : shifts[i].to;
      diagonal[i] += (end - begin) * c_ * c_;
      right[i] += c_ * (sum_[end] - sum_[begin]);
      if (i < count) {
        const Rise ramp = rise(shifts[i].from, end);
        diagonal[i] += ramp.gg - 2 * c_ * ramp.g;
        right[i] -= ramp.gw;
        beside[i] = c_ * ramp.g - ramp.gg;
        diagonal[i + 1] = ramp.gg - beside[i] * beside[i] / diagonal[i];
        right[i + 1] = ramp.gw - beside[i] * right[i] / diagonal[i];
        cost += charge(shifts[i]);
      }
      cost -= right[i] * right[i] / diagonal[i];
    }
    double level = right[count] / diagonal[count];
    for (std::size_t i = count; i-- > 0;) {
      const double before = (right[i] - beside[i] * level) / diagonal[i];
      shifts[i].size = (level - before) * fresh_;
      level = before;
    }
    return {values_[0] + level * fresh_, std::move(shifts), cost};
  }

  // Takes out up to three shifts in a row and lets their neighbours move, which is how a staircase becomes a drift.
  bool simplify(Course& course) const {
    const std::vector<Shift> all = course.shifts;
    bool better = false;
    for (std::size_t first = 0; first < all.size(); ++first)
      for (std::size_t end = first; end <= std::min(first + 3, all.size()); ++end) {
        std::vector<Shift> shifts = all;
        shifts.erase(shifts.begin() + static_cast<int>(first), shifts.begin() + static_cast<int>(end));
        if (first > 0) refit(shifts, first - 1);
        if (first < shifts.size()) refit(shifts, first);
        if (Course simpler = solve(std::move(shifts)); simpler.cost < course.cost - 1e-3) {
          course = std::move(simpler);
          better = true;
        }
      }
    return better;
  }

  void date(Shift& shift, Window window) const {
    const double explained = gain(shift.from, shift.to, window);
    shift.surplus = std::max(0.0, explained - charge(shift)) / caution_;
    const double enough = explained - kStillPlausible;
    const auto plausible = [&](int from) {
      const int to = shift.is_drift() ? shift.to : from + 1;
      return from >= window.begin && from < to && to < window.end && gain(from, to, window) >= enough;
    };
    shift.earliest = shift.latest = shift.from;
    while (plausible(shift.earliest - 1)) --shift.earliest;
    while (plausible(shift.latest + 1)) ++shift.latest;
  }

  std::span<const double> values_;
  double fresh_, r_, c_, caution_;
  std::vector<double> sum_, moment_;  // of w[t] and t w[t], up to and including t
  double squares_ = 0;
};

}  // namespace

Course fit_course(std::span<const double> values, const Noise& noise) {
  return values.empty() ? Course{} : Fitter(values, noise).fit();
}

}  // namespace shakedown::history
