// The command line. This is the only file that knows CLI11.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "acceptance/judgement.hpp"
#include "harness/agent.hpp"
#include "harness/catalogue.hpp"
#include "harness/commands/commands.hpp"
#include "harness/commands/compare.hpp"
#include "harness/commands/import.hpp"
#include "harness/commands/review.hpp"
#include "harness/commands/trend.hpp"
#include "harness/commands/usage.hpp"
#include "harness/exit_status.hpp"
#include "harness/progress.hpp"
#include "platform/input_error.hpp"
#include "platform/shell.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr const char* kDetachHelp = "leave the controller running in the background, and print the run's directory";

constexpr const char* kBaselineHelp = "earlier runs, or folders of runs, to hold the nodes against";

// Every option is text to CLI11, so that values are read by the same code as in plans.
template <class Target>
CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& type, Target& target,
                      const std::string& help) {
  const auto store = [&target, name](const CLI::results_t& values) {
    // An unset shell variable must not select a default.
    if (values.front().empty()) throw InputError("{}: the value is empty", name);
    target = values.front();
    return true;
  };
  return command.add_option(name, CLI::callback_t(store), help)->type_name(type);
}

// What --help lists.
Usage usage_of(const CLI::App& command) {
  Usage usage{.name = command.get_name(), .help = command.get_description(), .footer = command.get_footer()};
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty() || option == command.get_help_ptr()) continue;
    OptionUsage& entry = usage.options.emplace_back();
    for (const std::string& name : option->get_snames()) entry.flags.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) entry.flags.push_back("--" + name);
    if (option->get_items_expected_max() > 0)
      entry.value = entry.flags.empty() ? option->get_name() : option->get_type_name();
    entry.help = option->get_description();
    entry.required = option->get_required();
    entry.repeats = option->get_allow_extra_args();
  }
  for (const CLI::App* below : command.get_subcommands({}))
    if (!below->get_group().empty()) usage.commands.push_back(usage_of(*below));
  return usage;
}

class CommandLine {
 public:
  CommandLine(const std::vector<std::string>& words, const Communicator& ranks) : ranks_(ranks) {
    run_.command = import_.command = shell_command(words);
    app_.footer("Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 incomplete.");
    app_.set_version_flag("--version", "shakedown " SHAKEDOWN_VERSION);
    app_.require_subcommand(0, 1);
    add_init();
    add_run();
    add_control();
    add_drain();
    add_bench();
    add("list", "Show the benchmarks with their parameters and metrics, and the presets", list_command);
    add_review();
    add_import();
    add_trend();
    add_compare();
    add_document("manual", "Print the man page", man_page);
    add_document("completion", "Print the completion script for bash", bash_completion);
    add_agent();
  }

  void prepare(int argc, const char* const* argv) {
    app_.parse(argc, argv);
    if (benchmark_) prepare_environment(*benchmark_, bench_);
  }

