#include "benchmarks/network/victims.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "benchmarks/network/mean_time.hpp"
#include "benchmarks/network/pairing.hpp"
#include "benchmarks/payload.hpp"

namespace shakedown {
namespace {

constexpr int kOrders = 30;

// Times from 10 ns to an hour, to 1%, in a form that ranks can add up.
class Histogram {
 public:
  void add(double seconds) {
    const double bin = std::clamp(std::log(seconds / kShortest) / kStep, 0.0, static_cast<double>(kBins - 1));
    ++numbers_[static_cast<std::size_t>(bin)];
    ++numbers_[kBins];
    numbers_[kBins + 1] += seconds;
  }

  StepTimes over(const Communicator& ranks) && {
    ranks.sum(numbers_);
    std::size_t bin = 0;
    for (double below = numbers_[0]; below < 0.99 * numbers_[kBins];) below += numbers_[++bin];
    return {numbers_[kBins + 1] / numbers_[kBins], kShortest * std::exp((static_cast<double>(bin) + 0.5) * kStep)};
  }

 private:
  static constexpr double kShortest = 1e-8;
  static constexpr double kStep = 0.01;
  static constexpr std::size_t kBins = 2660;
  std::vector<double> numbers_ = std::vector<double>(kBins + 2);  // the bins, then the count and the sum
};

class Ring {
 public:
  Ring(const Communicator& ranks, VictimTest test, std::uint64_t seed)
      : ranks_(ranks),
        seed_(seed * ranks.size()),
        messages_(test == VictimTest::ring_bandwidth ? 8 : 1),
        bytes_(test == VictimTest::ring_bandwidth ? kRingBytes / 2 / messages_ : 8),
        outgoing_(messages_ * bytes_),
        incoming_{outgoing_, outgoing_},
        requests_(4 * messages_) {
    std::vector<int> order(ranks.size());
    std::iota(order.begin(), order.end(), 0);
    order = shuffled(order, seed);
    const auto place = std::ranges::find(order, ranks.rank()) - order.begin();
    neighbours_ = {order[(place + 1) % ranks.size()], order[(place + ranks.size() - 1) % ranks.size()]};
    Payload(seed_ + ranks.rank()).fill(outgoing_);
  }

  void exchange() {
    auto request = requests_.begin();
    const int count = static_cast<int>(bytes_);
    for (int side = 0; side < 2; ++side)
      for (std::size_t i = 0; i < messages_; ++i)
        MPI_Irecv(&incoming_.at(side)[i * bytes_], count, MPI_BYTE, neighbours_.at(side), side, ranks_.handle(),
                  &*request++);
    for (int side = 0; side < 2; ++side)
      for (std::size_t i = 0; i < messages_; ++i)
        MPI_Isend(&outgoing_[i * bytes_], count, MPI_BYTE, neighbours_.at(side), 1 - side, ranks_.handle(),
                  &*request++);
    ranks_.wait(requests_);
  }

  bool arrived_intact() const {
    return !Payload(seed_ + neighbours_[0]).first_difference(incoming_[0]) &&
           !Payload(seed_ + neighbours_[1]).first_difference(incoming_[1]);
  }

 private:
  const Communicator& ranks_;
  std::uint64_t seed_;
  std::size_t messages_;
  std::size_t bytes_;
  std::array<int, 2> neighbours_{};
  std::vector<std::byte> outgoing_;
  std::array<std::vector<std::byte>, 2> incoming_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

StepTimes time_victims(VictimTest test, const Communicator& all, const Communicator& ring, Seconds limit,
                       std::uint64_t seed) {
  // The steps that go between two looks at the clock. The first such batch on each ring is a warm-up.
  const int batch = test == VictimTest::ring_bandwidth ? 1 : 20;
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] { return Seconds(all.max(Seconds(std::chrono::steady_clock::now() - start).count())); };
  Histogram times;
  bool right = true;
  for (int order = 1; order <= kOrders && (order == 1 || elapsed() < limit); ++order) {
    Ring neighbours(ring, test, seed * kOrders + order);
    const auto step = [&] {
      if (test == VictimTest::allreduce) {
        right &= ring.sum(order) == static_cast<double>(order) * ring.size();
        return;
      }
      neighbours.exchange();
      if (test == VictimTest::ring_bandwidth) ring.barrier();
    };
    for (int count = 0; count < batch; ++count) step();
    do {
      for (int count = 0; count < batch; ++count)
        times.add(seconds_of(step) / (test == VictimTest::ring_latency ? 2 : 1));
    } while (elapsed() < limit * order / kOrders);
    right &= test == VictimTest::allreduce || neighbours.arrived_intact();
  }
  StepTimes result = std::move(times).over(all);
  result.verification = agreed(
      right ? Verification::passed() : Verification::wrong_answer(node_name() + " received other data than was sent"),
      all);
  return result;
}

}  // namespace shakedown
