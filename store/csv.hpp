#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace shakedown {

// A table as spreadsheets save it: UTF-8, with commas, semicolons, tabs or bars between the cells, any line ends, and
// perhaps a title above the header. Cells are trimmed. Faults are InputErrors, to which the caller adds line().
class CsvReader {
 public:
  using Cells = std::vector<std::string>;

  explicit CsvReader(std::istream& in) : in_(in) {}

  // Reads on to the first line that is a header with one of the separators, and gives its cells. Empty if none is.
  Cells find_header(const std::function<bool(const Cells&)>& is_header);

  // The next row that is neither blank, nor a comment, nor the header again. False at the end.
  bool next(Cells& cells);

  char separator() const { return separator_; }
  std::size_t line() const { return first_line_; }  // where the latest row began

 private:
  bool read_line(std::string& text);
  // False if a quotation is still open at the end of the text.
  bool split(const std::string& text, Cells& cells) const;

  std::istream& in_;
  char separator_ = ',';
  Cells header_;
  std::string text_;
  std::size_t lines_ = 0;
  std::size_t first_line_ = 0;
};

}  // namespace shakedown
