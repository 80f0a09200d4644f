// Racks that have no scheduler yet, and nodes that theirs will not use.
#include <fmt/format.h>

#include "harness/schedulers/dialogue.hpp"
#include "harness/schedulers/direct.hpp"
#include "harness/schedulers/list.hpp"
#include "platform/shell.hpp"

namespace shakedown {
namespace {

// The job outlives a lost connection. Started again, this waits for the first at a lock on the node's own disk, and its
// agent then finds the job taken and ends: that is how a new controller adopts it.
constexpr std::string_view kStart =
    R"(exec 9>>"$0"; flock 9; bash "$1" 9>&- & echo $! >"$0"; wait $!; s=$?; rm -f "$0"; exit $s)";
constexpr std::string_view kStop = R"sh(kill "$(cat "$0")")sh";

class Ssh : public DirectScheduler {
 public:
  explicit Ssh(Words ssh) : ssh_(std::move(ssh)) {}

  Kind kind() const override { return Kind::remote; }

  std::string submit(const JobRequest& request) override {
    const std::string id = DirectScheduler::submit(request);
    stops_[id] = on_node(request, kStop);
    return id;
  }

  std::string adopt(const JobRequest& request) override { return submit(request); }

  void cancel(const std::string& id, bool force) override try { ask(stops_.at(id)); } catch (const SchedulerError&) {
    DirectScheduler::cancel(id, force);
  }

 private:
  Words command(const JobRequest& request) const override { return on_node(request, kStart); }

  Words on_node(const JobRequest& request, std::string_view script) const {
    Words words = ssh_;
    const Words remote{"sh", "-c", std::string(script), fmt::format("/tmp/{}.pid", request.name), request.script};
    words.insert(words.end(), {"-o", "BatchMode=yes", "-o", "ConnectTimeout=20", "-o", "ServerAliveInterval=20",
                               request.nodes.front(), shell_command(remote)});
    return words;
  }

  Words ssh_;
  std::map<std::string, Words> stops_;
};

}  // namespace

std::unique_ptr<Scheduler> make_ssh(const Site& site) { return std::make_unique<Ssh>(site.ssh); }

}  // namespace shakedown
