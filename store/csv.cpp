#include "store/csv.hpp"

#include <algorithm>
#include <istream>

#include "platform/input_error.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostRowBytes = 1 << 20;
constexpr std::size_t kMostTitleLines = 1000;

// Spreadsheets keep the no-break spaces that were pasted into them.
void trim(std::string& cell) {
  constexpr std::string_view kNoBreak = "\u00a0";
  std::string_view text = trimmed(cell);
  while (text.starts_with(kNoBreak)) text = trimmed(text.substr(kNoBreak.size()));
  while (text.ends_with(kNoBreak)) text = trimmed(text.substr(0, text.size() - kNoBreak.size()));
  if (text.size() < cell.size()) cell = std::string(text);
}

}  // namespace

bool CsvReader::read_line(std::string& text) {
  constexpr int kEnd = std::char_traits<char>::eof();
  std::streambuf& bytes = *in_.rdbuf();
  const std::size_t start = text.size();
  int byte = bytes.sbumpc();
  if (byte == kEnd) return false;
  for (; byte != kEnd && byte != '\n' && byte != '\r'; byte = bytes.sbumpc()) {
    if (byte == 0) throw InputError("this is not UTF-8 text, but UTF-16 or a workbook; save it as CSV UTF-8");
    if (text.size() >= kMostRowBytes)
      throw InputError("the row is longer than the limit of 1 MiB; is a quotation mark left open?");
    text += static_cast<char>(byte);
  }
  if (byte == '\r' && bytes.sgetc() == '\n') bytes.sbumpc();
  if (start == 0 && text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  ++lines_;
  return true;
}

bool CsvReader::split(const std::string& text, Cells& cells) const {
  cells.assign(1, "");
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t plain = at;
    while (at < text.size() && text[at] != '"' && text[at] != separator_) ++at;
    cells.back().append(text, plain, at - plain);
    if (at == text.size()) break;
    const char letter = text[at];
    if (letter == '"' && quoted && text[at + 1] == '"')
      cells.back() += text[++at];
    else if (letter == '"' && (quoted || trimmed(cells.back()).empty()))
      quoted = !quoted;
    else if (letter == separator_ && !quoted)
      cells.emplace_back();
    else
      cells.back() += letter;
  }
  std::ranges::for_each(cells, trim);
  return !quoted;
}

CsvReader::Cells CsvReader::find_header(const std::function<bool(const Cells&)>& is_header) {
  for (first_line_ = 1; lines_ < kMostTitleLines && read_line(text_); text_.clear(), ++first_line_) {
    for (const char separator : {',', ';', '\t', '|'}) {
      separator_ = separator;
      if (split(text_, header_) && is_header(header_)) return header_;
    }
  }
  return {};
}

bool CsvReader::next(Cells& cells) {
  while (true) {
    text_.clear();
    first_line_ = lines_ + 1;
    if (!read_line(text_)) return false;
    if (text_.starts_with("# ") || text_ == "#" || text_ == "\x1a") continue;
    while (!split(text_, cells)) {
      // Only a line with a quotation mark can end the cell.
      for (std::size_t seen = text_.size(); text_.find('"', seen) == std::string::npos;) {
        seen = text_.size();
        text_ += '\n';
        if (!read_line(text_)) throw InputError("a quotation mark is never closed");
      }
    }
    if (cells != header_ && !std::ranges::all_of(cells, &std::string::empty)) return true;
  }
}

}  // namespace shakedown
