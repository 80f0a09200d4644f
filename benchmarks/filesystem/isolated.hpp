#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "benchmarks/parameter.hpp"
#include "platform/files.hpp"

// A call on a dead mount may never return, and its process may not even be killed. So only child processes touch the
// filesystem under test, and their parent can always walk away from them.
namespace shakedown::storage {

using Clock = std::chrono::steady_clock;
inline double seconds_since(Clock::time_point start) { return Seconds(Clock::now() - start).count(); }

// What terminals, launchers, schedulers and limits send. Children ignore these, and leave the answer to their parent.
inline constexpr std::array kEndingSignals{SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
                                           SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};

// Zeroed memory that later children share with this process.
class SharedMemory {
 public:
  explicit SharedMemory(std::size_t bytes);
  std::span<std::byte> bytes() const { return {mapping_.get(), size_}; }

 private:
  std::shared_ptr<std::byte> mapping_;
  std::size_t size_;
};

struct Message {
  int kind = 0;  // negative kinds are the channel's own
  std::string bytes;
};

// One end of the line between parent and child.
class Channel {
 public:
  explicit Channel(Descriptor socket = {}) : socket_(std::move(socket)) {}

  // What is sent to an end that has gone is lost. Safe in a signal handler.
  void send(int kind, std::string_view bytes = {}) const;
  // Whether receive() has something to say within `limit`. Safe in a signal handler.
  bool ready_within(std::chrono::milliseconds limit) const;
  // Empty if the other end has gone.
  std::optional<Message> receive() const;

 private:
  Descriptor socket_;
};

// In a child, before each call that may hang. `doing` is a literal: "writing". `extra` adds to the parent's patience.
void beat(const char* doing, Seconds extra = {});

// A forked child, which has none of our descriptors: one that is stuck must not hold a launcher's pipes open.
class Isolated {
 public:
  enum class Life {
    bound,  // killed when this object goes, or this process dies
    free    // in a session of its own, until its work is done
  };

  // `path` is what the child works on, for messages.
  Isolated(std::filesystem::path path, const std::function<void(const Channel&)>& work, Life life = Life::bound);
  ~Isolated();
  Isolated(const Isolated&) = delete;
  Isolated& operator=(const Isolated&) = delete;

  pid_t id() const { return id_; }
  const Channel& channel() const { return channel_; }
  // The child's next message. Throws the Fault that it threw, or one that says that it has died or has gone for
  // `patience` without a beat.
  Message receive(Seconds patience) const;

 private:
  std::filesystem::path path_;
  Life life_;
  SharedMemory pulse_;
  Channel channel_;
  pid_t id_ = 0;
};

}  // namespace shakedown::storage
