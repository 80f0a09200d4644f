#include "harness/schedulers/pbs_family.hpp"

#include "harness/schedulers/dialogue.hpp"

namespace shakedown {

Words pbs_options(const JobRequest& request) {
  Words options{"-N " + request.name, "-l walltime=" + clock_time(request.walltime),
                "-S /bin/bash -V -m n -j oe -o /dev/null"};
  // OpenPBS refuses an array that may not be rerun.
  if (request.elements == 0) options.emplace_back("-r n");
  add_option(options, "-q ", request.settings.queue);
  add_option(options, "-A ", request.settings.account);
  return options;
}

std::optional<ListedJob> pbs_job(const std::string& id, const std::string& name, const std::string& letter,
                                 const std::string& comment) {
  // B is an array that has begun, whose elements are listed too.
  if (letter.empty() || contains("CFXB", letter)) return std::nullopt;
  ListedJob job{array_of(id), name, ListedJob::State::running, comment.empty() ? "state " + letter : comment,
                element_of(id)};
  if (contains("QWTM", letter)) job.state = ListedJob::State::waiting;
  if (letter == "H" || (letter == "Q" && contains(comment, "Can Never Run"))) job.state = ListedJob::State::stuck;
  return job;
}

NodeState pbs_node(const std::string& state, const std::string& note, const std::string& cores) {
  NodeState node{NodeState::Kind::up, state, note, leading_integer(cores), "", contains(state, "offline")};
  for (const char* word : {"offline", "unknown", "unresolvable", "Stale"})
    if (contains(state, word)) node.kind = NodeState::Kind::drained;
  if (contains(state, "down")) node.kind = NodeState::Kind::down;
  return node;
}

}  // namespace shakedown
