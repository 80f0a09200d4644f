#include "harness/see_through.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <iostream>
#include <set>
#include <sstream>

#include "acceptance/judge.hpp"
#include "harness/collection.hpp"
#include "harness/commands/review.hpp"
#include "harness/controller.hpp"
#include "harness/progress.hpp"
#include "harness/schedulers/list.hpp"
#include "platform/files.hpp"
#include "platform/interrupt.hpp"
#include "platform/shell.hpp"
#include "reports/text.hpp"
#include "store/host_list.hpp"
#include "store/results_file.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// The parent stays until the lease is the child's, so that the run is never seen without a controller.
void go_to_background(const RunDirectory& directory, const Lease& lease) {
  const Descriptor log(directory.controller_log(), O_WRONLY | O_CREAT | O_APPEND);
  const Descriptor nothing("/dev/null", O_RDONLY);
  std::cout << directory.path().string() << '\n' << std::flush;
  Pipe ready;
  const pid_t child = fork();
  if (child < 0) throw_errno("cannot detach");
  if (child > 0) {
    ready.writer = {};
    fcntl(ready.reader.get(), F_SETFL, 0);
    _exit(ready.reader.read_all().empty() ? exit_status(Verdict::incomplete) : 0);
  }
  setsid();
  lease.move_here();
  dup2(nothing.get(), STDIN_FILENO);
  dup2(log.get(), STDOUT_FILENO);
  dup2(log.get(), STDERR_FILENO);
  ready.writer.write_all("ready");
}

// results.h5 becomes results-1.h5, and so on.
void keep_generation(const RunDirectory& directory) {
  const auto numbered = [](fs::path file, int number) {
    return file.replace_filename(fmt::format("{}-{}{}", file.stem().string(), number, file.extension().string()));
  };
  int number = 1;
  while (fs::exists(numbered(directory.results(), number))) ++number;
  for (const fs::path& file : {directory.report(), directory.results()})
    if (fs::exists(file)) fs::rename(file, numbered(file, number));
}

// Nodes that were reached by ssh may be drained in a batch system all the same.
void offer_return_to_service(Site site, const Judgement& judgement) try {
  if (site.scheduler == "ssh") site.scheduler = detect_batch_system().value_or("ssh");
  const std::unique_ptr<Scheduler> scheduler = make_scheduler(site);
  std::set<std::string> passed;
  for (const NodeVerdict& node : judgement.nodes)
    if (node.verdict == Verdict::pass) passed.insert(short_host(node.name));
  std::map<NodeState::Kind, Words> idle;
  for (const auto& [node, state] : scheduler->nodes())
    if ((state.held || state.kind == NodeState::Kind::reserved) && passed.contains(short_host(node)))
      idle[state.kind].push_back(node);
  for (const auto& [kind, nodes] : idle)
    if (const Words command = scheduler->return_command(nodes, kind); !command.empty())
      Progress().line(fmt::format("{} passed. To return to service: {}", fold_hosts(nodes), shell_command(command)));
} catch (const SchedulerError& error) {
  Progress().line(fmt::format("Could not see whether any node that passed is drained: {}", error.what()));
}

}  // namespace

int see_run_through(const RunFiles& files, Scheduler& scheduler, Lease& lease, bool detach) {
  const RunDirectory& directory = files.directory;
  if (detach) go_to_background(directory, lease);
  catch_interrupts();
  // Results that no longer tell the whole story must not be taken for the run's.
  keep_generation(directory);
  if (!control_run(files, scheduler, lease)) {
    Progress().line(
        fmt::format("The jobs go on. Carry on with `shakedown resume {0}`, or stop them with `shakedown cancel {0}`",
                    shell_quote(directory.path().string())));
    return exit_status(Verdict::incomplete);
  }
  const Run run = collect_run(files);
  lease.renew();
  write_results(directory.results(), run);
  const Judgement judgement = judge(run);
  std::ostringstream page;
  write_report_of(page, "html", directory.results(), run, judgement, false);
  write_whole(directory.report(), page.view());
  files.journal.finish();
  fs::remove(directory.cancel_request());
  Progress().line("Report: " + directory.report().string());
  write_text_report(std::cout, run, judgement, colour_wanted());
  std::cout.flush();
  offer_return_to_service(files.plan.site, judgement);
  return exit_status(judgement.verdict);
}

}  // namespace shakedown
