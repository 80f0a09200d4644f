#include "benchmarks/filesystem/stopwatch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "platform/clock.hpp"

namespace shakedown::storage {

Tally& Tally::operator+=(const Tally& more) {
  node_amount += more.node_amount;
  node_seconds += more.node_seconds;
  all_amount += more.all_amount;
  all_seconds += more.all_seconds;
  return *this;
}

// Ranks that have waited long leave a meeting late, so a second one follows.
Stopwatch::Stopwatch(Team& team) : team_(team) {
  team.meet();
  team.meet();
  waited_ = -team.waited();
  start_ = Clock::now();
}

void Stopwatch::stop() {
  seconds_ = seconds_since(start_);
  waited_ += team_.waited();
}

Tally Stopwatch::tally(std::uint64_t amount) const {
  const double part = amount > 0 ? 1 : 0;
  return {team_.sum(static_cast<double>(amount), Among::node), team_.max(part * (seconds_ - waited_), Among::node),
          team_.sum(static_cast<double>(amount)), team_.max(part * seconds_)};
}

void Rates::add(const Tally& tally) {
  if (tally.node_amount > 0) node.push_back({calendar_time(), tally.node_amount / tally.node_seconds});
  total.push_back({calendar_time(), tally.all_amount / tally.all_seconds});
}

void Rates::note(const Trial& trial, Figure figure, const std::string& total_metric) const {
  figure.samples = node;
  if (!node.empty()) trial.note(figure);
  figure.metric = total_metric;
  figure.samples = total;
  if (trial.shared()) trial.note(figure);
}

bool Rates::want_more(Trial& trial, Clock::time_point start, std::size_t least) const {
  return trial.team.any(!enough_samples(total, Clock::now() - start, {trial.arguments.get(kSeconds), least}));
}

Clock::time_point Laps::lap() {
  const auto now = Clock::now();
  add(now - std::exchange(last_, now));
  return now;
}

// A bucket is named by the place of the highest bit, and the four bits after it.
void Laps::add(std::chrono::nanoseconds time) {
  const auto count = std::max<std::uint64_t>(time.count(), kPerOctave);
  const std::uint64_t octave = std::bit_width(count / kPerOctave) - 1;
  ++counts_[octave * kPerOctave + (count >> octave) - kPerOctave];
  longest_ = std::max(longest_, Seconds(time).count());
}

void Laps::merge(Team& team, Among among) {
  team.sum(counts_, among);
  longest_ = team.max(longest_, among);
}

double Laps::quantile(double share) const {
  double wanted = share * std::accumulate(counts_.begin(), counts_.end(), 0.0);
  for (int bucket = 0; bucket < std::ssize(counts_); ++bucket)
    if (wanted -= counts_[bucket]; wanted <= 0)
      return std::min(longest_, 1e-9 * std::ldexp(kPerOctave + bucket % kPerOctave + 1, bucket / kPerOctave));
  return longest_;
}

std::uint64_t until_stonewall(Trial& trial, std::uint64_t count, Seconds limit, Laps& laps,
                              const std::function<void(std::uint64_t)>& step, const std::function<void()>& flush) {
  std::uint64_t done = 0;
  const auto run = [&](std::uint64_t end, Clock::time_point deadline) {
    laps.restart();
    while (done < end) {
      step(done++);
      const auto now = laps.lap();
      trial.mind_room(now);
      if (now >= deadline) break;
    }
    flush();
  };
  run(count, Clock::now() + std::chrono::duration_cast<Clock::duration>(limit));
  std::array range{static_cast<double>(done), -static_cast<double>(done)};
  trial.team.max(range);
  if (range[0] != -range[1]) run(static_cast<std::uint64_t>(range[0]), Clock::time_point::max());
  return done;
}

}  // namespace shakedown::storage