  int execute(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return ranks_.rank() == 0 ? app_.exit(request) : 0;
    } catch (const CLI::ExtrasError& error) {
      refuse_extras(error);
    } catch (const CLI::ParseError& error) {
      throw InputError("{}; see --help", error.what());
    }
    if (action_) return action_();
    if (ranks_.rank() == 0) std::cerr << app_.help();
    return kExitBadInput;
  }

 private:
  CLI::App& add(const std::string& name, const std::string& help, const std::function<int()>& action,
                CLI::App* parent = nullptr) {
    return *(parent ? parent : &app_)->add_subcommand(name, help)->callback([this, action] { action_ = action; });
  }

  void add_init() {
    CLI::App& init =
        add("init", "Look at this site and write a commented plan", [this] { return init_command(site_); });
    add_text(init, "FILE", "", site_, "the plan to write, which must not exist (default: site.toml)");
  }

  void add_run() {
    CLI::App& run =
        add("run", "Measure by a plan, write a run directory and give a verdict", [this] { return run_command(run_); });
    add_text(run, "PLAN", "", run_.plan, "a plan file, or the name of a preset (default: quick)");
    add_text(run, "--out", "DIR", run_.out, "a new or empty directory for the run (default: a fresh one in runs/)");
    add_text(run, "--criteria", "FILE", run_.criteria, "criteria to add to the plan's");
    add_text(run, "--site", "FILE", run_.site, "a plan whose [scheduler] and [[class]] tables are to be used");
    add_text(run, "--scheduler", "NAME", run_.scheduler,
             "slurm, pbs, torque, moab, gridengine, lsf, custom, ssh, allocation or local (default: detected)");
    add_text(run, "--nodes", "LIST", run_.nodes, "the nodes to measure, such as n[001-500], or all");
    add_text(run, "--duration", "TIME", run_.duration,
             "how long the burn-in or the stability phase lasts, such as 12h or 8d");
    run.add_option("--baseline", run_.baseline, kBaselineHelp)->type_name("DIR");
    run.add_flag("--dry-run", run_.dry_run, "check everything, show the scripts and the node-hours, and stop");
    run.add_flag("--detach", run_.detach, kDetachHelp);
  }

  void add_control() {
    CLI::App& status = add("status", "Show how far a run has come", [this] { return status_command(resume_.run); });
    CLI::App& resume =
        add("resume", "Carry on with a run, and measure what it lacks", [this] { return resume_command(resume_); });
    CLI::App& cancel = add("cancel", "Stop a run's jobs and report what they measured",
                           [this] { return cancel_command(resume_.run); });
    for (CLI::App* command : {&status, &resume, &cancel})
      add_text(*command, "DIR", "", resume_.run, "a run directory")->required();
    add_text(resume, "--nodes", "LIST", resume_.nodes, "nodes to add to the run");
    add_text(resume, "--repaired", "LIST", resume_.repaired, "nodes to measure afresh after a repair");
    add_text(resume, "--note", "TEXT", resume_.note, "what was repaired, for the record");
    resume.add_flag("--detach", resume_.detach, kDetachHelp);
  }

  void add_drain() {
    CLI::App& drain =
        add("drain", "Take the nodes that failed a run out of service", [this] { return drain_command(drain_); });
    add_text(drain, "DIR", "", drain_.run, "a run directory, or its results.h5")->required();
    add_text(drain, "--most", "N", drain_.most,
             "drain none if more than N would be (default: 5% of the nodes, rounded up)");
    drain.add_flag("--apply", drain_.apply, "do it; otherwise the commands are only printed");
  }

  void add_bench() {
    CLI::App* bench = app_.add_subcommand("bench", "Run one benchmark here, alone or under mpirun");
    bench->require_subcommand(0, 1);
    for (const Benchmark& benchmark : catalogue()) {
      CLI::App& command = add(
          benchmark.name, benchmark.help, [this, &benchmark] { return bench_command(benchmark, bench_, ranks_); },
          bench);
      command.preparse_callback([this, &benchmark](std::size_t) { benchmark_ = &benchmark; });
      for (const Parameter& parameter : benchmark.parameters) add_parameter(command, parameter);
      command.add_flag("--json", bench_.json, "print the measurements as JSON");
      add_text(command, "--stream", "FILE", bench_.stream, "")->group("");
      command.add_option("--launched-ranks", bench_.launched_ranks)->group("");
      command.add_flag("--tidy", bench_.tidy)->group("");
    }
  }

  void add_parameter(CLI::App& command, const Parameter& parameter) {
    const std::string flag = "--" + parameter.name;
    CLI::Option* option = nullptr;
    if (parameter.kind == ParameterKind::flag) {
      option = command.add_flag(flag)->description(describe_parameter(parameter));
    } else {
      option = command.add_option(flag, CLI::callback_t(), describe_parameter(parameter));
      option->type_name(fmt::format("<{}>", kind_name(parameter.kind)));
    }
    option->each([this, &parameter](const std::string& text) { bench_.given[parameter.name] = text; });
  }

  void add_review() {
    CLI::App& judge = add("judge", "Judge a finished run again, from its stored samples",
                          [this] { return judge_command(review_, json_); });
    CLI::App& report = add("report", "Write the report of a finished run",
                           [this] { return report_command(review_, format_, output_); });
    CLI::App& propose = add("propose", "Propose criteria from a good run",
                            [this] { return propose_command(review_.run, margin_, output_); });
    for (CLI::App* command : {&judge, &report, &propose})
      add_text(*command, "DIR", "", review_.run, "a run directory, or its results.h5")->required();
    for (CLI::App* command : {&judge, &report}) {
      add_text(*command, "--criteria", "FILE", review_.criteria,
               "criteria, waivers, tolerances or excused outages, in place of the run's own");
      command->add_option("--baseline", review_.baseline, kBaselineHelp)->type_name("DIR");
    }
    judge.add_flag("--json", json_, "print the verdict as JSON");
    add_text(report, "--format", "FORMAT", format_, "text (the default), html, junit, json, csv or prometheus");
    add_text(propose, "--margin", "SHARE", margin_,
             "how far the limits lie from the median, at the least (default: 5%)");
    for (CLI::App* command : {&report, &propose})
      add_text(*command, "-o,--output", "FILE", output_, "where to write it (default: standard output)");
  }

  void add_import() {
    CLI::App& import =
        add("import", "Make a run of figures from elsewhere", [this] { return import_command(import_); });
    add_text(import, "FILE", "", import_.file, "CSV with the columns node, metric, value, unit and perhaps time")
        ->required();
    add_text(import, "--out", "DIR", import_.out, "a new or empty directory for the run")->required();
    add_text(import, "--decimal", "MARK", import_.decimal, "point or comma, where the values leave it in doubt");
  }

  void add_trend() {
    CLI::App& trend =
        add("trend", "Find the steps and drifts in a history of runs", [this] { return trend_command(trend_); });
    trend.add_option("DIR", trend_.runs, "runs, or folders of runs")->type_name("")->required();
    trend.add_option("--metric", trend_.metrics, "only these metrics, such as 'cg.*.rate'; may be repeated")
        ->type_name("PATTERN")
        ->allow_extra_args(false);
    add_text(trend, "--nodes", "LIST", trend_.nodes, "report only on these nodes, and show their own lines");
    add_text(trend, "--exclude", "LIST", trend_.exclude, "do not report on these nodes");
    add_text(trend, "--since", "WHEN", trend_.since, "only the runs since a date or a time ago: 2026-03-01, 90d");
    add_text(trend, "--least-change", "SHARE", trend_.least_change,
             "the smallest change to report, such as 2% (default: half of each metric's least gap)");
    add_text(trend, "--untested-after", "TIME", trend_.untested_after,
             "name the nodes that have gone this long untested (default: 14d)");
    trend.add_flag("--json", trend_.json, "print JSON");
    add_text(trend, "--html", "FILE", trend_.html, "also write a page with plots");
    add_text(trend, "--prometheus", "FILE", trend_.prometheus, "also write gauges for a textfile collector");
  }

  void add_compare() {
    CLI::App& compare =
        add("compare", "Set two or more systems side by side", [this] { return compare_command(compare_); });
    compare.add_option("DIR", compare_.runs, "two or more runs or results files, each as PATH or NAME=PATH")
        ->type_name("")
        ->required();
    add_text(compare, "--scoring", "FILE", compare_.scoring, "weights, prices and watts, as TOML");
    add_text(compare, "--reference", "NAME", compare_.reference, "the system to divide by (default: the first)");
    compare.add_flag("--json", compare_.json, "print JSON");
    add_text(compare, "--html", "FILE", compare_.html, "also write a page with plots");
  }

  void add_document(const std::string& name, const std::string& help, std::string (*write)(const Usage&)) {
    add(name, help, [this, write] {
      std::cout << write(usage_of(app_));
      return 0;
    });
  }

  // What job scripts run. Users have no need of it, so it is not listed.
  void add_agent() {
    CLI::App& agent = add("agent", "Run one job of a run on this node", [this] { return run_agent(agent_); });
    agent.group("");
    add_text(agent, "DIR", "", agent_.directory, "")->required();
    add_text(agent, "--name", "", agent_.name, "")->required();
    add_text(agent, "--nodes", "", agent_.nodes, "")->required();
    add_text(agent, "--tidy", "", agent_.tidy, "");
    agent.add_option("--job", agent_.job)->required();
    agent.add_option("--steps", agent_.steps)->delimiter(',')->required();
  }

  [[noreturn]] void refuse_extras(const CLI::ExtrasError& error) const {
    const CLI::App* command = &app_;
    while (command->remaining().empty() && !command->get_subcommands().empty())
      command = command->get_subcommands().front();
    if (command->remaining().empty()) throw InputError("{}; see --help", error.what());
    const std::string word = command->remaining().front();
    std::vector<std::string> known;
    if (word.starts_with('-')) {
      for (const CLI::Option* option : command->get_options())
        if (option->nonpositional() && !option->get_group().empty()) known.push_back(option->get_name());
      throw InputError("unknown option \"{}\"{}", word, did_you_mean(word, known));
    }
    for (const CLI::App* below : command->get_subcommands({}))
      if (!below->get_group().empty()) known.push_back(below->get_name());
    if (known.empty()) throw InputError("unexpected argument \"{}\"; see --help", word);
    throw InputError("unknown {} \"{}\"{}", command == &app_ ? "command" : "benchmark", word,
                     did_you_mean(word, known));
  }

  const Communicator& ranks_;
  CLI::App app_{"Tells whether the nodes of a cluster are fit for use, and keeps the evidence.", "shakedown"};
  std::function<int()> action_;
  const Benchmark* benchmark_ = nullptr;
  RunOptions run_;
  BenchOptions bench_;
  Review review_;
  bool json_ = false;
  std::string format_ = "text";
  std::string margin_ = "5%";
  std::optional<std::string> output_;
  ImportOptions import_;
  ResumeOptions resume_;
  DrainOptions drain_;
  std::string site_ = "site.toml";
  TrendOptions trend_;
  CompareOptions compare_;
  AgentOptions agent_;
};

