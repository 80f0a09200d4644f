#include "benchmarks/network/link.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "benchmarks/payload.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kWindow = 64;
constexpr std::size_t kPage = 4096;
constexpr int kTag = 0;

int count_of(std::span<const std::byte> message) { return static_cast<int>(message.size()); }

std::span<std::byte> page_aligned(std::span<std::byte> room, std::size_t bytes) {
  void* start = room.data();
  std::size_t space = room.size();
  return {static_cast<std::byte*>(std::align(kPage, bytes, start, space)), bytes};
}

}  // namespace

Link::Link(Communicator pair, std::size_t most_bytes)
    : pair_(std::move(pair)),
      peer_(1 - pair_.rank()),
      storage_(2 * (most_bytes + kPage)),
      outgoing_(page_aligned(std::span(storage_).first(most_bytes + kPage), most_bytes)),
      incoming_(page_aligned(std::span(storage_).last(most_bytes + kPage), most_bytes)) {}

void Link::send(std::span<const std::byte> message) const {
  if (!pair_.yields()) {
    MPI_Send(message.data(), count_of(message), MPI_BYTE, peer_, kTag, pair_.handle());
    return;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(message.data(), count_of(message), MPI_BYTE, peer_, kTag, pair_.handle(), &request);
  pair_.wait({&request, 1});
}

void Link::receive(std::span<std::byte> message) const {
  if (!pair_.yields()) {
    MPI_Recv(message.data(), count_of(message), MPI_BYTE, peer_, kTag, pair_.handle(), MPI_STATUS_IGNORE);
    return;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(message.data(), count_of(message), MPI_BYTE, peer_, kTag, pair_.handle(), &request);
  pair_.wait({&request, 1});
}

void Link::round_trip(std::size_t bytes) const {
  if (pair_.rank() == 0) send(outgoing_.first(bytes));
  receive(incoming_.first(bytes));
  if (pair_.rank() == 1) send(outgoing_.first(bytes));
}

void Link::window(std::size_t bytes, std::size_t messages, std::size_t stride) const {
  const bool sender = pair_.rank() == 0;
  const auto buffer = sender ? outgoing_ : incoming_;
  std::array<MPI_Request, kWindow> requests{};
  for (std::size_t i = 0; i < messages; ++i) {
    const auto message = buffer.subspan(i * stride, bytes);
    if (sender)
      MPI_Isend(message.data(), count_of(message), MPI_BYTE, peer_, kTag, pair_.handle(), &requests[i]);
    else
      MPI_Irecv(message.data(), count_of(message), MPI_BYTE, peer_, kTag, pair_.handle(), &requests[i]);
  }
  pair_.wait(std::span(requests).first(messages));
  std::array<std::byte, 1> acknowledgement{};
  if (sender)
    receive(acknowledgement);
  else
    send(acknowledgement);
}

void Link::load(std::size_t bytes) {
  ++loads_;
  Payload(2 * loads_ + pair_.rank()).fill(outgoing_.first(bytes));
  // The complement of what is due, so that even a single byte that never arrives is noticed.
  const auto incoming = incoming_.first(bytes);
  Payload(2 * loads_ + peer_).fill(incoming);
  for (std::byte& byte : incoming) byte = ~byte;
}

Verification Link::check_received(std::size_t bytes) const {
  const auto wrong = Payload(2 * loads_ + peer_).first_difference(incoming_.first(bytes));
  if (!wrong) return Verification::passed();
  return Verification::wrong_answer(
      fmt::format("byte {} of {} that {} received is not what was sent", *wrong, bytes, node_name()));
}

Transfers Link::latency(std::size_t bytes, const StoppingRule& rule) {
  load(bytes);
  const Samples seconds = time_work([&] { round_trip(bytes); }, rule, pair_);
  return {scaled(seconds, 0.5), agreed(check_received(bytes), pair_)};
}

Transfers Link::bandwidth(std::size_t bytes, const StoppingRule& rule) {
  const auto check = [&](std::size_t length) {
    return agreed(pair_.rank() == 0 ? Verification::passed() : check_received(length), pair_);
  };
  // As in OSU, the timed messages all share one buffer, where only the last can be checked.
  load(bytes);
  const Samples seconds = time_work([&] { window(bytes, kWindow, 0); }, rule, pair_);
  Transfers transfers{rates(static_cast<double>(kWindow * bytes), seconds), check(bytes)};
  if (!transfers.verification.ok()) return transfers;

  // So one more window gives each message data and a place of its own.
  const std::size_t messages = std::min(kWindow, incoming_.size() / bytes);
  load(messages * bytes);
  window(bytes, messages, bytes);
  transfers.verification = check(messages * bytes);
  return transfers;
}

}  // namespace shakedown
