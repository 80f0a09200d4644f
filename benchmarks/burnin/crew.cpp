#include "benchmarks/burnin/crew.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <set>
#include <thread>

#include "benchmarks/gpu/team.hpp"
#include "platform/clock.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::burnin {
namespace {

constexpr Seconds kTick(0.1);

struct Task {
  Crew::Member* member;
  std::future<Crew::Member> done;
  std::uint64_t pulse = 0;
  Seconds silence{};

  bool ready() const { return done.wait_for(Seconds(0)) == std::future_status::ready; }
};

std::future<Crew::Member> start(const std::shared_ptr<Station>& station, const Crew::Job& job) {
  std::packaged_task task([station, job] {
    Crew::Member member{station};
    station->enter(Topology::here());
    const Verification ending = attempt([&] { job(*station, member.shift); });
    member.retired = !ending.ok();
    if (member.retired) member.shift.incidents.push_back({station->part(), ending});
    return member;
  });
  auto done = task.get_future();
  std::thread(std::move(task)).detach();
  return done;
}

// Whether there is no more to wait for.
bool is_over(Task& task, Seconds patience) {
  Crew::Member& member = *task.member;
  if (task.ready()) {
    member = task.done.get();
    return true;
  }
  const std::uint64_t pulse = member.station->pulse();
  task.silence = std::exchange(task.pulse, pulse) == pulse ? task.silence + kTick : Seconds(0);
  if (task.silence < patience) return false;
  const std::string detail = fmt::format("it has made no progress for {}, at {}",
                                         format_quantity(patience.count(), "s"), format_time(calendar_time()));
  member.shift.incidents = {{member.station->part(), Verification::fault("hang", detail, Outcome::timeout)}};
  member.retired = true;
  return true;
}

}  // namespace

Crew::Crew(const std::vector<std::variant<Core, GpuInfo>>& devices, Seconds patience) : patience_(patience) {
  for (const auto& device : devices) members_.push_back({std::make_shared<Station>(device)});
}

void Crew::halt() {
  halted_ = true;
  for (const Member& member : members_) member.station->halt();
}

void Crew::run(const Job& job, const std::function<void()>& tick) try {
  std::vector<Task> tasks;
  for (Member& member : members_) {
    member.shift = {};
    if (!member.retired) tasks.push_back({&member, start(member.station, job)});
  }
  for (Seconds pause = kTick / 5; !tasks.empty(); pause = kTick) {
    const auto next = std::chrono::time_point_cast<std::chrono::nanoseconds>(now() + pause);
    for (const Task& task : tasks) task.done.wait_until(next);
    if (pause < kTick || std::ranges::any_of(tasks, [](const Task& task) { return !task.ready(); })) tick();
    for (auto task = tasks.begin(); task != tasks.end();)
      task = is_over(*task, patience_) ? tasks.erase(task) : task + 1;
  }
} catch (...) {
  halt();
  throw;
}

void Crew::work(const std::vector<Round>& on_cores, const std::vector<Round>& on_gpus,
                const std::function<void()>& tick) {
  run([=](Station& station, Shift& shift) { station.work(station.gpu_info() ? on_gpus : on_cores, shift); }, tick);
  std::set<std::string> kinds;
  for (const Member& member : members_)
    if (const std::string kind = member.station->kind(); kinds.insert(kind).second)
      for (std::size_t number = 0; const Round& round : member.station->gpu_info() ? on_gpus : on_cores)
        vote(kind, number++, round);
}

void Crew::vote(const std::string& kind, std::size_t number, const Round& round) {
  struct Camp {
    Shift::Answer answer;
    std::vector<Member*> members;
  };
  std::vector<Camp> camps;
  for (Member& member : members_) {
    if (member.station->kind() != kind || number >= member.shift.answers.size()) continue;
    const std::optional<Shift::Answer>& answer = member.shift.answers[number];
    if (!answer) continue;
    const auto camp = std::ranges::find(camps, answer->digest, [](const Camp& other) { return other.answer.digest; });
    (camp == camps.end() ? camps.emplace_back(Camp{*answer}) : *camp).members.push_back(&member);
  }
  if (camps.size() < 2) return;
  std::ranges::sort(camps, std::greater(), [](const Camp& camp) { return camp.members.size(); });

  const char* work = round.phase == Phase::hop ? "hop" : "solve";
  if (round.phase == Phase::product) work = "matrix product";
  const auto blame = [&](const Camp& camp, Member& member, const std::string& part, const std::string& what) {
    const Mismatch mismatch(what, round.seed, camp.answer.digest.bits_unlike(camps.front().answer.digest));
    member.shift.incidents.push_back(wrong_answer(part, mismatch, camp.answer.time));
  };
  const auto names = [](const Camp& camp) {
    std::vector<std::string> parts;
    parts.reserve(camp.members.size());
    for (const Member* member : camp.members) parts.push_back(member->station->part());
    return joined(parts, ", ");
  };
  if (const std::size_t most = camps[0].members.size(); most == camps[1].members.size()) {
    // Nothing says who is right, so the blame is the node's.
    blame(camps[1], *camps[1].members.front(), "",
          fmt::format("the {} gave one result on {} and another on {}", work, names(camps[0]), names(camps[1])));
  } else {
    for (const Camp& camp : std::span(camps).subspan(1))
      for (Member* member : camp.members)
        blame(camp, *member, member->station->part(),
              fmt::format("the {} gave another result than on {} others", work, most));
  }
}

}  // namespace shakedown::burnin
