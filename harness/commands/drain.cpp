#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <set>

#include "acceptance/judge.hpp"
#include "harness/commands/commands.hpp"
#include "harness/progress.hpp"
#include "harness/schedulers/dialogue.hpp"
#include "harness/schedulers/list.hpp"
#include "harness/selection.hpp"
#include "platform/shell.hpp"
#include "store/host_list.hpp"
#include "store/likeness.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

const IntegerParameter kMost({.name = "--most", .min = 1, .max = kMaxHosts});
constexpr std::size_t kMostReasonBytes = 120;

// A figure that several nodes made together does not say which of them is at fault, unless the judge has
// worked that out. Any other finding is the node's own.
std::set<std::string> failed_on_their_own(const Run& run, const Judgement& judgement) {
  const MeasurementTable& table = run.measurements;
  std::set<std::string> nodes;
  std::set<std::pair<std::string_view, std::string_view>> failed_together;  // node and metric
  for (const FigureVerdict& figure : judgement.figures) {
    if (figure.verdict != Verdict::fail) continue;
    if (is_joint(table, figure.row))
      failed_together.emplace(table.node[figure.row], table.metric[figure.row]);
    else
      nodes.insert(table.node[figure.row]);
  }
  const std::set<std::string_view> singled_out{"node", "direction", "rail", "outlier", "regression"};
  for (const NodeVerdict& node : judgement.nodes)
    for (const Finding& finding : node.findings)
      if (finding.verdict == Verdict::fail && finding.cause != "more" &&
          (singled_out.contains(finding.cause) || !failed_together.contains({node.name, finding.metric})))
        nodes.insert(node.name);
  return nodes;
}

// The run's own batch system, or else the one that answers here.
std::unique_ptr<Scheduler> batch_system_of(const Run& run) {
  Site site = parse_site(parse_toml(run.plan, "the run's plan"));
  if (site.scheduler == "custom") throw InputError("the custom scheduler has no command to drain a node");
  if (!is_batch_system(site.scheduler)) site.scheduler = detect_batch_system().value_or("");
  if (site.scheduler.empty()) throw InputError("no batch system answers here, so there is nothing to drain nodes from");
  return make_scheduler(site);
}

// The command for each node that is to be drained. It says why any other failed node is not.
std::map<std::string, Words> drain_commands(const Run& run, Scheduler& scheduler) {
  const Judgement judgement = judge(run);
  const std::set<std::string> alone = failed_on_their_own(run, judgement);
  std::map<std::string, std::pair<std::string, NodeState>> known;
  for (const auto& [name, state] : require_nodes(scheduler)) known[short_host(name)] = {name, state};
  std::map<std::string, Words> commands;
  for (const NodeVerdict& node : judgement.nodes) {
    if (node.verdict != Verdict::fail || node.name == kSchedulerNode || node.name == kClusterNode) continue;
    if (!alone.contains(node.name) || !known.contains(short_host(node.name))) {
      Progress().line(fmt::format(
          "{} is left alone: {}", node.name,
          alone.contains(node.name) ? "the scheduler has no such node" : "it failed only together with other nodes"));
      continue;
    }
    const auto& [name, state] = known.at(short_host(node.name));
    if (state.held) {
      Progress().line(fmt::format("{} is left alone: it is {} already", name, state.describe()));
      continue;
    }
    const std::string finding = clipped(printable("shakedown: " + node.findings.front().message), kMostReasonBytes);
    commands[name] = scheduler.drain_command(name, state.note.empty() ? finding : state.note + "; " + finding);
  }
  return commands;
}

// Torque reports success even when it refuses, so the nodes are looked at afterwards.
int apply(const std::map<std::string, Words>& commands, Scheduler& scheduler) {
  for (const auto& [node, command] : commands) ask(command);
  NodeStates states = scheduler.nodes();
  Words missed;
  for (const auto& [node, command] : commands)
    if (!states[node].held) missed.push_back(node);
  if (!missed.empty())
    throw std::runtime_error(fold_hosts(missed) + " could not be drained; it takes an operator's rights");
  Progress().line(fmt::format("Drained {}", commands.size()));
  return 0;
}

}  // namespace

int drain_command(const DrainOptions& options) {
  const Run run = read_run(options.run);
  // A fault that many nodes share is seldom theirs, and draining them all would stop the cluster.
  const std::int64_t most =
      options.most ? std::get<std::int64_t>(parse_argument(kMost, *options.most)) : (std::ssize(run.nodes) + 19) / 20;
  const std::unique_ptr<Scheduler> scheduler = batch_system_of(run);
  const std::map<std::string, Words> commands = drain_commands(run, *scheduler);
  if (std::ssize(commands) > most)
    throw InputError(
        "{} nodes would be drained, and the limit is {}. Look for a cause that they share, or give --most {}",
        commands.size(), most, commands.size());
  for (const auto& [node, command] : commands) std::cout << shell_command(command) << '\n';
  if (options.apply && !commands.empty()) return apply(commands, *scheduler);
  Progress().line(commands.empty() ? "There is nothing to drain"
                                   : "Nothing was changed; give --apply to run these commands");
  return 0;
}

}  // namespace shakedown
