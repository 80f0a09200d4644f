#include "harness/selection.hpp"

#include <algorithm>
#include <set>

#include "harness/progress.hpp"
#include "harness/schedulers/list.hpp"
#include "platform/topology.hpp"
#include "store/host_list.hpp"
#include "store/run.hpp"

namespace shakedown {
namespace {

Words every_node(const Site& site, const NodeStates& states, const std::string& list) {
  if (list.empty() && site.select.empty() && site.scheduler != "local" && site.scheduler != "allocation")
    throw InputError("which nodes should {} test? Give --nodes LIST{}, or --scheduler local to load this host, {}",
                     site.scheduler, states.empty() ? "" : " or --nodes all", node_name());
  if (states.empty()) throw InputError("--nodes: {} has no list of nodes, so name them", site.scheduler);
  Words names;
  for (const auto& [name, state] : states) names.push_back(name);
  return expand_hosts(fold_hosts(names));
}

Words by_their_names(const Site& site, const NodeStates& states, Words nodes) {
  if (states.empty()) return nodes;
  Facts names;
  for (const auto& [name, state] : states) names[short_host(name)] = name;
  if (site.scheduler == "local") names["localhost"] = node_name();
  Words unknown;
  for (std::string& node : nodes) {
    if (states.contains(node)) continue;
    if (names.contains(short_host(node)))
      node = names.at(short_host(node));
    else
      unknown.push_back(node);
  }
  if (unknown.empty()) return nodes;
  if (site.scheduler == "local")
    throw InputError(
        "--nodes: the local scheduler can measure only this host, {}, and not {}; for nodes without a batch "
        "system give --scheduler ssh",
        node_name(), fold_hosts(unknown));
  throw InputError("--nodes: {} has no node {}", site.scheduler, fold_hosts(unknown));
}

}  // namespace

std::string choose_scheduler(const std::string& planned) {
  if (!allocation_nodes().empty() && (planned.empty() || is_batch_system(planned))) return "allocation";
  return planned.empty() ? detect_batch_system().value_or("local") : planned;
}

NodeStates require_nodes(Scheduler& scheduler) try { return scheduler.nodes(); } catch (const SchedulerError& error) {
  throw InputError("the scheduler does not list its nodes: {}", error.what());
}

Words select_nodes(const Site& site, const NodeStates& states, const std::string& list) {
  Words nodes = list.empty() || list == "all"
                    ? every_node(site, states, list)
                    : by_their_names(site, states, at_place("--nodes", [&] { return expand_hosts(list); }));
  std::set<std::string> seen;
  if (!site.exclude.empty())
    for (const std::string& node : expand_hosts(site.exclude)) seen.insert(short_host(node));
  std::erase_if(nodes, [&](const std::string& node) { return !seen.insert(short_host(node)).second; });
  if (seen.contains(kSchedulerNode))
    throw InputError("--nodes: the name \"{}\" is kept for the batch system", kSchedulerNode);
  if (std::ranges::count(nodes, kClusterNode) > 0)
    throw InputError("--nodes: the name \"{}\" is kept for all nodes together", kClusterNode);
  if (nodes.empty()) throw InputError("--nodes: the plan excludes them all");
  return nodes;
}

std::vector<NodeClass> classes_by_queue(const Site& site, const NodeStates& states) {
  std::map<std::string, Words> queues;
  for (const auto& [node, state] : states)
    if (!state.queue.empty()) queues[state.queue].push_back(node);
  std::vector<NodeClass> classes;
  for (const auto& [queue, nodes] : queues)
    classes.emplace_back(NodeClass{queue, fold_hosts(nodes), site.jobs}).jobs.queue = queue;
  return classes;
}

void learn_walltime_limits(Site& site, Scheduler& scheduler) try {
  std::map<std::string, Seconds> limits = scheduler.queue_limits();
  const auto learn = [&](JobSettings& jobs) {
    if (jobs.max_walltime == Seconds{}) jobs.max_walltime = limits[jobs.queue];
  };
  learn(site.jobs);
  for (NodeClass& node_class : site.classes) {
    learn(node_class.jobs);
    // A class without a limit would inherit the site's when the plan is read again.
    if (node_class.jobs.max_walltime == Seconds{} && site.jobs.max_walltime > Seconds{})
      node_class.jobs.max_walltime = std::chrono::days(365);
  }
} catch (const SchedulerError& error) {
  Progress().line(fmt::format("Could not learn the queues' limits: {}", error.what()));
}

void record_declared(Journal& journal, Scheduler& scheduler, const Words& nodes) try {
  if (nodes.empty()) return;
  const std::map<std::string, Facts> declared = scheduler.declared();
  std::map<Facts, Words> alike;
  for (const std::string& node : nodes)
    if (declared.contains(node)) alike[declared.at(node)].push_back(node);
  for (const auto& [facts, names] : alike) journal.declare(names, facts);
} catch (const SchedulerError& error) {
  Progress().line(fmt::format("Could not learn what the scheduler says of the nodes: {}", error.what()));
}

}  // namespace shakedown
