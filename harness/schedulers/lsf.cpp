#include <fmt/format.h>

#include <cmath>

#include "harness/schedulers/dialogue.hpp"
#include "harness/schedulers/list.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// Some versions call an empty list an error.
std::vector<Words> ask_bjobs(const Words& more, const std::string& fields) try {
  const Words question = followed_by({"bjobs", "-noheader", "-o", fields + " delimiter='|'"}, more);
  return rows_of(ask(question), words_of(fields).size());
} catch (const SchedulerError& error) {
  if (!contains(error.what(), "job found")) throw;
  return {};
}

class Lsf : public Scheduler {
 public:
  std::string script(const JobRequest& request) override {
    const std::string range = request.elements > 0 ? fmt::format("[1-{}]", request.elements) : "";
    Words options{fmt::format("-J \"{}{}\"", request.name, range),
                  fmt::format("-W {}", std::ceil(request.walltime.count() / 60)), "-rn -cwd / -o /dev/null"};
    // Hosts can only be named as candidates, so the job asks for every slot that they have.
    if (!request.nodes.empty())
      options.push_back(fmt::format(R"(-x -m "{}" -n {} -R "span[ptile={}]")", joined(request.nodes, " "),
                                    request.nodes.size() * request.settings.cores, request.settings.cores));
    if (request.memory_mebibytes > 0) options.push_back(fmt::format("-M {}MB", request.memory_mebibytes));
    add_option(options, "-q ", request.settings.queue);
    add_option(options, "-P ", request.settings.account);
    add_option(options, "-U ", request.settings.reservation);
    return batch_script("#BSUB", options, "LSB_JOBINDEX", request);
  }

  // Directives count only in a script that comes on standard input.
  std::string submit(const JobRequest& request) override {
    return job_id_in(ask({"sh", "-c", R"(exec bsub <"$0")", request.script}), "Job <", ">");
  }

  // UNKWN and ZOMBI count as running: their host is lost, which nodes() shows.
  std::vector<ListedJob> poll() override {
    std::vector<ListedJob> jobs;
    for (const Words& row : ask_bjobs({}, "jobid jobindex stat job_name pend_reason")) {
      const std::string& state = row[2];
      if (state == "DONE" || state == "EXIT") continue;
      ListedJob job{row[0], split(row[3], '[').front(), ListedJob::State::running, state + ": " + row[4],
                    leading_integer(row[1])};
      if (state == "PEND" || state == "WAIT" || state == "PROV") job.state = ListedJob::State::waiting;
      if (state == "PSUSP") job.state = ListedJob::State::stuck;
      jobs.push_back(std::move(job));
    }
    return jobs;
  }

  void cancel(const std::string& id, bool force) override {
    ask(force ? Words{"bkill", "-r", id} : Words{"bkill", id});
  }

  // Its start times have no seconds, and are left out.
  std::vector<Account> accounts(const std::string& id) override {
    std::vector<Account> accounts;
    for (const Words& row : ask_bjobs({"-a", id}, "jobindex stat exit_code run_time exit_reason"))
      if (row[1] == "DONE" || row[1] == "EXIT")
        accounts.push_back({.text = fmt::format("{} {} {}", row[1], row[2], row[4]),
                            .succeeded = row[1] == "DONE",
                            .element = leading_integer(row[0]),
                            .seconds = leading_integer(row[3])});
    return accounts;
  }

  NodeStates nodes() override {
    NodeStates states;
    for (const std::string& line : split(ask({"bhosts", "-w", "-X"}), '\n')) {
      const Words row = words_of(line);
      if (row.size() < 9 || row[0] == "HOST_NAME") continue;
      NodeState& state = states[row[0]] = {.text = row[1],
                                           .cores = leading_integer(row[3]),
                                           .held = row[1] == "closed_Adm",
                                           .busy = leading_integer(row[4]) > 0};
      if (row[1] == "closed_Adm" || row[1] == "closed_LIM" || row[1] == "unreach")
        state.kind = NodeState::Kind::drained;
      if (row[1] == "unavail") state.kind = NodeState::Kind::down;
    }
    return states;
  }

  Words drain_command(const std::string& node, const std::string& reason) const override {
    return {"badmin", "hclose", "-C", reason, node};
  }
  Words return_command(const Words& nodes, NodeState::Kind /*kind*/) const override {
    return followed_by({"badmin", "hopen"}, nodes);
  }
};

}  // namespace

std::unique_ptr<Scheduler> make_lsf(const Site& /*site*/) { return std::make_unique<Lsf>(); }

}  // namespace shakedown
