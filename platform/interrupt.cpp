#include "platform/interrupt.hpp"

#include <csignal>
#include <initializer_list>

namespace shakedown {
namespace {

volatile std::sig_atomic_t caught = 0;

void note(int signal) {
  if (signal != SIGPIPE) caught = 1;
}

}  // namespace

void catch_interrupts() {
  // A handler, unlike SIG_IGN, is not handed down to the programs that we start.
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) std::signal(signal, note);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) std::signal(SIGHUP, note);
}

bool interrupted() { return caught != 0; }

}  // namespace shakedown
