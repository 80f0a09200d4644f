#include "platform/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <system_error>

namespace shakedown {
namespace {

constexpr int kPollMilliseconds = 10;
constexpr long kPidfdOpen = 434;  // on every architecture; older C libraries lack its name

std::vector<std::string> environment_with(const std::map<std::string, std::string>& additions) {
  std::vector<std::string> entries;
  for (char* const* entry = environ; *entry; ++entry)
    if (!additions.contains({*entry, std::strcspn(*entry, "=")})) entries.emplace_back(*entry);
  for (const auto& [name, value] : additions) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> null_ended(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::string Ending::describe() const {
  if (signal != 0) return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", status);
}

// posix_spawn cannot ask for a signal on the parent's death. `failure` closes when the child starts its program, or
// carries errno if it cannot; its group exists by then.
Process::Process(Command command) : command_(std::move(command)) {
  std::vector<std::string> environment = environment_with(command_.environment);
  const std::vector<char*> envp = null_ended(environment);
  const std::vector<char*> argv = null_ended(command_.arguments);
  const Descriptor nothing("/dev/null", O_RDONLY);
  Pipe failure;
  const pid_t parent = getpid();
  // If whoever started us ignored this signal, the kernel would discard the child's exit status.
  std::signal(SIGCHLD, SIG_DFL);

  id_ = fork();
  if (id_ < 0) throw_errno("cannot start " + command_.arguments.front());
  if (id_ == 0) {
    setpgid(0, 0);
    std::signal(SIGTERM, SIG_DFL);
    // Outside the terminal's foreground group, writing to it could otherwise stop the child.
    std::signal(SIGTTOU, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(nothing.get(), STDIN_FILENO);
    if (command_.on_output) dup2(output_.writer.get(), STDOUT_FILENO);
    if (command_.on_error) dup2(error_.writer.get(), STDERR_FILENO);
    if (getppid() == parent) execvpe(argv.front(), argv.data(), envp.data());
    const auto reason = static_cast<char>(errno);
    _exit(write(failure.writer.get(), &reason, 1) == 1 ? 127 : 126);
  }

  failure.writer = {};
  fcntl(failure.reader.get(), F_SETFL, 0);
  const std::string reason = failure.reader.read_all();
  if (reason.empty()) return;
  waitpid(id_, nullptr, 0);
  throw std::system_error(reason.front(), std::generic_category(), "cannot start " + command_.arguments.front());
}

Process::~Process() {
  // What these refer to may be gone already.
  command_.on_output = command_.on_error = [](std::string_view) {};
  stop();
}

void Process::pass_on_output() const {
  // A child that writes without end must not keep us here.
  constexpr std::size_t kMostInPipe = 1 << 20;
  if (const std::string text = output_.reader.read_all(kMostInPipe); !text.empty()) command_.on_output(text);
  if (const std::string text = error_.reader.read_all(kMostInPipe); !text.empty()) command_.on_error(text);
}

void Process::reap_if_ended() {
  siginfo_t child{};
  if (waitid(P_PID, id_, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid == 0) return;
  // Until the child is reaped its id, and so its group's, cannot pass to a stranger.
  kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
  ending_ = child.si_code == CLD_EXITED ? Ending{.status = child.si_status} : Ending{.signal = child.si_status};
}

std::optional<Ending> Process::wait_for(Duration limit) {
  const auto start = std::chrono::steady_clock::now();
  while (!ending_) {
    reap_if_ended();
    pass_on_output();
    if (ending_ || std::chrono::steady_clock::now() - start >= limit) break;
    // This wakes the wait as soon as the child ends. Before Linux 5.3 it is -1, which poll ignores.
    const Descriptor child(static_cast<int>(syscall(kPidfdOpen, id_, 0)), "a child process");
    std::array<pollfd, 3> pipes{{{output_.reader.get(), POLLIN}, {error_.reader.get(), POLLIN}, {child.get(), POLLIN}}};
    poll(pipes.data(), pipes.size(), kPollMilliseconds);
  }
  return ending_;
}

Ending Process::stop(Duration grace) {
  if (const std::optional<Ending> ending = wait_for({})) return *ending;
  kill(-id_, SIGTERM);
  kill(-id_, SIGCONT);
  if (!wait_for(grace)) kill(-id_, SIGKILL);
  Ending ending = wait_for(std::chrono::seconds(5)).value_or(Ending{.signal = SIGKILL});
  ending.stopped = true;
  ending_ = ending;
  return ending;
}

Completed run_process(Command command, Process::Duration timeout) {
  Completed completed;
  command.on_output = [&](std::string_view text) { completed.output += text; };
  command.on_error = [&](std::string_view text) { completed.error += text; };
  Process process(std::move(command));
  process.wait_for(timeout);
  completed.ending = process.stop();
  return completed;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::filesystem::path program = std::filesystem::path(folder) / name;
    if (access(program.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(program)) return program;
  }
  return std::nullopt;
}

std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace shakedown
