#include "store/host_list.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "platform/input_error.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kSeparators = ", \t\r\n";
constexpr std::size_t kMaxDigits = 18;       // fits in 64 bits
constexpr std::size_t kMaxNameLength = 253;  // as in DNS
constexpr auto kNone = std::string_view::npos;

std::string padded(std::uint64_t number, std::size_t width) { return fmt::format("{:0{}}", number, width); }

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '_';
}

void check_count(std::uint64_t count) {
  if (count > kMaxHosts) throw InputError("more than the limit of {} hosts", kMaxHosts);
}

std::uint64_t parse_index(std::string_view digits) {
  if (digits.empty() || digits.find_first_not_of(kDigits) != kNone)
    throw InputError(R"(expected a number in brackets, found "{}")", printable(digits));
  if (digits.size() > kMaxDigits) throw InputError("a number has more than the limit of {} digits", kMaxDigits);
  return std::stoull(std::string(digits));
}

// "001-500,600", as found between brackets.
std::vector<std::string> expand_ranges(std::string_view ranges) {
  std::vector<std::string> numbers;
  for (std::size_t begin = 0; begin <= ranges.size();) {
    const std::string_view piece = ranges.substr(begin, ranges.find(',', begin) - begin);
    begin += piece.size() + 1;
    const std::string_view range = trimmed(piece);
    const std::string_view first = range.substr(0, range.find('-'));
    const std::string_view last = first == range ? range : range.substr(first.size() + 1);
    const std::uint64_t low = parse_index(first);
    const std::uint64_t high = parse_index(last);
    if (high < low) throw InputError("the range {} runs backwards", range);
    if (padded(high, first.size()) != last) throw InputError("the ends of the range {} are padded differently", range);
    check_count(numbers.size() + high - low + 1);
    for (std::uint64_t number = low; number <= high; ++number) numbers.push_back(padded(number, first.size()));
  }
  return numbers;
}

// Takes the next run of plain characters or the next bracket off `rest`, and gives what it may stand for.
std::vector<std::string> take_choices(std::string_view& rest) {
  if (rest.front() == '[') {
    const std::size_t close = rest.find(']');
    if (close == kNone) throw InputError(R"(a "[" is never closed)");
    const std::string_view ranges = rest.substr(1, close - 1);
    rest.remove_prefix(close + 1);
    return expand_ranges(ranges);
  }
  const std::string plain(rest.begin(), std::ranges::find_if_not(rest, is_name_character));
  if (plain.empty()) throw InputError(R"(a host name cannot contain "{}")", printable(rest.substr(0, 1)));
  rest.remove_prefix(plain.size());
  return {plain};
}

// Takes "r[1-2]c[1-4]" off `rest`.
std::vector<std::string> take_pattern(std::string_view& rest) {
  if (rest.front() == '-' || rest.front() == '.') throw InputError(R"(a host name cannot start with "{}")", rest[0]);
  std::vector<std::string> names{""};
  while (!rest.empty() && kSeparators.find(rest.front()) == kNone) {
    const std::vector<std::string> choices = take_choices(rest);
    check_count(names.size() * choices.size());
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (const std::string& choice : choices) {
        if (name.size() + choice.size() > kMaxNameLength)
          throw InputError("a name has more than the limit of {} characters", kMaxNameLength);
        longer.push_back(name + choice);
      }
    }
    names = std::move(longer);
  }
  return names;
}

// Numbers as they are written, so that 7 and 007 differ: the count of digits, then the value.
using Numbers = std::set<std::pair<std::size_t, std::uint64_t>>;

std::string fold_numbers(const Numbers& numbers) {
  std::vector<std::string> ranges;
  for (auto next = numbers.begin(); next != numbers.end();) {
    const auto [width, low] = *next;
    std::uint64_t high = low;
    for (++next; next != numbers.end() && padded(next->second, next->first) == padded(high + 1, width); ++next) ++high;
    ranges.push_back(padded(low, width) + (high == low ? "" : "-" + padded(high, width)));
  }
  return numbers.size() > 1 ? "[" + joined(ranges, ",") + "]" : joined(ranges, "");
}

}  // namespace

std::vector<std::string> expand_hosts(std::string_view list) try {
  std::vector<std::string> hosts;
  std::unordered_set<std::string> seen;
  std::size_t count = 0;
  for (std::string_view rest = list; rest.find_first_not_of(kSeparators) != kNone;) {
    rest.remove_prefix(rest.find_first_not_of(kSeparators));
    std::vector<std::string> names = take_pattern(rest);
    check_count(count += names.size());
    for (std::string& name : names)
      if (seen.insert(name).second) hosts.push_back(std::move(name));
  }
  if (hosts.empty()) throw InputError("it names no host");
  return hosts;
} catch (const InputError& error) {
  throw InputError(R"(host list "{}": {})", printable(clipped(list, 80)), error.what());
}

std::string fold_hosts(std::span<const std::string> hosts) {
  // By the text before and after the last number; a name without one is all prefix, and kept apart by the flag.
  std::map<std::tuple<std::string, bool, std::string>, Numbers> families;
  for (const std::string& host : hosts) {
    const std::size_t end = host.find_last_of(kDigits) + 1;
    const std::size_t begin = end == 0 ? 0 : host.find_last_not_of(kDigits, end - 1) + 1;
    if (end == 0 || end - begin > kMaxDigits)
      families[{host, false, ""}];
    else
      families[{host.substr(0, begin), true, host.substr(end)}].emplace(
          end - begin, parse_index(std::string_view(host).substr(begin, end - begin)));
  }
  std::vector<std::string> patterns;
  patterns.reserve(families.size());
  for (const auto& [family, numbers] : families)
    patterns.push_back(std::get<0>(family) + fold_numbers(numbers) + std::get<2>(family));
  return joined(patterns, ",");
}

std::string short_host(std::string_view name) {
  const bool address = name.find_first_not_of("0123456789.") == std::string_view::npos;
  return lower_case(address ? name : name.substr(0, name.find('.')));
}

}  // namespace shakedown
