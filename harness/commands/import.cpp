#include "harness/commands/import.hpp"

#include <cerrno>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>

#include "acceptance/judge.hpp"
#include "harness/commands/review.hpp"
#include "harness/plan.hpp"
#include "harness/progress.hpp"
#include "harness/run_directory.hpp"
#include "platform/clock.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "reports/text.hpp"
#include "store/import.hpp"
#include "store/results_file.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

std::optional<char> decimal_mark(const std::optional<std::string>& name) {
  if (!name) return std::nullopt;
  if (*name != "point" && *name != "comma")
    throw InputError(R"(--decimal: "{}" is neither point nor comma)", printable(*name));
  return *name == "point" ? '.' : ',';
}

void warn_of_unjudged(const Run& run, std::span<const Metric> known) {
  std::vector<std::string> names;
  for (const Metric& metric : known) names.push_back(metric.name);
  std::vector<std::string> unjudged;
  for (const Metric& metric : run.metrics)
    if (metric.better == Better::neither && !find_metric(known, metric.name)) unjudged.push_back(metric.name);
  if (unjudged.empty()) return;
  const std::string guess = did_you_mean(unjudged.front(), names);
  Progress().line(
      fmt::format(R"(Warning: without a column "better" that says higher or lower, only criteria can judge {}{})",
                  printable(clipped(joined(unjudged, ", "), 200)), guess.ends_with('?') ? guess : ""));
}

}  // namespace

int import_command(const ImportOptions& options) {
  const RunDirectory directory(options.out);
  check_vacant(directory);
  const std::string source = printable(options.file);
  std::ifstream csv(options.file, std::ios::binary);
  if (!csv || fs::is_directory(options.file))
    throw InputError("{}: {}", source, std::generic_category().message(csv ? EISDIR : errno));
  const std::vector<Metric> known = all_metrics();
  Run run = import_figures(csv, {source, known, decimal_mark(options.decimal), calendar_time()});
  run.name = fs::path(source).stem();
  run.command = options.command;
  run.version = SHAKEDOWN_VERSION;
  warn_of_unjudged(run, known);

  const Judgement judgement = judge(run);
  fs::create_directories(directory.path());
  check_vacant(directory);
  write_results(directory.results(), run);
  std::ostringstream page;
  write_report_of(page, "html", directory.results(), run, judgement, false);
  write_whole(directory.report(), page.view());
  write_text_report(std::cout, run, judgement, colour_wanted());
  Progress().line("Imported into " + printable(options.out));
  return 0;
}

}  // namespace shakedown
