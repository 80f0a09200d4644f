#include "store/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

namespace shakedown {
namespace {

// Insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(older, old);
    std::swap(old, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

// Takes one character off `text`, or one byte that is part of none, which becomes U+FFFD.
std::string_view take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const std::size_t length = lead < 0x80 ? 1 : static_cast<std::size_t>(std::countl_one(lead));
  const std::string_view bytes = text.substr(0, length);
  // What is left out: overlong forms, surrogates, and anything past U+10FFFF.
  const bool in_range = (lead < 0x80) || (bytes >= "\xc2" && bytes < "\xe0") ||
                        (bytes >= "\xe0\xa0" && bytes < "\xed\xa0") || (bytes >= "\xee" && bytes < "\xf0") ||
                        (bytes >= "\xf0\x90" && bytes < "\xf4\x90");
  const bool valid = in_range && bytes.size() == length && std::ranges::all_of(bytes.substr(1), is_continuation);
  text.remove_prefix(valid ? length : 1);
  return valid ? bytes : "\ufffd";
}

}  // namespace

std::string did_you_mean(std::string_view word, std::span<const std::string> known) {
  if (known.empty()) return "";
  const std::string lower = lower_case(word);
  const auto distance = [&](const std::string& name) { return edit_distance(lower, lower_case(name)); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(1, std::max(word.size(), nearest.size()) / 3))
    return fmt::format(R"(; did you mean "{}"?)", printable(nearest));
  return "; expected one of: " + printable(joined(known, ", "));
}

std::string valid_utf8(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string_view character = take_character(text);
    result += character.front() == '\0' ? "\ufffd" : character;
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::string_view character = take_character(text);
    if (character < " " || (character >= "\x7f" && character < "\u00a0"))
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(character.back()));
    else
      result += character;
  }
  return result;
}

std::string clipped(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  std::size_t kept = std::max<std::size_t>(bytes, 3) - 3;
  while (kept > 0 && is_continuation(text[kept])) --kept;
  return std::string(text.substr(0, kept)) + "...";
}

std::string joined(std::span<const std::string> pieces, std::string_view separator) {
  std::string result;
  for (const std::string& piece : pieces) result.append(&piece == pieces.data() ? "" : separator).append(piece);
  return result;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return result;
}

}  // namespace shakedown
