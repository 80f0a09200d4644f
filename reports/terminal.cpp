#include "reports/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "store/text.hpp"

namespace shakedown {

std::string shown(std::string_view text) { return printable(clipped(text, 400)); }

std::string painted(const std::string& text, Verdict verdict, bool colour) {
  if (!colour) return text;
  const int alarm = verdict == Verdict::fail ? 31 : 33;
  return fmt::format("\x1b[1;{}m{}\x1b[0m", verdict == Verdict::pass ? 32 : alarm, text);
}

void Columns::add(std::vector<std::string> cells, std::optional<Verdict> verdict) {
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = shown(cells[i]);
    widths_[i] = std::max(widths_[i], cells[i].size());
  }
  lines_.emplace_back(std::move(cells), verdict);
}

void Columns::write(std::ostream& out, std::string_view indent, bool colour) const {
  for (const auto& [cells, verdict] : lines_) {
    std::string line;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (widths_[i] == 0) continue;
      const std::string cell = fmt::format("{:{}}  ", cells[i], widths_[i]);
      line += i == 0 && verdict ? painted(cell, *verdict, colour) : cell;
    }
    out << indent << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  }
}

}  // namespace shakedown
