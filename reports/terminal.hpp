#pragma once

#include <cstddef>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "acceptance/judgement.hpp"

// Text for a terminal.
namespace shakedown {

// `text` on one line, of bounded length and without control characters.
std::string shown(std::string_view text);

// In the verdict's colour, if `colour`.
std::string painted(const std::string& text, Verdict verdict, bool colour);

// Aligned columns, of which those that are empty throughout are left out.
class Columns {
 public:
  // With a verdict, the first cell is painted.
  void add(std::vector<std::string> cells, std::optional<Verdict> verdict = {});
  void write(std::ostream& out, std::string_view indent, bool colour) const;

 private:
  std::vector<std::pair<std::vector<std::string>, std::optional<Verdict>>> lines_;
  std::vector<std::size_t> widths_;
};

}  // namespace shakedown
