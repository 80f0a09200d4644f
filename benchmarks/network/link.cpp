#include "benchmarks/network/link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "benchmarks/network/mean_time.hpp"

namespace shakedown {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kWindow = 64;
constexpr int kTag = 0;
// A window that lasts this long fills any pipe, so on a slow link it need not have all of its messages.
constexpr Seconds kLongWindow = Effort::kLong;
constexpr std::size_t kLargeMessage = 64 << 10;
constexpr int kLeastRoundTrips = 50;
constexpr int kLeastWindows = 6;
constexpr std::size_t kMostRoundTrips = 1 << 16;

int count_of(std::span<const std::byte> message) { return static_cast<int>(message.size()); }

double percentile(std::span<float> values, double share) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(std::ceil(share * static_cast<double>(values.size()))) - 1;
  std::ranges::nth_element(values, at);
  return *at;
}

}  // namespace

Link::Link(Communicator ranks, int peer, const Buffers& buffers)
    : ranks_(std::move(ranks)), peer_(peer), first_(ranks_.rank() < peer), buffers_(&buffers) {}

void Link::send(std::span<const std::byte> message) const {
  if (!ranks_.yields()) {
    MPI_Send(message.data(), count_of(message), MPI_BYTE, peer_, kTag, ranks_.handle());
    return;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(message.data(), count_of(message), MPI_BYTE, peer_, kTag, ranks_.handle(), &request);
  ranks_.wait({&request, 1});
}

void Link::receive(std::span<std::byte> message) const {
  if (!ranks_.yields()) {
    MPI_Recv(message.data(), count_of(message), MPI_BYTE, peer_, kTag, ranks_.handle(), MPI_STATUS_IGNORE);
    return;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(message.data(), count_of(message), MPI_BYTE, peer_, kTag, ranks_.handle(), &request);
  ranks_.wait({&request, 1});
}

void Link::round_trip(std::size_t bytes) const {
  const auto pass_on = [&] {
    buffers_->stage_out(0, bytes);
    send(buffers_->outgoing().first(bytes));
  };
  if (first_) pass_on();
  receive(buffers_->incoming().first(bytes));
  buffers_->stage_in(0, bytes);
  if (!first_) pass_on();
}

void Link::window(std::size_t bytes, std::size_t messages, Flow flow, std::size_t stride) const {
  std::array<MPI_Request, 2 * kWindow> requests;  // NOLINT(*-member-init): clearing it would be timed
  const int count = static_cast<int>(bytes);
  const std::size_t arriving = receives(flow) ? messages : 0;
  const std::size_t leaving = sends(flow) ? messages : 0;
  for (std::size_t i = 0; i < arriving; ++i)
    MPI_Irecv(&buffers_->incoming()[i * stride], count, MPI_BYTE, peer_, kTag, ranks_.handle(), &requests[i]);
  for (std::size_t i = 0; i < leaving; ++i) {
    buffers_->stage_out(i * stride, bytes);
    MPI_Isend(&buffers_->outgoing()[i * stride], count, MPI_BYTE, peer_, kTag, ranks_.handle(),
              &requests[arriving + i]);
  }
  // OSU's two ends wait in opposite orders, and that changes the figure.
  if (leaving > 0 && first_) ranks_.wait(std::span(requests).subspan(arriving, leaving));
  if (arriving > 0) ranks_.wait(std::span(requests).first(arriving));
  if (leaving > 0 && !first_) ranks_.wait(std::span(requests).subspan(arriving, leaving));
  for (std::size_t i = 0; i < arriving; ++i) buffers_->stage_in(i * stride, bytes);
  if (flow == Flow::both) return;
  std::array<std::byte, 1> acknowledgement{};
  if (leaving > 0)
    receive(acknowledgement);
  else
    send(acknowledgement);
}

std::size_t Link::window_length(std::size_t bytes, Flow flow, const StoppingRule& rule) const {
  if (bytes < kLargeMessage) return kWindow;
  const double longest = std::max(rule.limit, kLongWindow).count();
  // The first message may have to wait for a connection, and any one for the operating system.
  double shortest = HUGE_VAL;
  for (int trial = 0; trial < 3 && shortest * kWindow > longest; ++trial)
    shortest = std::min(shortest, ranks_.max(seconds_of([&] { window(bytes, 1, flow); })));
  return static_cast<std::size_t>(std::clamp(std::ceil(longest / shortest), 1.0, double{kWindow}));
}

void Link::load(std::size_t bytes) {
  ++loads_;
  buffers_->load(bytes, seed_of(ranks_.rank()), seed_of(peer_));
}

Verification Link::check_received(std::size_t bytes, Flow flow) const {
  const auto wrong = receives(flow) ? buffers_->first_difference(bytes, seed_of(peer_)) : std::nullopt;
  return agreed(wrong ? Verification::wrong_answer(fmt::format("byte {} of {} that {} received is not what was sent",
                                                               *wrong, bytes, node_name()))
                      : Verification::passed(),
                ranks_);
}

Latencies Link::latency(std::size_t bytes, const StoppingRule& rule) {
  load(bytes);
  round_trip(bytes);
  // The latest round trips. As in OSU, each is timed by itself, and the figure includes one reading of the clock.
  std::vector<float> trips(first_ ? kMostRoundTrips : 0);
  std::size_t count = 0;
  const auto timed_trip = [&] {
    if (!first_) {
      round_trip(bytes);
      return 0.0;
    }
    const double seconds = seconds_of([&] { round_trip(bytes); }) / 2;
    trips[count++ % kMostRoundTrips] = static_cast<float>(seconds);
    return seconds;
  };
  Latencies result{
      {mean_time(timed_trip, {rule.limit, kLeastRoundTrips}, ranks_, first_), check_received(bytes, Flow::both)}};
  // The first tenth was the warm-up.
  const auto kept = count < trips.size() ? std::span(trips).first(count).subspan(count / 10) : std::span(trips);
  result.median = ranks_.max(first_ ? percentile(kept, 0.5) : 0);
  result.slowest_percent = ranks_.max(first_ ? percentile(kept, 0.99) : 0);
  return result;
}

Transfers Link::windows(std::size_t bytes, Flow flow, const StoppingRule& rule, bool by_slowest) {
  const std::size_t length = window_length(bytes, flow, rule);
  const auto work = [&] { window(bytes, length, flow); };
  // As in OSU, the timed messages all share one buffer, where only the last can be checked.
  load(bytes);
  const Samples seconds = by_slowest ? time_work(work, rule, ranks_)
                                     : mean_time([&] { return seconds_of(work); }, {rule.limit, kLeastWindows}, ranks_,
                                                 flow == Flow::both ? first_ : sends(flow));
  const int senders = flow == Flow::both ? ranks_.size() : ranks_.size() / 2;
  Transfers transfers{rates(static_cast<double>(length * bytes) * senders, seconds), check_received(bytes, flow)};

  // So one more window gives each message data and a place of its own.
  const std::size_t messages = std::min(length, buffers_->incoming().size() / bytes);
  if (!transfers.verification.ok() || messages < 2) return transfers;
  load(messages * bytes);
  window(bytes, messages, flow, bytes);
  transfers.verification = check_received(messages * bytes, flow);
  return transfers;
}

Transfers Link::bandwidth(std::size_t bytes, Flow flow, const StoppingRule& rule) {
  return windows(bytes, flow, rule, false);
}

Transfers Link::bandwidth_of_slowest(std::size_t bytes, Flow flow, const StoppingRule& rule) {
  return windows(bytes, flow, rule, true);
}

std::uint64_t Link::send_known_volume(std::size_t each, Seconds time, std::uint64_t most) const {
  const auto start = Clock::now();
  std::uint64_t sent = 0;
  do {
    round_trip(each);
    sent += each;
  } while (sent < most && Seconds(ranks_.max(Seconds(Clock::now() - start).count())) < time);
  return sent;
}

}  // namespace shakedown
