#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Numbers and dates as a spreadsheet writes them in its user's locale. Whether 1,234 has decimals, or 01/02/2026 is in
// January, is learnt from the other cells of the column; if they do not tell, that is an InputError.
namespace shakedown {

class NumberColumn {
 public:
  struct Cell {
    std::string digits;  // with a decimal point and no grouping
    std::string unit;    // whatever followed
    char doubt = 0;      // the mark that was taken as decimal, and may have grouped thousands
  };

  // `decimal` is '.' or ',' if the user has said which.
  NumberColumn(char separator, std::optional<char> decimal) : separator_(separator), decimal_(decimal) {}

  Cell read(std::string_view text, std::size_t line);

  // Once all have been read: whether this mark, where it was in doubt, grouped thousands after all.
  bool groups_thousands(char doubt) const;

 private:
  struct Witness {
    std::string text;
    std::size_t line = 0;
  };
  void learn(char decimal, std::string_view text, std::size_t line);

  char separator_;
  std::optional<char> decimal_;
  std::optional<Witness> shown_by_;
  std::map<char, Witness> doubts_;  // the first of each
};

class TimeColumn {
 public:
  // Seconds since 1970, or a negative token for resolve().
  double read(const std::string& text, std::size_t line);

  // Once all have been read.
  double resolve(double time) const;

 private:
  struct Doubt {
    std::array<double, 2> times{};  // if the day is first, and if the month is
    std::string text;
    std::size_t line = 0;
  };

  std::optional<bool> month_first_;
  std::vector<Doubt> doubts_;
  std::string latest_;
  double latest_time_ = 0;
};

}  // namespace shakedown
