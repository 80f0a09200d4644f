#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/files.hpp"

namespace shakedown {

struct Command {
  std::vector<std::string> arguments;              // the program, looked up on PATH, then its arguments; no shell
  std::map<std::string, std::string> environment;  // added to ours
  // Given the output as it comes. Where one is unset, the child writes to our own stream.
  std::function<void(std::string_view)> on_output;
  std::function<void(std::string_view)> on_error;
};

struct Ending {
  int status = 0;  // the exit status, if signal is 0
  int signal = 0;
  bool stopped = false;  // by Process::stop()

  bool succeeded() const { return status == 0 && signal == 0 && !stopped; }
  // "exited with status 1", "was killed by signal 11 (Segmentation fault)"
  std::string describe() const;
};

// A child in a process group of its own, reading /dev/null. When it ends, what is left of its group is killed. It is
// stopped when this object goes, and is sent SIGTERM if the thread that made it dies.
class Process {
 public:
  using Duration = std::chrono::duration<double>;

  // Throws std::system_error if the program cannot be started.
  explicit Process(Command command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t id() const { return id_; }
  // Passes on output until the child ends, or gives nothing if it outlasts `limit`.
  std::optional<Ending> wait_for(Duration limit);
  // SIGTERM to the group, then SIGKILL once `grace` is over. A child that even this cannot end, as on a hung mount, is
  // left behind.
  Ending stop(Duration grace = std::chrono::seconds(5));

 private:
  void pass_on_output() const;
  void reap_if_ended();

  Command command_;
  Pipe output_;
  Pipe error_;
  pid_t id_ = 0;
  std::optional<Ending> ending_;
};

struct Completed {
  Ending ending;
  std::string output;
  std::string error;
};

// Runs a command to its end, or stops it at `timeout`, and collects what it wrote.
Completed run_process(Command command, Process::Duration timeout);

// Where PATH has this program.
std::optional<std::filesystem::path> find_program(const std::string& name);

// The file that this process was started from.
std::filesystem::path this_program();

}  // namespace shakedown
