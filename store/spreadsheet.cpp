#include "store/spreadsheet.hpp"

#include <algorithm>

#include "platform/input_error.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"
#include "store/time_text.hpp"

namespace shakedown {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Takes the digits and their marks off the front of `text`. Spaces and apostrophes between digits become '_'.
std::string take_mantissa(std::string_view& text) {
  std::string mantissa;
  while (!text.empty()) {
    if (is_digit(text[0]) || text[0] == '.' || text[0] == ',') {
      mantissa += text[0];
      text.remove_prefix(1);
      continue;
    }
    constexpr std::array<std::string_view, 6> kGaps{" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    const auto* gap = std::ranges::find_if(kGaps, [&](std::string_view one) {
      return text.starts_with(one) && text.size() > one.size() && is_digit(text[one.size()]);
    });
    if (gap == kGaps.end() || text.substr(gap->size()).starts_with("1/")) break;
    mantissa += '_';
    text.remove_prefix(gap->size());
  }
  return mantissa;
}

std::string_view take_exponent(std::string_view& text) {
  const std::size_t first = text.size() > 1 && (text[1] == '+' || text[1] == '-') ? 2 : 1;
  if (text.size() <= first || (text[0] != 'e' && text[0] != 'E') || !is_digit(text[first])) return "";
  const std::string_view exponent = text.substr(0, text.find_first_not_of("0123456789", first));
  text.remove_prefix(exponent.size());
  return exponent;
}

// The number with a point and no grouping, if `decimal` can be its decimal mark.
std::optional<std::string> read_with(char decimal, std::string_view mantissa) {
  const std::string_view whole = mantissa.substr(0, mantissa.find(decimal));
  const std::string_view fraction = mantissa.substr(std::min(whole.size() + 1, mantissa.size()));
  if (!std::ranges::all_of(fraction, is_digit) || (whole.empty() && fraction.empty())) return std::nullopt;
  const bool grouped = !std::ranges::all_of(whole, is_digit);
  if (grouped && (whole[0] == '0' || whole.size() % 4 == 0)) return std::nullopt;
  std::string digits;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if (is_digit(whole[at]) == (grouped && (whole.size() - at) % 4 == 0)) return std::nullopt;
    if (is_digit(whole[at])) digits += whole[at];
  }
  return fraction.empty() ? digits : (digits += '.').append(fraction);
}

}  // namespace

void NumberColumn::learn(char decimal, std::string_view text, std::size_t line) {
  if (!decimal_) {
    decimal_ = decimal;
    shown_by_ = {std::string(text), line};
  }
  if (decimal_ == decimal) return;
  throw InputError(R"("{}" is written for a decimal {}, but {})", printable(text), decimal == '.' ? "point" : "comma",
                   shown_by_ ? fmt::format(R"("{}" on line {} is not; write all values in one way)",
                                           printable(shown_by_->text), shown_by_->line)
                             : "--decimal says otherwise");
}

NumberColumn::Cell NumberColumn::read(std::string_view text, std::size_t line) {
  std::string_view rest = text;
  std::string sign;
  for (const std::string_view mark : {"+", "-", "\u2212"}) {
    if (!rest.starts_with(mark)) continue;
    sign = mark == "+" ? "" : "-";
    rest.remove_prefix(mark.size());
    break;
  }
  const std::string mantissa = take_mantissa(rest);
  const std::string_view exponent = take_exponent(rest);
  const std::optional<std::string> by_point = read_with('.', mantissa);
  const std::optional<std::string> by_comma = read_with(',', mantissa);
  if (!by_point && !by_comma) throw InputError(R"(the value "{}" is not a number)", printable(clipped(text, 60)));

  // Where both readings are possible and differ, there is one mark, and it has three digits after it.
  const char mark = mantissa.find(',') == std::string::npos ? '.' : ',';
  char decimal = by_point ? '.' : ',';
  Cell cell;
  if (by_point && by_comma && by_point != by_comma) {
    decimal = mark;
    cell.doubt = exponent.empty() ? mark : '\0';
    if (cell.doubt != 0 && !doubts_.contains(mark)) doubts_[mark] = {std::string(text), line};
  }
  if (by_point != by_comma && cell.doubt == 0) learn(decimal, text, line);
  cell.digits = sign.append((decimal == '.' ? by_point : by_comma).value_or("")).append(exponent);
  for (const std::string_view space : {"\u00a0", "\u202f"})
    if (rest.starts_with(space)) rest.remove_prefix(space.size());
  cell.unit = trimmed(rest);
  return cell;
}

bool NumberColumn::groups_thousands(char doubt) const {
  if (decimal_) return doubt != *decimal_;
  // Spreadsheets put semicolons between cells just where the comma is the decimal mark.
  if (doubt == (separator_ == ';' ? ',' : '.')) return false;
  const Witness& witness = doubts_.at(doubt);
  throw InputError(
      R"({}: in "{}" the {} could mark decimals or thousands, and no other value tells which; give --decimal point or --decimal comma)",
      witness.line, printable(witness.text), doubt == '.' ? "point" : "comma");
}

double TimeColumn::read(const std::string& text, std::size_t line) {
  if (text == latest_) return latest_time_;
  latest_ = text;
  // Smaller numbers are a spreadsheet's days, or durations.
  if (const std::optional<double> number = parse_number(text); number && *number >= 1e8 && *number < 1e13)
    return latest_time_ = *number < 1e11 ? *number : *number / 1000;

  const std::size_t first = text.find_first_of("/.-");
  const std::size_t second = first == 1 || first == 2 ? text.find(text[first], first + 1) : std::string::npos;
  if (second == std::string::npos) return latest_time_ = std::max(0.0, parse_time(text, Zone::utc_unless_given));
  const std::size_t end = std::min(text.find_first_not_of("0123456789", second + 1), text.size());
  const std::array parts{text.substr(0, first), text.substr(first + 1, second - first - 1)};
  const auto with_month = [&](std::size_t month) -> std::optional<double> {
    try {
      return parse_time(
          fmt::format("{}{}-{}-{}{}", end - second == 3 ? "20" : "", text.substr(second + 1, end - second - 1),
                      parts.at(month), parts.at(1 - month), text.substr(end)),
          Zone::utc_unless_given);
    } catch (const InputError&) {
      return std::nullopt;
    }
  };
  const std::optional<double> day_first = with_month(1);
  const std::optional<double> month_first = text[first] == '.' ? std::nullopt : with_month(0);
  if (day_first && month_first && day_first != month_first) {
    doubts_.push_back({{*day_first, *month_first}, text, line});
    return latest_time_ = -static_cast<double>(doubts_.size());
  }
  if (!day_first && !month_first) return parse_time(text, Zone::utc_unless_given);
  if (day_first != month_first) {
    if (month_first_ == day_first.has_value())
      throw InputError(R"("{}" has its day and month in another order than the dates before it)", printable(text));
    month_first_ = month_first.has_value();
  }
  return latest_time_ = std::max(0.0, day_first.value_or(month_first.value_or(0)));
}

double TimeColumn::resolve(double time) const {
  if (!(time < 0)) return time;
  const Doubt& doubt = doubts_.at(static_cast<std::size_t>(-time) - 1);
  if (!month_first_)
    throw InputError(R"({}: "{}" could have its day or its month first; write dates as 2026-03-01)", doubt.line,
                     printable(doubt.text));
  return doubt.times.at(*month_first_ ? 1 : 0);
}

}  // namespace shakedown
