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

 private:
  void draw(const std::string& text);

  bool terminal_;
  std::string status_;
  std::chrono::steady_clock::time_point since_;
  std::chrono::seconds shown_{};
  std::size_t drawn_ = 0;
};

// Whether results on standard output may be coloured.
bool colour_wanted();

}  // namespace shakedown
