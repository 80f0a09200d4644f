#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "acceptance/criteria.hpp"
#include "acceptance/judge.hpp"
#include "tests/example_run.hpp"

namespace shakedown {

// Nodes n001 and so on, with these values of one metric of example_run().
inline Run run_of(const std::vector<double>& values, const std::string& metric = "memory.triad") {
  Run run = example_run(0);
  for (const double value : values)
    run.measurements.add(measured(run.nodes.emplace_back(fmt::format("n{:03}", run.nodes.size() + 1)), metric, value));
  return run;
}

inline Run under(Run run, const std::string& toml) {
  Contract contract = parse_contract_file(toml, "site.toml", run.metrics);
  run.criteria = std::move(contract.criteria);
  run.terms = std::move(contract.terms);
  return run;
}

// "fail n002:outlier n003:(below_min) cluster:unmeasured?": the verdict, then each finding. One that decides nothing is
// in brackets, and one that leaves its node incomplete has a question mark.
inline std::string findings_of(const Run& run) {
  const Judgement judgement = judge(run);
  std::string text(to_string(judgement.verdict));
  for (const NodeVerdict& node : judgement.nodes)
    for (const Finding& finding : node.findings)
      text += finding.verdict == Verdict::pass
                  ? fmt::format(" {}:({})", node.name, finding.cause)
                  : fmt::format(" {}:{}{}", node.name, finding.cause, finding.verdict == Verdict::fail ? "" : "?");
  return text;
}

}  // namespace shakedown
