// The commands that read a finished run. They never change it.
#include <fcntl.h>

#include <algorithm>
#include <iostream>
#include <sstream>
#include <system_error>

#include "acceptance/judge.hpp"
#include "harness/commands/commands.hpp"
#include "harness/plan.hpp"
#include "harness/progress.hpp"
#include "harness/run_directory.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "reports/html.hpp"
#include "reports/json.hpp"
#include "reports/text.hpp"
#include "store/results_file.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

fs::path results_of(const fs::path& run) {
  std::error_code unreadable;
  if (!fs::is_directory(run, unreadable)) return run;
  const RunDirectory directory(run);
  if (fs::exists(directory.results(), unreadable) || unreadable) return directory.results();
  if (!directory.holds_run()) throw InputError("{} is not a run directory: it has no results.h5", run.string());
  throw InputError("{} has no results.h5: the run is still going, or its controller was killed; see `shakedown status`",
                   run.string());
}

// No evidence is ever replaced, be it of this run or of another.
void check_output(const fs::path& file, const fs::path& results) {
  if (!fs::exists(file)) return;
  bool evidence = fs::equivalent(file, results) || file.extension() == ".h5";
  for (fs::path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path())
    evidence = evidence || fs::exists(RunDirectory(folder).journal());
  if (evidence) throw InputError("-o: {} belongs to a run and is never replaced; choose another name", file.string());
}

void write_output(const fs::path& output, const fs::path& results, std::string_view content) try {
  if (const Descriptor redirected = existing_writer(output)) {
    redirected.write_all(content);
    return;
  }
  // Renaming a file over a device or a pipe would destroy it.
  if (fs::exists(output) && !fs::is_regular_file(output)) {
    Descriptor(output, O_WRONLY).write_all(content);
    return;
  }
  const fs::path file = fs::weakly_canonical(fs::absolute(output));
  check_output(file, results);
  write_whole(file, content);
} catch (const std::system_error& error) {
  throw InputError("-o: cannot write {}: {}", output.string(), error.code().message());
}

}  // namespace

Run read_run(const std::string& run) { return read_results(results_of(run)); }

int judge_command(const JudgeOptions& options) {
  Run run = read_run(options.run);
  if (options.criteria) {
    // A metric that exists but that this run lacks is not a typing error: it leaves the run incomplete.
    std::vector<Metric> known = run.metrics;
    add_new(known, all_metrics());
    run.criteria = load_criteria(*options.criteria, known);
  }
  const Judgement judgement = judge(run);
  if (options.json) {
    write_verdict_json(std::cout, run, judgement);
  } else {
    write_text_report(std::cout, run, judgement, colour_wanted());
  }
  return exit_status(judgement.verdict);
}

int report_command(const ReportOptions& options) {
  const std::vector<std::string> formats{"text", "json", "html"};
  if (std::ranges::find(formats, options.format) == formats.end())
    throw InputError("--format: unknown format \"{}\"{}", options.format, did_you_mean(options.format, formats));
  const fs::path results = results_of(options.run);
  const Run run = read_results(results);
  const Judgement judgement = judge(run);
  std::ostringstream collected;
  std::ostream& out = options.output ? collected : std::cout;
  if (options.format == "html") {
    write_html_report(out, run, judgement);
  } else if (options.format == "json") {
    write_json_report(out, run, judgement);
  } else {
    write_text_report(out, run, judgement, !options.output && colour_wanted());
  }
  if (options.output) write_output(*options.output, results, collected.view());
  return exit_status(judgement.verdict);
}

}  // namespace shakedown
