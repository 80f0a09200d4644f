#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "harness/commands/commands.hpp"
#include "harness/presets.hpp"
#include "harness/progress.hpp"
#include "harness/schedulers/dialogue.hpp"
#include "harness/schedulers/list.hpp"
#include "harness/selection.hpp"
#include "platform/files.hpp"
#include "platform/shell.hpp"
#include "store/host_list.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// Scratch space is purged, and a temporary directory is not even shared.
bool is_purged(const fs::path& folder) {
  const std::string path = folder.string() + "/";
  const Words roots{"/tmp", "/var/tmp", "/dev/shm", variable("TMPDIR"), variable("SCRATCH")};
  return contains(lower_case(path), "scratch") || std::ranges::any_of(roots, [&](const std::string& root) {
           return !root.empty() && path.starts_with((fs::path(root) / "").string());
         });
}

std::string results_lines() {
  const bool moved = is_purged(fs::current_path()) && !variable("HOME").empty();
  const fs::path folder = moved ? fs::path(variable("HOME")) / "shakedown-runs" : fs::current_path() / "runs";
  return fmt::format("# Where runs are kept. Every node must mount it, and it must not be purged{}.\nresults = {}\n",
                     moved ? ", as the working directory may be" : "", toml_string(folder.string()));
}

std::string setup_line() {
  Words modules = split(variable("LOADEDMODULES"), ':');
  std::erase(modules, "");
  if (modules.empty()) return "# setup = [\"module load openmpi\"]  # shell lines that each job runs first\n";
  return fmt::format("setup = [{}]  # the modules that were loaded\n",
                     toml_string("module load " + shell_command(modules)));
}

std::string nodes_lines(const NodeStates& states) {
  Words all;
  Words unusable;
  for (const auto& [node, state] : states) {
    all.push_back(node);
    if (!state.usable()) unusable.push_back(node);
  }
  return fmt::format("# nodes = {}  # all that it has; --nodes takes the place of this\n# exclude = {}  # {}\n",
                     toml_string(fold_hosts(all)), toml_string(fold_hosts(unusable)),
                     unusable.empty() ? "never tested, whatever --nodes says" : "these were drained or down");
}

std::string site_text() {
  Site site{.scheduler = detect_batch_system().value_or("local")};
  const NodeStates states = require_nodes(*make_scheduler(site));
  std::string text =
      fmt::format(R"([scheduler]
name = "{}"  # {}
{}{}{}# queue = "batch"
# account = "project"
# reservation = "acceptance"  # a maintenance reservation keeps users' jobs off the nodes
# directives = ["--qos=test"]  # added to each job script, in the scheduler's own words
# launcher = ["srun", "--mpi=pmix", "-N", "{{nodes}}", "--ntasks-per-node={{ranks_per_node}}"]  # default: mpirun
# max-walltime = "4h"  # the queue's limit; what does not fit goes on in another job
# max-jobs = 500  # the most that may be queued or running at once
)",
                  site.scheduler,
                  site.scheduler == "local" ? "no batch system answered; \"ssh\" reaches other nodes without one"
                                            : "it answered here",
                  nodes_lines(states), results_lines(), setup_line());
  for (const NodeClass& node_class : classes_by_queue(site, states))
    text += fmt::format("\n[[class]]  # not in the default queue\nname = {0}\nnodes = {1}\nqueue = {0}\n",
                        toml_string(node_class.name), toml_string(node_class.nodes));
  return text;
}

}  // namespace

int init_command(const std::string& file) try {
  if (fs::exists(fs::symlink_status(file)))
    throw InputError("{} exists, and is never replaced; give another name", file);
  // The preset's own keys must come before any table.
  const std::string_view preset = std::ranges::find(all_presets(), "acceptance", &Preset::name)->text;
  const std::size_t keys = preset.find("\n\n");
  const std::size_t tables = preset.find("\n# Each node");
  write_whole(
      file,
      fmt::format("# The acceptance test for this site. Check it with `shakedown run FILE --nodes LIST --dry-run`.\n"
                  "# `shakedown run PRESET --site FILE` uses only its [scheduler] and [[class]] tables.{}\n{}{}",
                  preset.substr(keys, tables - keys), site_text(), preset.substr(tables)));
  Progress().line(
      fmt::format("Wrote {0}. Read it, then try: shakedown run {0} --nodes LIST --dry-run", shell_quote(file)));
  return 0;
} catch (const std::system_error& error) {
  throw InputError("cannot write {}: {}", file, error.code().message());
}

}  // namespace shakedown
