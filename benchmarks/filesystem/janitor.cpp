#include "benchmarks/filesystem/janitor.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "benchmarks/filesystem/scratch.hpp"

namespace shakedown::storage {
namespace {

// After this the process ends, and the janitor carries on alone.
constexpr std::chrono::seconds kWaitAtSignal(4);
// A janitor on a dead mount is in nobody's way, but does not stay for ever if it can be killed at all.
constexpr unsigned kLongestSweepSeconds = 3600;

// All that the handler needs, ready made, since it may not allocate.
struct {
  std::array<struct sigaction, NSIG> earlier{};
  std::atomic<pthread_t> owner;
  std::atomic<const Channel*> janitor = nullptr;
  std::atomic<pid_t> worker = 0;
} guard;

void sweep_and_resend(int signal) {
  // The owner must stand still, or it would report the worker's death as a fault.
  if (pthread_equal(guard.owner, pthread_self()) == 0) {
    pthread_kill(guard.owner, signal);
    return;
  }
  if (const pid_t worker = guard.worker; worker > 0) kill(worker, SIGKILL);
  guard.janitor.load()->send(0);
  guard.janitor.load()->ready_within(kWaitAtSignal);
  sigaction(signal, &guard.earlier[signal], nullptr);
  raise(signal);
}

void wait_and_sweep(const Channel& parent, const std::filesystem::path& path, const std::vector<std::string>& names) {
  parent.receive();
  std::signal(SIGALRM, SIG_DFL);
  alarm(kLongestSweepSeconds);
  const Directory top(path);
  for (const std::string& name : names) remove_scratch(top, name);
  parent.send(0);
}

}  // namespace

Janitor::Janitor(const std::filesystem::path& path, const std::vector<std::string>& names)
    : process_(path, [&](const Channel& parent) { wait_and_sweep(parent, path, names); }, Isolated::Life::free) {
  guard.owner = pthread_self();
  guard.janitor = &process_.channel();
  for (const int signal : kEndingSignals) {
    struct sigaction action{};
    action.sa_handler = sweep_and_resend;
    action.sa_flags = SA_RESTART;
    sigfillset(&action.sa_mask);
    sigaction(signal, nullptr, &guard.earlier[signal]);
    if (guard.earlier[signal].sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);
  }
}

Janitor::~Janitor() {
  for (const int signal : kEndingSignals) sigaction(signal, &guard.earlier[signal], nullptr);
  process_.channel().send(0);
}

void Janitor::mind(pid_t worker) { guard.worker = worker; }

void Janitor::sweep(Seconds patience) const {
  process_.channel().send(0);
  process_.receive(patience);
}

}  // namespace shakedown::storage
