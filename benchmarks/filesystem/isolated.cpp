#include "benchmarks/filesystem/isolated.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "benchmarks/filesystem/fault.hpp"
#include "platform/system_files.hpp"
#include "store/quantity.hpp"

namespace shakedown::storage {
namespace {

constexpr int kFaultMessage = -1;
constexpr std::chrono::milliseconds kTick(100);
// Time in which the parent itself stood still, as in a suspended job, is not the filesystem's.
constexpr double kLongestTick = 1;
constexpr double kDyingSeconds = 0.3;

struct Pulse {
  std::atomic<std::uint64_t> beats = 0;
  std::atomic<const char*> doing = "looking it up";  // a literal is at the same address in both processes
  std::atomic<double> extra = 0;
};

Pulse* own_pulse = nullptr;

Pulse* pulse_in(const SharedMemory& memory) { return reinterpret_cast<Pulse*>(memory.bytes().data()); }

// Calls `move` until it has moved every byte. False if the other end has gone.
template <class Byte, class Move>
bool move_all(std::span<Byte> bytes, Move move) {
  while (!bytes.empty()) {
    const ssize_t count = move(bytes.data(), bytes.size());
    if (count > 0)
      bytes = bytes.subspan(count);
    else if (count == 0 || errno != EINTR)
      return false;
  }
  return true;
}

// Gives the new number of `socket`, which is clear of the standard streams.
int close_all_but(int socket) {
  const int kept = fcntl(socket, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  for (const std::string& name : SystemFiles("/").names_in("/proc/self/fd"))
    if (const int descriptor = std::stoi(name); descriptor != kept) close(descriptor);
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) open("/dev/null", O_RDWR);
  return kept;
}

[[noreturn]] void be_child(int socket, const std::function<void(const Channel&)>& work) noexcept {
  const Channel parent(Descriptor(close_all_but(socket), "the line to the parent"));
  try {
    work(parent);
  } catch (const Fault& fault) {
    parent.send(kFaultMessage, encoded(fault));
  } catch (const std::exception& error) {
    parent.send(kFaultMessage, encoded({"", error.what(), Outcome::error, Culprit::node}));
  }
  _exit(0);
}

}  // namespace

SharedMemory::SharedMemory(std::size_t bytes) : size_(bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw_errno("cannot map shared memory");
  mapping_.reset(static_cast<std::byte*>(start), [bytes](std::byte* mapping) { munmap(mapping, bytes); });
}

void Channel::send(int kind, std::string_view bytes) const {
  const auto put = [&](const void* data, std::size_t size) { return ::send(socket_.get(), data, size, MSG_NOSIGNAL); };
  const std::array header{kind, static_cast<int>(bytes.size())};
  if (move_all(std::span<const std::byte>(std::as_bytes(std::span(header))), put)) move_all(std::span(bytes), put);
}

bool Channel::ready_within(std::chrono::milliseconds limit) const {
  pollfd line{socket_.get(), POLLIN};
  return poll(&line, 1, static_cast<int>(limit.count())) > 0;
}

std::optional<Message> Channel::receive() const {
  const auto get = [&](void* data, std::size_t size) { return read(socket_.get(), data, size); };
  std::array<int, 2> header{};
  if (!move_all(std::span<std::byte>(std::as_writable_bytes(std::span(header))), get)) return std::nullopt;
  Message message{header[0], std::string(header[1], '\0')};
  return move_all(std::span(message.bytes), get) ? std::optional(std::move(message)) : std::nullopt;
}

void beat(const char* doing, Seconds extra) {
  if (!own_pulse) return;
  constexpr auto kRelaxed = std::memory_order_relaxed;
  own_pulse->doing.store(doing, kRelaxed);
  own_pulse->extra.store(extra.count(), kRelaxed);
  own_pulse->beats.store(own_pulse->beats.load(kRelaxed) + 1, kRelaxed);
}

Isolated::Isolated(std::filesystem::path path, const std::function<void(const Channel&)>& work, Life life)
    : path_(std::move(path)), life_(life), pulse_(sizeof(Pulse)) {
  std::construct_at(pulse_in(pulse_));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("cannot make a socket");
  channel_ = Channel(Descriptor(ends[0], "the line to a child"));
  const Descriptor far_end(ends[1], "the line to the parent");

  // The child must not run the parent's handlers.
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier);
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ == 0) {
    for (const int signal : kEndingSignals) std::signal(signal, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);  // a file size limit becomes an error like any other
  }
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  if (id_ < 0) throw_errno("cannot start a process");
  if (id_ > 0) return;

  if (life == Life::free)
    setsid();
  else if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
    _exit(1);
  own_pulse = pulse_in(pulse_);
  be_child(far_end.get(), work);
}

Isolated::~Isolated() {
  const auto runs = [&] { return waitpid(id_, nullptr, WNOHANG) == 0; };
  if (!runs()) return;
  if (life_ == Life::bound) kill(id_, SIGKILL);
  for (const auto start = Clock::now(); runs() && seconds_since(start) < kDyingSeconds;)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

Message Isolated::receive(Seconds patience) const {
  const Pulse& pulse = *pulse_in(pulse_);
  std::uint64_t beats = pulse.beats;
  double silence = 0;
  for (auto last = Clock::now(); !channel_.ready_within(kTick);) {
    silence += std::min(seconds_since(std::exchange(last, Clock::now())), kLongestTick);
    if (const std::uint64_t now = pulse.beats; std::exchange(beats, now) != now) silence = 0;
    if (const double limit = patience.count() + pulse.extra; silence >= limit)
      throw Fault("hung_mount",
                  fmt::format("{} gave no answer for {} while {}", path_.string(), format_quantity(limit, "s"),
                              pulse.doing.load()),
                  Outcome::timeout);
  }
  std::optional<Message> message = channel_.receive();
  if (!message)
    throw Fault("", fmt::format("the process that worked on {} died while {}", path_.string(), pulse.doing.load()),
                Outcome::error, Culprit::node);
  if (message->kind == kFaultMessage) throw decoded_fault(message->bytes);
  return std::move(*message);
}

}  // namespace shakedown::storage
