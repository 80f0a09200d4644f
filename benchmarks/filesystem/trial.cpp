#include "benchmarks/filesystem/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <thread>
#include <utility>

#include "benchmarks/filesystem/attempt.hpp"
#include "benchmarks/filesystem/options.hpp"
#include "store/quantity.hpp"

namespace shakedown::storage {
namespace {

constexpr std::chrono::seconds kBetweenLooks(1);
constexpr std::chrono::milliseconds kBetweenWaits(250);

std::string directory_of(const Team& team, int node) { return scratch_name(Context::owner(), team.token, node); }

}  // namespace

Trial::Trial(Team& workers, const Context& context, std::uint64_t block_bytes, Seconds spent)
    : team(workers), arguments(context.arguments()), block_bytes_(block_bytes), spent_(spent), buffer_(team.window()) {
  const std::filesystem::path path = arguments.get(kPath);
  // Until the nodes have looked, what they are told decides who is to blame for a hang.
  team.note_sharing(arguments.get(kShared) || leads_to_network(path));
  const Directory top = open_mounted(path);
  team.note_sharing(arguments.get(kShared) || mount_of(real_path(top)).is_networked());
  if (team.leads()) {
    fitness_ = survey(top, arguments);
    require_room(path, fitness_.room);
    claim_.emplace(top, directory_of(team, team.node()));
    set_stripes(path / directory_of(team, team.node()), arguments);
  }
  in_memory_ = team.max(fitness_.mount.is_memory() ? 1 : 0, Among::node) > 0;
  directory_ = Directory(top, directory_of(team, find_host(top)));
  // A network filesystem that is full is not the fault of a node, even of one that is tested alone.
  team.note_sharing(team.any(shared_ || arguments.get(kShared) || fitness_.mount.is_networked()));
  choose_members();

  writers_ = fitness_.writers(context.resources(), members(), shared_ || arguments.get(kShared));
  const Budget mine = fitness_.budget(context.resources(), writers_);
  const auto least = [&](std::uint64_t amount) {
    return static_cast<std::uint64_t>(-team.max(team.leads() ? -static_cast<double>(amount) : -HUGE_VAL));
  };
  budget_ = {least(mine.bytes), least(mine.inodes)};
  if (buffer_.empty()) {
    const std::size_t bytes = (block_bytes / File::kAlignment + 1) * File::kAlignment;
    memory_.reset(std::aligned_alloc(File::kAlignment, bytes));
    if (!memory_) throw std::bad_alloc();
    buffer_ = {static_cast<std::byte*>(memory_.get()), bytes};
  }
  std::ranges::fill(buffer_, std::byte{});
}

// The node whose directory this one is to work in. Several are tried, since the first may be the one without the mount.
int Trial::find_host(const Directory& top) {
  const int nodes = static_cast<int>(team.nodes.size());
  // It may be the server, but more likely lacks the mount.
  if (nodes == 1 && team.leads() && arguments.get(kShared) && nodes_of_run() > 1 && fitness_.mount.is_local())
    throw Fault("unknown",
                fmt::format("{} is to be shared, but is on {}, and this job has no other node to see it",
                            top.path().string(), fitness_.describe_mount()),
                Outcome::not_run, Culprit::node);
  if (nodes == 1) return 0;
  std::vector<double> seen(std::min(nodes, kHostingNodes));
  for (int host = 0; team.leads() && host < std::ssize(seen); ++host)
    seen[host] = top.missing(directory_of(team, host)) == 0 ? 1 : 0;
  std::vector<double> viewers = seen;
  team.sum(viewers);
  const auto host = std::ranges::max_element(viewers) - viewers.begin();
  const bool networked = team.any(fitness_.mount.is_networked());
  const bool all_networked = !team.any(team.leads() && !fitness_.mount.is_networked());
  // Diskless nodes each have their own directories on a server.
  shared_ = viewers[host] > 1 || (networked && !all_networked) || arguments.get(kShared);
  if (!shared_) return team.node();

  const bool apart = viewers[host] > 1 ? seen[host] == 0 : all_networked || !fitness_.mount.is_networked();
  if (team.leads() && apart)
    throw Fault("not_shared",
                fmt::format("{} does not show what other nodes make there; here it is on {}", top.path().string(),
                            fitness_.describe_mount()),
                Outcome::error, Culprit::node);
  team.meet();
  return static_cast<int>(host);
}

void Trial::choose_members() {
  std::vector<int> ranks_on(team.nodes.size());
  for (int rank = 0; rank < team.size(); ++rank) {
    ++ranks_on[team.node_of[rank]];
    if (shared_ || team.node_of[rank] == team.node()) members_.push_back(rank);
  }
  std::ranges::sort(members_, {}, [&](int rank) { return std::pair(team.node_of[rank], rank); });
  member_ = static_cast<int>(std::ranges::find(members_, team.rank) - members_.begin());
  stride_ = shared_ ? std::ranges::max(ranks_on) : 1;
  remote_ = shared_ && 2 * stride_ <= members();
}

int Trial::partner(int steps) const { return static_cast<int>((member_ + std::int64_t{steps} * stride_) % members()); }

void Trial::require_company() const {
  if (members() < 2)
    throw Fault("unknown",
                fmt::format("it takes two ranks, and no other sees this node's {}", arguments.get(kPath).string()),
                Outcome::not_run, Culprit::node);
}

void Trial::require(std::uint64_t bytes, std::uint64_t inodes) const {
  if (bytes <= budget_.bytes && inodes <= budget_.inodes) return;
  throw Fault(
      "unknown",
      fmt::format("each rank needs {} and {} inodes in {}, but may use only {} and {}: its share of 10% of what "
                  "is left, short of 95% full",
                  format_quantity(static_cast<double>(bytes), "B"), inodes, arguments.get(kPath).string(),
                  format_quantity(static_cast<double>(budget_.bytes), "B"), budget_.inodes),
      Outcome::not_run, Culprit::node);
}

std::uint64_t Trial::file_bytes(std::uint64_t usual, int copies, std::uint64_t spare) {
  const std::uint64_t fitting = (budget_.bytes - std::min(budget_.bytes, spare)) / copies;
  const std::uint64_t wanted = arguments.find(kSize).value_or(std::min(usual, std::bit_floor(fitting)));
  const std::uint64_t bytes = std::max<std::uint64_t>(wanted / File::kAlignment, 1) * File::kAlignment;
  require(bytes * copies, copies);
  if (!arguments.find(kSize) && bytes < usual) shrunk_bytes_ = bytes;
  return bytes;
}

void Trial::await_room(std::uint64_t bytes) const {
  if (!team.leads()) return;
  const double all = static_cast<double>(bytes) * writers_;
  for (const auto start = Clock::now();; std::this_thread::sleep_for(kBetweenWaits)) {
    const Stock stock = stock_of(directory_.path());
    if (has_room_for(stock.bytes, all)) return;
    if (Clock::now() - start < arguments.get(kMaxWait)) continue;
    require_room(arguments.get(kPath), {stock});
    throw Fault("unknown", fmt::format("another round would take {} past 95% full", arguments.get(kPath).string()),
                Outcome::not_run, Culprit::node);
  }
}

void Trial::mind_room(Clock::time_point now) {
  if (now - room_seen_ < kBetweenLooks) return;
  room_seen_ = now;
  require_room(arguments.get(kPath), {stock_of(directory_.path())});
}

bool Trial::watch(int writer, const std::function<void()>& reading) {
  try {
    reading();
    return true;
  } catch (Fault& fault) {
    if (fault.outcome != Outcome::wrong_answer && fault.cause != "vanished_file") throw;
    if (std::ranges::find(witnesses_, node_of(writer), &Witness::writer_node) != witnesses_.end()) return false;
    fault.outcome = Outcome::wrong_answer;
    fault.detail +=
        fmt::format("; written by {}, read by {}", team.describe(members_[writer]), team.describe(team.rank));
    witnesses_.push_back({node_of(writer), fault});
    return false;
  }
}

// A node is to blame if it is the only one that has a part in every bad pair of writer and reader.
void Trial::settle(const std::function<void(int writer)>& again) {
  if (!team.any(!witnesses_.empty())) return;
  if (shared_ && again)
    for (const int steps : {0, 1, 2}) watch(partner(steps), [&] { again(partner(steps)); });

  const std::size_t nodes = team.nodes.size();
  std::vector<double> counts(2 * nodes);
  const auto involved = std::span(counts).first(nodes);
  const auto wrote = std::span(counts).last(nodes);
  for (const Witness& witness : witnesses_) {
    ++wrote[witness.writer_node];
    ++involved[witness.writer_node];
    if (witness.writer_node != team.node()) ++involved[team.node()];
  }
  team.sum(counts);
  if (witnesses_.empty()) {
    team.meet();  // never returns, since others throw
    return;
  }

  Fault fault = witnesses_.front().fault;
  const double pairs = std::accumulate(wrote.begin(), wrote.end(), 0.0);
  if (shared_ && std::ranges::count(involved, pairs) == 1) {
    const auto node = std::ranges::find(involved, pairs) - involved.begin();
    fault.node = team.nodes[node];
    fault.culprit = wrote[node] == pairs ? Culprit::writer : Culprit::either;
  } else {
    fault.culprit = shared_ ? Culprit::filesystem : Culprit::node;
  }
  throw Fault(fault);
}

void Trial::note(Figure figure) const {
  if (figure.verification.cause.empty()) figure.verification = Verification::passed();
  if (shrunk_bytes_) figure.parameters["file_bytes"] = std::to_string(*shrunk_bytes_);
  if (const auto cache = figure.provenance.find("page_cache");
      cache != figure.provenance.end() && fitness_.mount.has_cache_beyond(cache->second))
    cache->second = "perhaps cached";
  figure.provenance["filesystem_type"] = fitness_.mount.type;
  if (team.nodes.size() > 1) figure.provenance["sharing"] = shared_ ? "all nodes" : "each node its own";
  team.note(figure);
}

}  // namespace shakedown::storage
