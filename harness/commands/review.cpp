// The commands that read a finished run. They never change it.
#include <fcntl.h>

#include <algorithm>
#include <iostream>
#include <sstream>
#include <system_error>

#include "acceptance/judge.hpp"
#include "harness/commands/commands.hpp"
#include "harness/commands/earlier_runs.hpp"
#include "harness/commands/output_file.hpp"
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
namespace fs = std::filesystem;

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
  if (options.output) write_output("-o", *options.output, {&results, 1}, collected.view());
  return exit_status(judgement.verdict);
}

}  // namespace shakedown
