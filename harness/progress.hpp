#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace shakedown {

// Live progress on standard error: lines that stay and, below them on a terminal, a status that is redrawn in place.
class Progress {
 public:
  Progress();
  ~Progress() { draw(""); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void line(const std::string& text);
  // What is going on, shown with how long it has been. A log gets it when it changes, and then once a minute.
  void status(const std::string& text);
  // Whether it is time for table(): every second on a terminal, and every minute in a log.
  bool table_due() const;
  // In place of a status, lines that each end in a line end.
  void table(const std::string& text);

 private:
  void draw(const std::string& text);

  bool terminal_;
  std::string status_;
  std::chrono::steady_clock::time_point since_;  // when the status changed, or the table was shown
  std::chrono::seconds shown_{};
  std::size_t drawn_ = 0;
  std::string table_;  // as it is on the terminal
};

// Whether results on standard output may be coloured.
bool colour_wanted();

}  // namespace shakedown
