#include "reports/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "acceptance/wording.hpp"
#include "reports/element.hpp"
#include "reports/summary.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostFindings = 20;  // of a node

class Suite {
 public:
  Suite(Element suites, int id, const std::string& name, const Run& run, double seconds = 0)
      : element_(suites.add_void("testsuite")),
        properties_(element_.add_void("properties")),
        class_("shakedown." + name) {
    element_.set("name", name).set("package", "shakedown").set("id", std::to_string(id));
    element_.set("hostname", "localhost").set("timestamp", iso_time(run.started));
    element_.set("time", fmt::format("{:.3f}", seconds > 0 && seconds < 1e10 ? seconds : 0));
  }

  void add_property(std::string_view name, std::string_view value) const {
    properties_.add_void("property").set("name", name).set("value", value);
  }

  void add_case(std::string_view name, Verdict verdict, std::string_view type, std::string_view message,
                std::string_view text) {
    const Element test = add_case(name);
    if (verdict == Verdict::pass) return;
    ++(verdict == Verdict::fail ? failures_ : errors_);
    test.add_void(verdict == Verdict::fail ? "failure" : "error").set("type", type).set("message", message).lines(text);
  }

  void add_skipped(std::string_view name, std::string_view message) {
    ++skipped_;
    add_case(name).add_void("skipped").set("message", message);
  }

  // Ends the suite. A test case has no place for text unless it fails, so all other remarks are here.
  void close(std::string_view remarks) const {
    element_.set("tests", std::to_string(tests_)).set("failures", std::to_string(failures_));
    element_.set("errors", std::to_string(errors_)).set("skipped", std::to_string(skipped_));
    element_.add_void("system-out").lines(remarks);
    element_.add_void("system-err");
  }

 private:
  Element add_case(std::string_view name) {
    ++tests_;
    return element_.add_void("testcase").set("classname", class_).set("name", name).set("time", "0");
  }

  Element element_;
  Element properties_;
  std::string class_;
  std::size_t tests_ = 0;
  std::size_t failures_ = 0;
  std::size_t errors_ = 0;
  std::size_t skipped_ = 0;
};

void add_run(Element suites, const Run& run, const Judgement& judgement, std::string_view digest) {
  Suite suite(suites, 0, "run", run, run.finished - run.started);
  suite.add_property("plan", run.name);
  suite.add_property("command", run.command);
  suite.add_property("version", run.version);
  suite.add_property("results_sha256", digest);
  suite.add_case("verdict", judgement.verdict, to_string(judgement.verdict), headline(judgement), "");
  suite.close(joined(qualifications(run, judgement), "\n"));
}

void add_clauses(Element suites, const Run& run, const Judgement& judgement) {
  Suite suite(suites, 1, "clauses", run);
  for (const ClauseRow& clause : clause_rows(run, judgement)) {
    const std::string name = describe_place(clause.label, clause.subject) + ": " + clause.required;
    std::string message = describe_place(clause.measured, clause.place.empty() ? "" : "on " + clause.place);
    message += (message.empty() || clause.tally.empty() ? "" : "; ") + clause.tally;
    if (clause.advisory && clause.verdict != Verdict::pass)
      suite.add_skipped(name, "advisory, and not met: " + message);
    else
      suite.add_case(name, clause.verdict, to_string(clause.verdict), message, "");
  }
  suite.close("");
}

std::string ticket(const NodeVerdict& node, const Finding& finding) {
  return fmt::format("{}: {}{}\n{}", describe_place(node.name, finding.part), clipped(finding.message, 2000),
                     finding.waiver.empty() ? "" : " (waived: " + finding.waiver + ")",
                     finding.command.empty() ? "" : "  reproduce: " + finding.command + "\n");
}

void add_nodes(Element suites, const Run& run, const Judgement& judgement) {
  Suite suite(suites, 2, "nodes", run);
  std::string remarks;
  for (const NodeVerdict& node : judgement.nodes) {
    std::string text;
    for (std::size_t i = 0; i < std::min(node.findings.size(), kMostFindings); ++i)
      text += ticket(node, node.findings[i]);
    if (node.findings.size() > kMostFindings)
      text += fmt::format("{}: {} more in the JSON report\n", node.name, node.findings.size() - kMostFindings);
    if (node.verdict == Verdict::pass) remarks += text;
    const Finding none{.cause = std::string(to_string(node.verdict))};
    const Finding& gravest = node.findings.empty() ? none : node.findings.front();
    suite.add_case(node.name, node.verdict, gravest.cause, gravest.headline, text);
  }
  suite.close(remarks);
}

}  // namespace

void write_junit_report(std::ostream& out, const Run& run, const Judgement& judgement, std::string_view digest) {
  const Document document(Document::Syntax::xml);
  const Element suites = document.root().add_void("testsuites");
  add_run(suites, run, judgement, digest);
  add_clauses(suites, run, judgement);
  add_nodes(suites, run, judgement);
  document.write(out);
}

}  // namespace shakedown
