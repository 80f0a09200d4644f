#include "harness/commands/review.hpp"

#include <algorithm>
#include <iostream>

#include "acceptance/criteria.hpp"
#include "acceptance/judge.hpp"
#include "acceptance/propose.hpp"
#include "acceptance/terms.hpp"
#include "harness/commands/commands.hpp"
#include "harness/commands/earlier_runs.hpp"
#include "harness/commands/output_file.hpp"
#include "harness/plan.hpp"
#include "harness/progress.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "reports/digest.hpp"
#include "reports/formats.hpp"
#include "reports/json.hpp"
#include "reports/text.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/results_file.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

// Each kind of table that the file has replaces the run's own, so that a file of waivers leaves the criteria standing.
std::string adopt_contract(Run& run, const std::string& file) {
  // A metric that exists but that this run lacks is not a typing error: it leaves the run incomplete.
  std::vector<Metric> known = run.metrics;
  add_new(known, all_metrics());
  Contract contract = parse_contract_file(read_input(file), file, known);
  std::vector<std::string> replaced;
  const auto replace = [&](auto& own, auto& given, const char* name) {
    if (given.empty()) return;
    own = std::move(given);
    replaced.emplace_back(name);
  };
  replace(run.criteria, contract.criteria, "criteria");
  replace(run.terms.waivers, contract.terms.waivers, "waivers");
  replace(run.terms.tolerances, contract.terms.tolerances, "tolerances");
  replace(run.terms.outages, contract.terms.outages, "excused outages");
  return fmt::format("The {} are those of {}, not any stored with the results.", joined(replaced, " and "),
                     fs::path(file).filename().string());
}

Judgement judge_as_asked(Run& run, const Review& review) {
  std::vector<std::string> notes;
  if (review.criteria) notes.push_back(adopt_contract(run, *review.criteria));
  if (!review.baseline.empty()) {
    run.baseline = load_baseline(review.baseline, &run);
    notes.emplace_back("The baseline was given afterwards, and is not stored with the results.");
  }
  Judgement judgement = judge(run);
  judgement.notes.insert(judgement.notes.end(), notes.begin(), notes.end());
  return judgement;
}

std::string heading_of_proposal(const Run& run, const Judgement& judgement) {
  std::vector<std::string> failed;
  for (const NodeVerdict& node : judgement.nodes)
    if (node.verdict == Verdict::fail) failed.push_back(node.name);
  if (!failed.empty()) Progress().line("Warning: the run failed; left out: " + clipped(fold_hosts(failed), 200));
  return fmt::format("# Proposed from the run \"{}\" of {}, on {}.\n", printable(run.name), format_time(run.started),
                     printable(clipped(fold_hosts(run.nodes), 200)));
}

}  // namespace

Run read_run(const std::string& run) { return read_results(results_of(run), ReadExtent::to_judge); }

void write_report_of(std::ostream& out, std::string_view format, const fs::path& results, const Run& run,
                     const Judgement& judgement, bool colour) {
  write_report(out, format, run, judgement,
               {.colour = colour, .digest = shows_digest(format) ? sha256_of(results) : ""});
}

int judge_command(const Review& review, bool json) {
  Run run = read_run(review.run);
  const Judgement judgement = judge_as_asked(run, review);
  if (json)
    write_verdict_json(std::cout, run, judgement);
  else
    write_text_report(std::cout, run, judgement, colour_wanted());
  return exit_status(judgement.verdict);
}

int report_command(const Review& review, const std::string& format, const std::optional<std::string>& output) {
  const std::vector<std::string> formats = report_formats();
  if (std::ranges::find(formats, format) == formats.end())
    throw InputError("--format: unknown format \"{}\"{}", format, did_you_mean(format, formats));
  std::vector<fs::path> inputs{results_of(review.run)};
  if (review.criteria) inputs.emplace_back(*review.criteria);
  Run run = read_results(inputs[0], format == "json" || format == "csv" ? ReadExtent::whole : ReadExtent::to_judge);
  const Judgement judgement = judge_as_asked(run, review);
  const auto write = [&](std::ostream& out) {
    write_report_of(out, format, inputs[0], run, judgement, !output && colour_wanted());
  };
  if (output)
    stream_output("-o", *output, inputs, write);
  else
    write(std::cout);
  return exit_status(judgement.verdict);
}

int propose_command(const std::string& run, const std::string& margin, const std::optional<std::string>& output) {
  const double share =
      parse_share({.kind = TomlValue::Kind::string, .key = "the value", .place = "--margin", .scalar = margin}, false);
  const fs::path results = results_of(run);
  // Criteria are written by hand, or edited, and so are not to be lost.
  if (output && fs::is_regular_file(*output) && !existing_writer(*output))
    throw InputError("-o: {} exists; choose another name", printable(*output));
  const Run good = read_results(results, ReadExtent::to_judge);
  const Judgement judgement = judge(good);
  const Contract contract{.criteria = propose_criteria(good, judgement, share)};
  if (contract.criteria.empty())
    throw InputError("{} has no rate or time from a node that did not fail, so there is nothing to propose",
                     printable(run));
  const std::string text = heading_of_proposal(good, judgement) + contract_to_toml(contract);
  if (output)
    write_output("-o", *output, {&results, 1}, text);
  else
    std::cout << text;
  return 0;
}

}  // namespace shakedown
