#include "reports/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <string_view>

#include "store/quantity.hpp"

namespace shakedown {
namespace {

constexpr double kMinute = 60;
constexpr double kHour = 3600;
constexpr double kDay = 86400;
constexpr double kSlack = 1e-9;
// Within these, no arithmetic on ends and steps overflows or vanishes.
constexpr double kHuge = 1e300;
constexpr double kTiny = 1e-290;
constexpr double kLastDate = 9e10;

double decimal_step(double rough) {
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {1, 2, 5})
    if (factor * decade >= rough * (1 - kSlack)) return factor * decade;
  return 10 * decade;
}

double clock_step(double rough) {
  for (const double unit : {1.0, kMinute})
    for (const double factor : {1, 2, 5, 10, 15, 30})
      if (factor * unit >= rough) return factor * unit;
  for (const double hours : {1, 2, 3, 6, 12})
    if (hours * kHour >= rough) return hours * kHour;
  return decimal_step(std::max(rough / kDay, 1.0)) * kDay;
}

// The least step of at least `rough` that is round as values up to `reach` are written.
double round_step(double rough, double reach, const std::string& unit) {
  if (unit == "B") return std::exp2(std::ceil(std::log2(rough)));
  return unit == "s" && reach >= 2 * kMinute && rough >= 1 ? clock_step(rough) : decimal_step(rough);
}

std::string label(double value, const std::string& unit, int digits) {
  if (unit == "%") return format_quantity(100 * value, "", digits) + "%";
  return value == 0 ? "0" : format_quantity(value, unit, digits);
}

std::tm calendar(double seconds) {
  const auto whole = static_cast<std::time_t>(seconds);
  std::tm utc{};
  gmtime_r(&whole, &utc);
  return utc;
}

std::string_view month_of(const std::tm& time) {
  return std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").substr(3 * static_cast<std::size_t>(time.tm_mon), 3);
}

std::vector<Tick> month_ticks(double low, double high, double rough) {
  constexpr std::array kSteps{1, 2, 3, 6};
  const double months = rough / (31 * kDay);
  const auto* found = std::ranges::find_if(kSteps, [&](int step) { return step >= months; });
  const int step = found == kSteps.end() ? 12 * static_cast<int>(decimal_step(std::max(months / 12, 1.0))) : *found;
  std::vector<Tick> ticks;
  for (int month = (calendar(low).tm_year * 12 + calendar(low).tm_mon) / step * step;; month += step) {
    std::tm first{.tm_mday = 1, .tm_mon = month % 12, .tm_year = month / 12};
    const auto time = static_cast<double>(timegm(&first));
    if (time > high) return ticks;
    if (time >= low) ticks.push_back({time, fmt::format("{} {}", month_of(first), first.tm_year + 1900)});
  }
}

}  // namespace

void Extent::add(double value) {
  if (!std::isfinite(value)) return;
  least = std::min(least, value);
  greatest = std::max(greatest, value);
}

Scale::Scale(const Axis& axis, Extent values, double from, double to, int most_intervals)
    : from_(from), to_(to), title_(axis.title) {
  using enum Axis::Kind;
  if (values.empty()) values.add(0);
  values = {std::clamp(values.least, -kHuge, kHuge), std::clamp(values.greatest, -kHuge, kHuge)};
  const bool wide = axis.kind == from_zero && values.greatest >= 50 * values.least;
  std::string caveat;
  if (axis.kind == date) {
    lay_dates(values, most_intervals);
    const int first = calendar(low_).tm_year + 1900;
    const int last = calendar(high_).tm_year + 1900;
    caveat = high_ - low_ < kDay ? "from " + format_time(low_).substr(0, 10) : fmt::format("{}", first);
    caveat += (first == last ? "" : fmt::format(" to {}", last)) + ", UTC";
  } else if (values.least > kTiny && (wide || axis.kind == logarithmic || axis.kind == doubling)) {
    lay_logarithmic(axis.unit, values, axis.kind == doubling || axis.unit == "B" ? 2 : 10, most_intervals);
    caveat = "logarithmic";
  } else {
    if (axis.kind != fitted) values.add(0);
    lay_linear(axis.unit, values, most_intervals);
    if (low_ > 0 || high_ < 0) caveat = "axis does not start at zero";
  }
  if (!caveat.empty()) title_ = title_.empty() ? caveat : fmt::format("{} ({})", title_, caveat);
}

