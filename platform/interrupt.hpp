#pragma once

namespace shakedown {

// From now on SIGINT, SIGTERM and SIGHUP only make interrupted() true, and writing to a closed pipe is only an error.
// Under nohup, SIGHUP stays ignored.
void catch_interrupts();

bool interrupted();

}  // namespace shakedown
