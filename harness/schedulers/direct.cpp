#include "harness/schedulers/direct.hpp"

#include <csignal>
#include <system_error>

#include "harness/schedulers/dialogue.hpp"
#include "platform/topology.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// Enough for the agent to stop a benchmark that resists, and to publish.
constexpr std::chrono::seconds kGrace(20);

}  // namespace

std::string DirectScheduler::submit(const JobRequest& request) try {
  Topology::here().unpin_this_thread();
  Command start{command(request)};
  start.on_output = start.on_error = [this, name = request.name](std::string_view text) {
    std::string& complaint = children_.at(name).complaint;
    complaint = clipped(complaint + std::string(text), 300);
  };
  auto process = std::make_unique<Process>(start);
  const std::string id = std::to_string(process->id());
  children_[request.name] = {id, std::chrono::steady_clock::now(), request.walltime, "", std::move(process)};
  return id;
} catch (const std::system_error& error) {
  throw SchedulerError(children_.empty() ? SchedulerError::Kind::refused : SchedulerError::Kind::full, error.what());
}

std::vector<ListedJob> DirectScheduler::poll() {
  std::vector<ListedJob> jobs;
  for (auto& [name, child] : children_) {
    if (const std::optional<Ending> ending = child.process->wait_for({})) {
      const std::string complaint = joined(words_of(child.complaint), " ");
      ended_[child.id] = {.text = ending->describe() + (complaint.empty() ? "" : ": " + complaint),
                          .succeeded = ending->succeeded(),
                          .blame = ending->signal != 0 && ending->signal != SIGTERM ? blame() : Outcome::not_run};
    } else if (std::chrono::steady_clock::now() - child.start > child.walltime) {
      cancel(child.id, false);
      child.process->stop(kGrace);
      ended_[child.id] = {.text = "outlasted its walltime"};
    } else {
      ended_.erase(child.id);
      jobs.push_back({child.id, name, ListedJob::State::running});
    }
  }
  std::erase_if(children_, [&](const auto& child) { return ended_.contains(child.second.id); });
  return jobs;
}

void DirectScheduler::cancel(const std::string& id, bool /*force*/) {
  for (const auto& [name, child] : children_)
    if (child.id == id && !child.process->wait_for({})) kill(child.process->id(), SIGTERM);
}

std::vector<Account> DirectScheduler::accounts(const std::string& id) {
  return ended_.contains(id) ? std::vector{ended_.at(id)} : std::vector<Account>{};
}

}  // namespace shakedown