// Before MPI starts. What is wrong with the words is left for execute() to say, once ranks can speak with one voice.
void prepare(int argc, const char* const* argv) try {
  CommandLine({}, {}).prepare(argc, argv);
} catch (const std::exception&) {
  return;
}

void complain(const std::exception& error) { Progress().line(fmt::format("{}{}", kErrorPrefix, error.what())); }

int execute(int argc, const char* const* argv, const Communicator& ranks) {
  try {
    const int status = CommandLine({argv, argv + argc}, ranks).execute(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const InputError& error) {
    if (ranks.rank() == 0) complain(error);
    // The launcher kills every rank as soon as one has exited.
    ranks.barrier();
    return kExitBadInput;
  } catch (const std::exception& error) {
    complain(error);
    if (ranks.size() > 1) ranks.abort(exit_status(Verdict::incomplete));
    return exit_status(Verdict::incomplete);
  }
}

}  // namespace
}  // namespace shakedown

int main(int argc, char** argv) {
  std::optional<shakedown::MpiSession> mpi;
  if (argc > 1 && std::string_view(argv[1]) == "bench") {
    if (shakedown::under_launcher()) shakedown::prepare(argc, argv);
    mpi.emplace(argc > 2 && shakedown::is_single_threaded(argv[2]));
  }
  return shakedown::execute(argc, argv, shakedown::Communicator::world());
}
