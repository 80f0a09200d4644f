#include "benchmarks/filesystem/attempt.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <random>
#include <thread>
#include <utility>

#include "benchmarks/filesystem/janitor.hpp"
#include "benchmarks/filesystem/mpi_file.hpp"
#include "benchmarks/filesystem/options.hpp"
#include "benchmarks/filesystem/scratch.hpp"

namespace shakedown::storage {
namespace {

constexpr std::uint64_t kLargestToken = (std::uint64_t{1} << 48) - 1;
// A mount that has just hung is not given its whole patience again.
constexpr Seconds kPatienceAfterHang(1);

// A rank that waits must not take the processor from a worker, so it sleeps: the longer it has waited, the longer.
void reduce(const Communicator& ranks, std::span<double> values, MPI_Op operation) {
  if (ranks.size() == 1) return;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, operation, ranks.handle(),
                 &request);
  const auto start = Clock::now();
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    if (const double waited = seconds_since(start); waited < 200e-6)
      std::this_thread::yield();
    else
      std::this_thread::sleep_for(Seconds(std::min(waited / 32, 1e-3)));
  }
}

void meet(const Communicator& ranks) {
  std::array<double, 1> nothing{};
  reduce(ranks, nothing, MPI_MAX);
}

Roster roster_of(const Context& context, const Communicator& team) {
  Roster roster{.rank = team.rank()};
  std::map<std::string, int> index;
  for (const int rank : team.all_gather(context.ranks().rank())) {
    const auto [entry, is_new] = index.try_emplace(context.nodes()[rank], index.size());
    if (is_new) roster.nodes.push_back(entry->first);
    roster.node_of.push_back(entry->second);
  }
  std::random_device source;
  const auto token = std::uniform_int_distribution<std::uint64_t>(0, kLargestToken)(source);
  roster.token = static_cast<std::uint64_t>(team.sum(team.rank() == 0 ? static_cast<double>(token) : 0));
  return roster;
}

// The hosting nodes also sweep for one another, in case the one whose directory was used has hung.
std::vector<std::string> directories_to_sweep(const Roster& roster) {
  std::vector<std::string> names{scratch_name(Context::owner(), roster.token, roster.node())};
  const int hosts = std::min(kHostingNodes, static_cast<int>(roster.nodes.size()));
  for (int host = 0; roster.node() < hosts && host < hosts; ++host)
    if (host != roster.node()) names.push_back(scratch_name(Context::owner(), roster.token, host));
  return names;
}

// A rank's side of an attempt.
class Relay {
 public:
  explicit Relay(const Attempt& attempt) : attempt_(attempt), context_(attempt.context) {
    if (!attempt.takes_part) return;
    const std::filesystem::path path = context_.get(kPath);
    if (roster_.leads()) janitor_.emplace(path, directories_to_sweep(roster_));
    std::span<std::byte> window;
    if (uses_mpi_io(context_.arguments()))
      window = window_.emplace(std::max(attempt.block_bytes, File::kAlignment)).bytes();
    worker_.emplace(path, [&](const Channel& line) {
      Team team(roster_, line, window);
      attempt.work(team);
      team.ask(Ask::finish);
    });
    Janitor::mind(worker_->id());
    if (window_) mpi_.emplace(window, context_.get(kPatience));
  }

  // Says whether all workers finished.
  bool serve() {
    while (true) {
      Message message;
      if (worker_) noting_faults([&] { message = next_collective(*worker_); });
      std::array<double, 2> state{static_cast<double>(message.kind), fault_ ? 1.0 : 0.0};
      reduce(context_.ranks(), state, MPI_MAX);
      if (state[1] > 0) return false;
      const auto what = static_cast<Ask>(state[0]);
      if (what == Ask::publish || what == Ask::finish) attempt_.record(std::exchange(figures_, {}), roster_);
      if (what == Ask::finish) return true;
      if (worker_) noting_faults([&] { worker_->channel().send(0, answer(what, message.bytes)); });
    }
  }

  void clean_up(bool measured) {
    if (mpi_) mpi_->abandon();
    Janitor::mind(0);
    worker_.reset();
    meet(context_.ranks());
    const bool hung = fault_ && fault_->outcome == Outcome::timeout;
    try {
      if (janitor_) janitor_->sweep(hung ? kPatienceAfterHang : context_.get(kPatience));
    } catch (const Fault& fault) {
      // After another fault this one is only its consequence.
      if (measured) note(fault);
    }
    janitor_.reset();
    meet(context_.ranks());
  }

  AttemptResult result(bool measured) const {
    AttemptResult result{.shared = !context_.ranks().all(!shared_), .measured = measured};
    if (context_.ranks().all(!fault_)) return result;
    for (const std::string& bytes : context_.ranks().all_gather(fault_ ? encoded(*fault_) : std::string()))
      if (!bytes.empty()) result.faults.push_back(decoded_fault(bytes));
    return result;
  }

 private:
  // The first fault is the one that counts.
  void note(const Fault& fault) {
    if (fault_) return;
    fault_ = fault;
    if (fault.node.empty()) fault_->node = roster_.nodes[roster_.node()];
  }

  void noting_faults(const std::function<void()>& work) {
    try {
      work();
    } catch (const Fault& fault) {
      note(fault);
    }
  }

  Message next_collective(const Isolated& worker) {
    while (!fault_) {
      Message message = worker.receive(context_.get(kPatience));
      if (static_cast<Ask>(message.kind) >= Ask::meet) return message;
      worker.channel().send(0, answer(static_cast<Ask>(message.kind), message.bytes));
    }
    return {};
  }

  std::string answer(Ask what, const std::string& bytes) {
    switch (what) {
      case Ask::note_figure:
        figures_.push_back(decoded_figure(bytes));
        return "";
      case Ask::note_sharing:
        shared_ = !bytes.empty();
        return "";
      case Ask::sum:
      case Ask::max:
      case Ask::node_sum:
      case Ask::node_max: {
        std::vector<double> values(bytes.size() / sizeof(double));
        bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
        reduce(what == Ask::sum || what == Ask::max ? team_ : node_, values,
               what == Ask::sum || what == Ask::node_sum ? MPI_SUM : MPI_MAX);
        return {reinterpret_cast<const char*>(values.data()), bytes.size()};
      }
      case Ask::meet:
      case Ask::publish:
        return "";
      default:
        return mpi_ ? mpi_->serve(what, bytes, shared_ ? team_ : node_) : "";
    }
  }

  const Attempt& attempt_;
  const Context& context_;
  const Communicator team_ = context_.ranks().split(attempt_.takes_part ? 0 : 1);
  const Roster roster_ = roster_of(context_, team_);
  const Communicator node_ = team_.split(roster_.node());
  std::optional<Janitor> janitor_;
  std::optional<SharedMemory> window_;
  std::optional<Isolated> worker_;
  std::optional<MpiFileServer> mpi_;
  std::vector<Figure> figures_;
  std::optional<Fault> fault_;
  bool shared_ = false;
};

}  // namespace

AttemptResult make_attempt(const Attempt& attempt) {
  Relay relay(attempt);
  const bool measured = relay.serve();
  relay.clean_up(measured);
  return relay.result(measured);
}

}  // namespace shakedown::storage
