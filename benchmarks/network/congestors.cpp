#include "benchmarks/network/congestors.hpp"

#include <utility>

namespace shakedown {
namespace {

constexpr int kBytes = 4096;
constexpr int kBurstsBetweenLooks = 16;

}  // namespace

Congestors::Congestors(Communicator ranks, Congestion kind)
    : ranks_(std::move(ranks)),
      kind_(kind),
      outgoing_(std::size_t{kBytes} * ranks_.size()),
      incoming_(outgoing_.size()) {
  if (kind != Congestion::one_sided_incast && kind != Congestion::one_sided_broadcast) return;
  void* memory = nullptr;
  MPI_Comm_set_errhandler(ranks_.handle(), MPI_ERRORS_RETURN);
  const int status =
      MPI_Win_allocate(std::ssize(incoming_), 1, MPI_INFO_NULL, ranks_.handle(), static_cast<void*>(&memory), &window_);
  MPI_Comm_set_errhandler(ranks_.handle(), MPI_ERRORS_ARE_FATAL);
  if (ranks_.all(status == MPI_SUCCESS))
    MPI_Win_lock_all(0, window_);
  else
    window_ = MPI_WIN_NULL;
}

Congestors::~Congestors() {
  if (window_ == MPI_WIN_NULL) return;
  MPI_Win_unlock_all(window_);
  MPI_Win_free(&window_);
}

void Congestors::burst() {
  const int rank = ranks_.rank();
  if (window_ != MPI_WIN_NULL) {
    if (rank == 0) return;
    if (kind_ == Congestion::one_sided_incast)
      MPI_Put(outgoing_.data(), kBytes, MPI_BYTE, 0, MPI_Aint{kBytes} * rank, kBytes, MPI_BYTE, window_);
    else
      MPI_Get(incoming_.data(), kBytes, MPI_BYTE, 0, 0, kBytes, MPI_BYTE, window_);
    MPI_Win_flush(0, window_);
    return;
  }
  const auto flows = [&](int from, int to) {
    return kind_ == Congestion::alltoall || (kind_ == Congestion::one_sided_broadcast ? from : to) == 0;
  };
  std::vector<MPI_Request> requests;
  for (int step = 1; step < ranks_.size(); ++step) {
    const int other = (rank + step) % ranks_.size();
    const std::size_t place = std::size_t{kBytes} * other;
    if (flows(other, rank))
      MPI_Irecv(&incoming_[place], kBytes, MPI_BYTE, other, 0, ranks_.handle(), &requests.emplace_back());
    if (flows(rank, other))
      MPI_Isend(&outgoing_[place], kBytes, MPI_BYTE, other, 0, ranks_.handle(), &requests.emplace_back());
  }
  ranks_.wait(requests);
}

void Congestors::run_until(MPI_Request& request) {
  for (int done = 0; !ranks_.all(done != 0); MPI_Test(&request, &done, MPI_STATUS_IGNORE))
    for (int count = 0; count < kBurstsBetweenLooks; ++count) burst();
}

}  // namespace shakedown