double Scale::operator()(double value) const {
  const double share = ((logarithmic_ ? std::log(std::max(value, kTiny)) : value) - low_) / (high_ - low_);
  return from_ + (to_ - from_) * std::clamp(share, 0.0, 1.0);
}

void Scale::shorten_labels() {
  const auto unit_at = [](const std::string& text) { return std::min(text.find(' '), text.size()); };
  for (std::size_t i = 0; i + 1 < ticks_.size(); ++i) {
    std::string& text = ticks_[i].label;
    const std::string& next = ticks_[i + 1].label;
    if (text.substr(unit_at(text)) == next.substr(unit_at(next))) text.resize(unit_at(text));
  }
}

void Scale::lay_linear(const std::string& unit, Extent values, int most_intervals) {
  const double reach = std::max(std::abs(values.least), std::abs(values.greatest));
  if (reach < kTiny) {
    values = {0, 1};
    most_intervals = 1;
  } else if (values.greatest - values.least < 1e-6 * reach) {
    values = {values.least - 0.01 * reach, values.greatest + 0.01 * reach};
  }
  double step = 0;
  double first = 0;
  double last = HUGE_VAL;
  // Rounding the ends outwards can add an interval; two are needed to straddle a round number.
  for (double rough = (values.greatest - values.least) / most_intervals; last - first > std::max(most_intervals, 2);
       rough = step * 1.01) {
    step = round_step(rough, reach, unit);
    first = std::floor(values.least / step + kSlack);
    last = std::max(std::ceil(values.greatest / step - kSlack), first + 1);
  }
  low_ = first * step;
  high_ = last * step;
  const int digits = 4 + static_cast<int>(std::log10(std::max(std::abs(first), std::abs(last))));
  for (int i = 0; i <= last - first; ++i)
    ticks_.push_back({(first + i) * step, label((first + i) * step, unit, digits)});
}

void Scale::lay_logarithmic(const std::string& unit, Extent values, double base, int most_intervals) {
  logarithmic_ = true;
  const double first = std::floor(std::log(values.least) / std::log(base) + kSlack);
  const double last = std::max(std::ceil(std::log(values.greatest) / std::log(base) - kSlack), first + 1);
  low_ = first * std::log(base);
  high_ = last * std::log(base);
  const double step = std::ceil((last - first) / most_intervals);
  for (int i = 0; first + i * step <= last; ++i) {
    const double value = std::pow(base, first + i * step);
    ticks_.push_back({value, label(value, unit, 6)});
  }
}

void Scale::lay_dates(Extent values, int most_intervals) {
  low_ = std::clamp(values.least, 0.0, kLastDate);
  high_ = std::clamp(values.greatest, 0.0, kLastDate);
  if (high_ - low_ < 2 * kMinute) {
    low_ = std::max(low_ - kMinute, 0.0);
    high_ += kMinute;
  }
  const double rough = (high_ - low_) / most_intervals;
  if (rough > 20 * kDay) {
    ticks_ = month_ticks(low_, high_, rough);
    return;
  }
  const double step = clock_step(std::max(rough, kMinute));
  for (int i = 0; (std::ceil(low_ / step) + i) * step <= high_; ++i) {
    const double time = (std::ceil(low_ / step) + i) * step;
    const std::tm utc = calendar(time);
    ticks_.push_back({time, utc.tm_hour + utc.tm_min == 0 ? fmt::format("{} {}", utc.tm_mday, month_of(utc))
                                                          : fmt::format("{:02}:{:02}", utc.tm_hour, utc.tm_min)});
  }
}

}  // namespace shakedown
