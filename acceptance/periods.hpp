#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace shakedown {

// A set of times, kept as stretches that are in order and do not touch.
class Periods {
 public:
  // Does nothing unless `end` is after `begin`.
  void add(double begin, double end) {
    if (!(end > begin)) return;
    const auto first = std::ranges::lower_bound(all_, begin, {}, &Stretch::second);
    const auto last = std::ranges::upper_bound(all_, end, {}, &Stretch::first);
    if (first != last) {
      begin = std::min(begin, first->first);
      end = std::max(end, (last - 1)->second);
    }
    all_.emplace(all_.erase(first, last), begin, end);
  }

  bool holds(double time) const {
    const auto found = std::ranges::lower_bound(all_, time, {}, &Stretch::second);
    return found != all_.end() && found->first <= time;
  }

  Periods within(const Periods& other) const {
    Periods both;
    for (const auto& [begin, end] : all_)
      for (const auto& [from, to] : other.all_) both.add(std::max(begin, from), std::min(end, to));
    return both;
  }

  Periods without(const Periods& other) const {
    Periods gaps;
    double since = -HUGE_VAL;
    for (const auto& [begin, end] : other.all_) gaps.add(std::exchange(since, end), begin);
    gaps.add(since, HUGE_VAL);
    return within(gaps);
  }

  double length() const {
    double sum = 0;
    for (const auto& [begin, end] : all_) sum += end - begin;
    return sum;
  }

  using Stretch = std::pair<double, double>;
  const std::vector<Stretch>& all() const { return all_; }

 private:
  std::vector<Stretch> all_;
};

}  // namespace shakedown
