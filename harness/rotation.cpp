#include "harness/rotation.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "harness/journal.hpp"
#include "harness/run_directory.hpp"
#include "platform/clock.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// When each node last got through a step; 0 if it never has. Runs are read from the newest, until all are known.
std::map<std::string, double> last_tested(const Words& nodes, const fs::path& folder) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> journals;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    const fs::path file = RunDirectory(entry.path()).journal();
    if (const auto written = fs::last_write_time(file, absent); !absent) journals.emplace(written, file);
  }
  std::map<std::string, double> times;
  for (const std::string& node : nodes) times[node] = 0;
  for (const auto& [written, file] : journals) {
    if (std::ranges::all_of(times, [](const auto& entry) { return entry.second > 0; })) break;
    try {
      const Journal journal(file);
      for (const JobRecord& record : journal.jobs())
        for (const std::string& node :
             record.conclusion && !record.conclusion->settled.empty() ? record.job.tested() : Words{})
          if (const auto found = times.find(node); found != times.end())
            found->second = std::max(found->second, record.ended);
    } catch (const std::runtime_error&) {
      continue;  // A damaged run has tested nothing.
    }
  }
  return times;
}

}  // namespace

Rotation rotate(const Site& site, const NodeStates& states, const Words& nodes, const fs::path& folder) {
  if (site.select.empty() && site.max_nodes == 0) return {nodes};
  const std::map<std::string, double> tested = last_tested(nodes, folder);
  std::multimap<double, std::string> queue;
  for (const std::string& node : nodes)
    if (const auto state = states.find(node); site.select.empty() || state == states.end() ||
                                              (state->second.kind == NodeState::Kind::up && !state->second.busy))
      queue.emplace(tested.at(node), node);
  std::set<std::string> chosen;
  for (const auto& [time, node] : queue)
    if (site.max_nodes == 0 || std::ssize(chosen) < site.max_nodes) chosen.insert(node);

  Rotation rotation;
  const double now = calendar_time();
  for (const std::string& node : nodes) {
    if (chosen.contains(node))
      rotation.chosen.push_back(node);
    else if (site.untested_after > Seconds{} && now - tested.at(node) > site.untested_after.count())
      rotation.overdue.push_back(node);
  }
  return rotation;
}

}  // namespace shakedown
