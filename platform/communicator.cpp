#include "platform/communicator.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "platform/mpi_start_up.hpp"

namespace shakedown {
namespace {

bool mpi_running() {
  int started = 0;
  int finished = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finished);
  return started != 0 && finished == 0;
}

std::chrono::duration<double> start_up_time;

void release(MPI_Comm* handle) {
  const std::unique_ptr<MPI_Comm> owner(handle);
  if (mpi_running()) MPI_Comm_free(handle);
}

void reduce(const Communicator& ranks, std::span<double> values, MPI_Op operation) {
  const int count = static_cast<int>(values.size());
  if (!ranks.yields()) {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_DOUBLE, operation, ranks.handle());
    return;
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, values.data(), count, MPI_DOUBLE, operation, ranks.handle(), &request);
  ranks.wait({&request, 1});
}

std::vector<std::string> gather_text(const Communicator& ranks, const std::string& text, bool to_all) {
  if (ranks.size() == 1) return {text};
  const int length = static_cast<int>(text.size());
  const std::vector<int> lengths = ranks.all_gather(length);
  std::vector<int> offsets(ranks.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), offsets.begin() + 1);
  const bool receives = to_all || ranks.rank() == 0;
  std::string joined(receives ? offsets.back() : 0, '\0');
  if (to_all)
    MPI_Allgatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), offsets.data(), MPI_CHAR,
                   ranks.handle());
  else
    MPI_Gatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), offsets.data(), MPI_CHAR, 0,
                ranks.handle());
  std::vector<std::string> texts(receives ? ranks.size() : 0);
  for (std::size_t rank = 0; rank < texts.size(); ++rank) texts[rank] = joined.substr(offsets[rank], lengths[rank]);
  return texts;
}

}  // namespace

bool under_launcher() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

MpiSession::MpiSession(bool single_threaded) {
  if (!under_launcher()) return;
  int provided = 0;
  const auto start = std::chrono::steady_clock::now();
  MPI_Init_thread(nullptr, nullptr, single_threaded ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED, &provided);
  start_up_time = std::chrono::steady_clock::now() - start;
}

std::chrono::duration<double> mpi_start_up_time() { return start_up_time; }

MpiSession::~MpiSession() {
  if (mpi_running()) MPI_Finalize();
}

Communicator::Communicator(MPI_Comm owned) : handle_(new MPI_Comm(owned), release) {
  MPI_Comm_rank(owned, &rank_);
  MPI_Comm_size(owned, &size_);
}

Communicator Communicator::world() {
  if (!mpi_running()) return {};
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  return Communicator(copy);
}

Communicator Communicator::split(int colour) const {
  if (size_ == 1) return {};
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(handle(), colour, rank_, &part);
  return Communicator(part);
}

Communicator Communicator::same_node() const {
  if (size_ == 1) return {};
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split_type(handle(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
  return Communicator(part);
}

void Communicator::wait(std::span<MPI_Request> requests) const {
  const int count = static_cast<int>(requests.size());
  if (!yields_) {
    MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
    return;
  }
  for (int done = 0; done == 0; std::this_thread::yield())
    MPI_Testall(count, requests.data(), &done, MPI_STATUSES_IGNORE);
}

void Communicator::barrier() const {
  if (yields_)
    max(0);
  else if (size_ > 1)
    MPI_Barrier(handle());
}

bool Communicator::meet_within(std::chrono::duration<double> limit) const {
  if (size_ == 1) return true;
  const auto start = std::chrono::steady_clock::now();
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(handle(), &request);
  for (int done = 0; std::chrono::steady_clock::now() - start < limit;) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return true;
    // Ranks that arrive together should not wait for a timer.
    if (std::chrono::steady_clock::now() - start < std::chrono::microseconds(200))
      std::this_thread::yield();
    else
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

void Communicator::sum(std::span<double> values) const {
  if (size_ > 1) reduce(*this, values, MPI_SUM);
}

double Communicator::sum(double value) const {
  sum({&value, 1});
  return value;
}

double Communicator::max(double value) const {
  if (size_ == 1) return value;
  // MPI_MAX may drop a NaN, so it travels as a flag.
  std::array<double, 2> pair{value, std::isnan(value) ? 1.0 : 0.0};
  reduce(*this, pair, MPI_MAX);
  return pair[1] == 0 ? pair[0] : std::nan("");
}

std::vector<std::string> Communicator::gather(const std::string& text) const { return gather_text(*this, text, false); }

std::vector<std::string> Communicator::all_gather(const std::string& text) const {
  return gather_text(*this, text, true);
}

void Communicator::abort(int status) const {
  if (size_ > 1) MPI_Abort(handle(), status);
  std::exit(status);
}

}  // namespace shakedown
