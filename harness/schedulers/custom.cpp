// Any other batch system, through three shell commands from the plan. Facts reach them as variables, so that no name or
// path is ever read as shell text.
#include <fmt/format.h>

#include <cmath>

#include "harness/schedulers/dialogue.hpp"
#include "harness/schedulers/list.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

class Custom : public Scheduler {
 public:
  explicit Custom(Site site) : site_(std::move(site)) {}

  std::string script(const JobRequest& request) override { return batch_script("#", {}, "", request); }

  std::string submit(const JobRequest& request) override {
    const Words reply =
        words_of(ask({"sh", "-c", site_.submit}, {{"SCRIPT", request.script},
                                                  {"NAME", request.name},
                                                  {"NODES", joined(request.nodes, ",")},
                                                  {"NODE_COUNT", std::to_string(request.nodes.size())},
                                                  {"WALLTIME", fmt::format("{}", std::ceil(request.walltime.count()))},
                                                  {"QUEUE", request.settings.queue},
                                                  {"ACCOUNT", request.settings.account}}));
    if (reply.empty()) throw SchedulerError(SchedulerError::Kind::unanswered, "the submit command printed no job id");
    return reply.back();
  }

  // Each line is "ID NAME [STATE [REASON]]".
  std::vector<ListedJob> poll() override {
    std::vector<ListedJob> jobs;
    for (const std::string& line : split(ask({"sh", "-c", site_.poll}), '\n')) {
      Words row = words_of(line);
      if (row.size() < 2) continue;
      ListedJob& job = jobs.emplace_back(ListedJob{row[0], row[1], ListedJob::State::waiting});
      if (row.size() < 3) continue;
      job.reason = joined(std::span(row).subspan(2), " ");
      if (lower_case(row[2]).starts_with('r')) job.state = ListedJob::State::running;
      if (lower_case(row[2]) == "stuck") job.state = ListedJob::State::stuck;
    }
    return jobs;
  }

  void cancel(const std::string& id, bool /*force*/) override { ask({"sh", "-c", site_.cancel}, {{"ID", id}}); }

 private:
  Site site_;
};

}  // namespace

std::unique_ptr<Scheduler> make_custom(const Site& site) {
  if (site.submit.empty() || site.poll.empty() || site.cancel.empty())
    throw InputError(R"(the custom scheduler needs "submit", "poll" and "cancel" in [scheduler])");
  return std::make_unique<Custom>(site);
}

}  // namespace shakedown
