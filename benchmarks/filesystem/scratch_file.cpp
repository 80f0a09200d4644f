#include "benchmarks/filesystem/scratch_file.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <system_error>

namespace shakedown {
namespace {

// What terminals, launchers, schedulers and limits send.
constexpr std::array kSignals{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

// All that the handler needs, ready made, since it may not allocate.
struct {
  std::array<struct sigaction, NSIG> earlier{};
  std::atomic<pthread_t> owner;
  std::atomic<const char*> directory = nullptr;
  std::atomic<const char*> file = nullptr;
} guard;

void remove_scratch() {
  if (const char* file = guard.file) unlink(file);
  if (const char* directory = guard.directory) rmdir(directory);
}

void remove_and_resend(int signal) {
  // Only the thread that does the I/O is sure not to be making the file again at this moment.
  if (pthread_equal(guard.owner, pthread_self()) == 0) {
    pthread_kill(guard.owner, signal);
    return;
  }
  remove_scratch();
  sigaction(signal, &guard.earlier[signal], nullptr);
  raise(signal);
}

void catch_signals() {
  guard.owner = pthread_self();
  for (const int signal : kSignals) {
    struct sigaction action{};
    // Ignored, a file size limit becomes an error like any other.
    action.sa_handler = signal == SIGXFSZ ? SIG_IGN : remove_and_resend;
    action.sa_flags = SA_RESTART;
    sigaction(signal, nullptr, &guard.earlier[signal]);
    if (guard.earlier[signal].sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

void release_signals() {
  guard.file = guard.directory = nullptr;
  for (const int signal : kSignals) sigaction(signal, &guard.earlier[signal], nullptr);
}

// While it lives, signals to this thread wait.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier_);
  }
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

 private:
  sigset_t earlier_{};
};

}  // namespace

ScratchFile::ScratchFile(const std::filesystem::path& parent) {
  if (guard.directory.load()) throw std::logic_error("a scratch file exists already");
  const SignalsHeld held;
  catch_signals();
  std::string name = parent / "shakedown-XXXXXX";
  if (!mkdtemp(name.data())) {
    const int error = errno;
    release_signals();
    throw std::system_error(error, std::generic_category(), "cannot make a directory in " + parent.string());
  }
  directory_ = name;
  path_ = directory_ / "data";
  guard.directory = directory_.c_str();
  guard.file = path_.c_str();
}

ScratchFile::~ScratchFile() {
  remove_scratch();
  release_signals();
}

}  // namespace shakedown
