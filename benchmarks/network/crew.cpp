#include "benchmarks/network/crew.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "benchmarks/network/ports.hpp"
#include "benchmarks/network/transport.hpp"

namespace shakedown {

Crew::Crew(const Context& context, bool leaders_only)
    : context_(context),
      patience_(context.get(kPatience)),
      watch_(context, patience_),
      ranks_(context.ranks()),
      leaders_(leaders_of(context.nodes())),
      seats_(ranks_.all_gather(take_seat(leaders_only))) {
  std::vector<int> all(ranks_.size());
  std::iota(all.begin(), all.end(), 0);
  if (any_share_core(all)) ranks_.yield_while_waiting();
}

bool Crew::is_leader() const { return std::ranges::binary_search(leaders_, ranks_.rank()); }

// A core on the far socket can halve the bandwidth.
Crew::Seat Crew::take_seat(bool leaders_only) const {
  Core core = context_.cores().front();
  if (leaders_only && spans_nodes() && is_leader()) {
    const std::vector<Port> ports = read_ports(SystemFiles());
    const auto rail = context_.find(kRail);
    const auto port = std::ranges::find_if(ports, [&](const Port& one) {
      return rail ? one.is_called(*rail) : one.active() && one.layer != LinkLayer::ethernet;
    });
    const std::vector<Core>& cores = context_.topology().cores();
    if (port != ports.end() && port->domain != core.domain)
      if (const auto near = std::ranges::find(cores, port->domain, &Core::domain); near != cores.end()) {
        core = *near;
        context_.topology().pin_this_thread(core);
      }
  }
  const std::string kernel = SystemFiles("/").text("/proc/sys/kernel/random/boot_id").value_or(node_name());
  return {std::hash<std::string>()(kernel), core.cpu};
}

bool Crew::any_share_core(const std::vector<int>& ranks) const {
  std::set<Seat> taken;
  return !std::ranges::all_of(ranks, [&](int rank) { return taken.insert(seats_[rank]).second; });
}

void Crew::end() {
  watch_.await("all ranks " + stage_);
  ranks_.meet_within(Seconds::max());
}

void Crew::begin(const std::string& stage, Seconds expected) {
  end();
  // A rank that hangs while it waits lets only some of the others out. They must all report the stall at one moment, so
  // none starts its clock afresh until all are out.
  ranks_.barrier();
  watch_.allow(patience_ + 2 * expected);
  stage_ = stage;
  watch_.await("all ranks " + stage_);
  context_.beat();
}

void Crew::await(const std::string& whom) { watch_.await(fmt::format("{} {}", whom, stage_)); }

std::optional<Crew::End> Crew::join(const Round& round, const Buffers& buffers) const {
  std::vector<Round> teams;
  teams.reserve(round.size());
  for (const RankPair pair : round) teams.push_back({pair});
  return join_teams(teams, buffers);
}

std::optional<Crew::End> Crew::join_teams(const std::vector<Round>& teams, const Buffers& buffers) const {
  const int rank = ranks_.rank();
  std::vector<int> busy;
  std::size_t mine = teams.size();
  int peer = 0;
  for (std::size_t team = 0; team < teams.size(); ++team)
    for (const auto [first, second] : teams[team]) {
      busy.insert(busy.end(), {first, second});
      if (first != rank && second != rank) continue;
      mine = team;
      peer = first + second - rank;
    }
  Communicator ranks = ranks_.split(static_cast<int>(mine));
  if (mine == teams.size()) return std::nullopt;

  if (ranks_.yields() && any_share_core(busy)) ranks.yield_while_waiting();
  int before_peer = 0;
  for (const auto [first, second] : teams[mine]) before_peer += (first < peer ? 1 : 0) + (second < peer ? 1 : 0);
  return End{Link(ranks, before_peer, buffers), peer};
}

}  // namespace shakedown
