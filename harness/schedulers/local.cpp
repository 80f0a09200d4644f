// This host alone.
#include "harness/schedulers/direct.hpp"
#include "harness/schedulers/list.hpp"
#include "platform/topology.hpp"

namespace shakedown {
namespace {

class Local : public DirectScheduler {
 public:
  NodeStates nodes() override { return {{node_name(), {}}}; }

 private:
  Words command(const JobRequest& request) const override { return {"/bin/bash", request.script}; }
  // Nothing stands between the controller and the agent, so the fault is on this node.
  Outcome blame() const override { return Outcome::error; }
};

}  // namespace

std::unique_ptr<Scheduler> make_local(const Site& /*site*/) { return std::make_unique<Local>(); }

}  // namespace shakedown
