#include "benchmarks/network/collective_calls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "benchmarks/network/mean_time.hpp"
#include "benchmarks/payload.hpp"

namespace shakedown {
namespace {

// Ranks that share a core must use the form that lets them give it up.
template <class Blocking, class Starting, class... Parameters>
void call(const Communicator& ranks, Blocking blocking, Starting starting, Parameters... parameters) {
  if (!ranks.yields()) {
    blocking(parameters..., ranks.handle());
    return;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  starting(parameters..., ranks.handle(), &request);
  ranks.wait({&request, 1});
}

template <class Work>
Samples time_calls(const Communicator& ranks, const Buffers& buffers, std::size_t bytes, const StoppingRule& rule,
                   Work work) {
  const auto timed = [&] {
    const double seconds = seconds_of([&] {
      buffers.stage_out(0, bytes);
      work(buffers.outgoing().data(), buffers.incoming().data());
      buffers.stage_in(0, bytes);
    });
    ranks.barrier();
    return seconds;
  };
  return mean_time(timed, {rule.limit}, ranks);
}

Verification verdict(const Communicator& ranks, bool right, const std::string& what) {
  return agreed(
      right ? Verification::passed() : Verification::wrong_answer(fmt::format("{} got {}", node_name(), what)), ranks);
}

}  // namespace

Transfers time_barrier(const Communicator& ranks, const StoppingRule& rule) {
  return {mean_time([&] { return seconds_of([&] { ranks.barrier(); }); }, {rule.limit}, ranks), Verification::passed()};
}

Transfers time_allreduce(const Communicator& ranks, const Buffers& buffers, std::size_t bytes,
                         const StoppingRule& rule) {
  // Small whole numbers, whose sum is exact in any order.
  constexpr std::size_t kPeriod = 13;
  const auto term = [&](std::size_t rank, std::size_t index) {
    return 1 + (rank * (index % kPeriod + 1) + index + bytes) % kPeriod;
  };
  const std::size_t count = bytes / sizeof(float);
  buffers.write(bytes, [&](std::span<std::byte> outgoing, std::span<std::byte> incoming) {
    for (std::size_t index = 0; index < count; ++index) {
      const auto value = static_cast<float>(term(ranks.rank(), index));
      std::memcpy(&outgoing[index * sizeof value], &value, sizeof value);
    }
    std::ranges::fill(incoming, std::byte{0});
  });
  const Samples seconds = time_calls(ranks, buffers, bytes, rule, [&](const void* outgoing, void* incoming) {
    call(ranks, MPI_Allreduce, MPI_Iallreduce, outgoing, incoming, static_cast<int>(count), MPI_FLOAT, MPI_SUM);
  });

  std::array<float, kPeriod> sums{};
  for (std::size_t index = 0; index < kPeriod; ++index)
    for (int rank = 0; rank < ranks.size(); ++rank) sums.at(index) += static_cast<float>(term(rank, index));
  const std::span<const std::byte> result = buffers.read(bytes);
  std::size_t index = 0;
  for (float value = 0; index < count; ++index) {
    std::memcpy(&value, &result[index * sizeof value], sizeof value);
    if (value != sums.at(index % kPeriod)) break;
  }
  return {seconds, verdict(ranks, index == count, fmt::format("a wrong sum in element {} of {}", index, count))};
}

Transfers time_alltoall(const Communicator& ranks, const Buffers& buffers, std::size_t bytes,
                        const StoppingRule& rule) {
  const auto payload = [&](std::uint64_t from, std::uint64_t to) {
    return Payload((bytes * ranks.size() + from) * ranks.size() + to);
  };
  const std::size_t total = bytes * ranks.size();
  buffers.write(total, [&](std::span<std::byte> outgoing, std::span<std::byte> incoming) {
    for (int other = 0; other < ranks.size(); ++other) {
      payload(ranks.rank(), other).fill(outgoing.subspan(other * bytes, bytes));
      payload(other, ranks.rank()).fill(incoming.subspan(other * bytes, bytes));
    }
    for (std::byte& byte : incoming) byte = ~byte;
  });
  const int count = static_cast<int>(bytes);
  const Samples seconds = time_calls(ranks, buffers, total, rule, [&](const void* outgoing, void* incoming) {
    call(ranks, MPI_Alltoall, MPI_Ialltoall, outgoing, count, MPI_BYTE, incoming, count, MPI_BYTE);
  });

  const std::span<const std::byte> result = buffers.read(total);
  int other = 0;
  while (other < ranks.size() && !payload(other, ranks.rank()).first_difference(result.subspan(other * bytes, bytes)))
    ++other;
  return {seconds, verdict(ranks, other == ranks.size(), fmt::format("other data than rank {} sent", other))};
}

}  // namespace shakedown
