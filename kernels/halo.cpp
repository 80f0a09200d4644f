#include "kernels/halo.hpp"

#include <algorithm>

namespace shakedown::qcd {

using Clock = std::chrono::steady_clock;

void HaloExchange::start(std::span<const Face> faces, const void* outgoing, void* incoming, Way way) {
  constexpr std::size_t kLargestMessage = std::size_t{1} << 30;
  int tag = 0;
  for (const Face& face : faces) {
    const int from = way == Way::forwards ? face.from_rank : face.to_rank;
    const int to = way == Way::forwards ? face.to_rank : face.from_rank;
    const std::size_t end = (std::size_t{face.start} + face.sites) * site_bytes_;
    for (std::size_t offset = face.start * site_bytes_; offset < end; offset += kLargestMessage, ++tag) {
      const int bytes = static_cast<int>(std::min(kLargestMessage, end - offset));
      MPI_Irecv(static_cast<char*>(incoming) + offset, bytes, MPI_BYTE, from, tag, ranks_.handle(),
                &requests_.emplace_back());
      MPI_Isend(static_cast<const char*>(outgoing) + offset, bytes, MPI_BYTE, to, tag, ranks_.handle(),
                &requests_.emplace_back());
    }
  }
}

void HaloExchange::progress() {
  if (requests_.empty()) return;
  int done = 0;
  MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
  if (done != 0) requests_.clear();
}

void HaloExchange::wait() {
  if (requests_.empty()) return;
  const Clock::time_point start = Clock::now();
  ranks_.wait(requests_);
  requests_.clear();
  waits_.halos += Clock::now() - start;
}

double HaloExchange::sum(double value) {
  if (ranks_.size() == 1) return value;
  const Clock::time_point start = Clock::now();
  const double total = ranks_.sum(value);
  waits_.reductions += Clock::now() - start;
  return total;
}

}  // namespace shakedown::qcd
