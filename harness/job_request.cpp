#include "harness/job_request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/watchdog.hpp"
#include "platform/process.hpp"
#include "platform/shell.hpp"
#include "store/host_list.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// For starting a step, stopping one that hangs, and publishing.
constexpr std::chrono::seconds kSlackPerStep(30);

// The script opens its own log, since schedulers quote paths each in its own way, and some deliver output late.
std::string body_of(const RunFiles& files, const Job& job, const Words& setup) {
  const RunDirectory directory(std::filesystem::absolute(files.directory.path()));
  const std::string log = shell_quote(directory.log(job.number).string());
  std::string body = fmt::format(
      "for _ in $(seq {1}); do true >>{0} && break; sleep 1; done 2>/dev/null  # it may be late to appear here\n"
      "exec >>{0} 2>&1 || exit 66\n",
      log, std::max(1, static_cast<int>(files.plan.site.settle_seconds())));
  if (!setup.empty())
    body +=
        fmt::format("type module >/dev/null 2>&1 || {{ kept=$PATH; . /etc/profile; PATH=$kept:$PATH; }}\nset -e\n{}\n",
                    joined(setup, "\n"));
  Words agent{this_program(),
              "agent",
              directory.path(),
              "--job",
              std::to_string(job.number),
              "--name",
              files.journal.job_name(job.number),
              "--nodes",
              fold_hosts(job.nodes),
              "--steps",
              fmt::to_string(fmt::join(job.steps, ","))};
  // Jobs that test one filesystem at once share a budget.
  body += fmt::format("export SHAKEDOWN_RUN_NODES={}\n", files.journal.nodes().size());
  if (job.tidies != 0) agent.insert(agent.end(), {"--tidy", files.journal.job_name(job.tidies)});
  return fmt::format("{}exec {}\n", body, shell_command(agent));
}

}  // namespace

JobRequest job_request(const RunFiles& files, const Job& job, const NodeStates& states) {
  const Site& site = files.plan.site;
  JobRequest request{.name = files.journal.job_name(job.number),
                     .nodes = job.nodes,
                     .script = std::filesystem::absolute(files.directory.script(job.number))};
  if (job.scope != Scope::controller) request.settings = site.jobs_of(site.class_of(job.nodes.front()));
  JobSettings& settings = request.settings;
  if (job.scope == Scope::controller &&
      std::ranges::any_of(job.steps, [&](int step) { return files.plan.step(step).benchmark->scope != job.scope; }))
    settings.setup = site.jobs.setup;
  const auto state_of = [&](const std::string& node) { return states.contains(node) ? states.at(node) : NodeState{}; };
  if (settings.queue.empty()) settings.queue = state_of(job.nodes.front()).queue;
  if (settings.cores == 0) {
    settings.cores = state_of(job.nodes.front()).cores;
    for (const std::string& node : job.nodes)
      settings.cores = std::max(1, std::min(settings.cores, state_of(node).cores));
  }
  for (const int number : job.steps) request.walltime += files.plan.step(number).timeout + kSlackPerStep;
  if (job.tidies != 0) request.walltime = job.steps.size() * (kLongestTidying + kSlackPerStep);
  if (settings.max_walltime > Seconds{}) request.walltime = std::min(request.walltime, settings.max_walltime);
  request.body = body_of(files, job, settings.setup);
  return request;
}

}  // namespace shakedown
