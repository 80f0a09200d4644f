#include "harness/job_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "platform/clock.hpp"
#include "store/host_list.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// A partner has been measured already. Only a wrong answer of its own still counts, and not one that it shares with the
// node under test, as both ends of a link do.
void drop_partners_figures(std::vector<Measurement>& measurements, const std::string& partner) {
  const auto wrong = [](const Measurement& one) { return one.outcome == Outcome::wrong_answer; };
  const bool shared =
      std::ranges::any_of(measurements, [&](const Measurement& one) { return one.node != partner && wrong(one); });
  std::erase_if(measurements, [&](const Measurement& one) { return one.node == partner && (shared || !wrong(one)); });
}

}  // namespace

JobResults::JobResults(const Plan& plan, const Journal& journal, Job job)
    : plan_(&plan), journal_(&journal), job_(std::move(job)) {
  if (job_.nodes.size() > 1)
    for (const std::string& node : job_.nodes) node_by_short_name_[short_host(node)] = node;
}

// Ranks give the names that their hosts call themselves by.
void JobResults::rename(std::string& host) const {
  const auto alias = journal_->node_by_hostname().find(host);
  const auto found =
      node_by_short_name_.find(short_host(alias == journal_->node_by_hostname().end() ? host : alias->second));
  if (found != node_by_short_name_.end()) host = found->second;
}

Words JobResults::answerable(StepEnded ended) const {
  if (job_.nodes.size() == 1) return job_.nodes;
  if (ended.waiting.empty()) return job_.suspect ? job_.tested() : Words{};
  for (std::string& host : ended.waiting) rename(host);
  const std::set<std::string> waiting(ended.waiting.begin(), ended.waiting.end());
  Words silent = job_.nodes;
  std::erase_if(silent, [&](const std::string& node) { return waiting.contains(node); });
  if (silent.empty() && job_.suspect) return job_.tested();
  // When most are silent, it is likelier that their word was lost.
  if (silent.size() + waiting.size() != job_.nodes.size() || silent.size() > waiting.size()) return {};
  std::erase(silent, job_.partner);
  return silent;
}

void JobResults::add(Record record) {
  if (auto* inventory = std::get_if<Inventory>(&record)) {
    inventory_ = std::move(inventory->facts);
    boot_ = inventory_[kBootFact];
    inventory_.erase(kBootFact);
  } else if (const auto* began = std::get_if<StepBegan>(&record)) {
    steps_.push_back({.began = *began, .ran = true});
    const Step& step = plan_->step(began->step);
    metrics_ = declared_metrics(*step.benchmark, step.arguments);
  } else if (auto* measurement = std::get_if<Measurement>(&record)) {
    if (job_.nodes.size() == 1) measurement->node = job_.nodes.front();
    rename(measurement->node);
    for (std::string& peer : measurement->peers) rename(peer);
    measurement->attempt = job_.attempt;
    measurement->provenance["step"] = std::to_string(steps_.at(steps_.size() - 1).began.step);
    const Metric* metric = find_metric(metrics_, measurement->metric);
    series_.add(steps_.back().measurements, std::move(*measurement), metric);
  } else if (const auto* ended = std::get_if<StepEnded>(&record)) {
    end_step(*ended, answerable(*ended));
    StepResult& step = steps_.back();
    step.ran = ended->outcome != Outcome::not_run || ended->detail == kInterrupted;
    step.broken = job_.nodes.size() > 1 && step.ended && step.ended->outcome == Outcome::not_run &&
                  step.ended->detail != kInterrupted;
  }
}

void JobResults::end_step(StepEnded ended, const Words& blamed) {
  StepResult& result = steps_.at(steps_.size() - 1);
  const Step& step = plan_->step(result.began.step);
  const Words tested = job_.tested();
  series_.close(result.measurements);
  if (!job_.partner.empty()) drop_partners_figures(result.measurements, job_.partner);
  if (ended.outcome == Outcome::ok && blamed.empty() &&
      !still_owed(step, result.measurements, ended, tested, 1).empty())
    ended = {Outcome::error, "some nodes gave no figures; the launcher may have put the ranks elsewhere", ended.time};
  if (ended.outcome != Outcome::not_run) {
    if (!ended.waiting.empty() && !blamed.empty())
      ended.detail += fmt::format("; {} did not answer", fold_hosts(blamed));
    if (job_.suspect && ended.outcome != Outcome::ok) ended.detail += ", even with a proven partner";
    for (Measurement& owed : still_owed(step, result.measurements, ended, blamed, result.began.ranks)) {
      owed.attempt = job_.attempt;
      result.measurements.push_back(std::move(owed));
    }
  }
  if (ended.outcome != Outcome::ok && ended.outcome != Outcome::not_run) result.blamed = blamed;
  if (ended.outcome != Outcome::ok && ended.outcome != Outcome::not_run && blamed.size() < tested.size()) {
    ended.outcome = Outcome::not_run;
    ended.detail = fmt::format("in the job on {}, {}", clipped(fold_hosts(job_.nodes), 100), ended.detail);
  }
  result.ended = ended;
}

std::size_t JobResults::uncut() const {
  const auto cut = [](const StepResult& step) { return !step.ended || step.ended->detail == kInterrupted; };
  return std::ranges::find_if(steps_, cut) - steps_.begin();
}

std::optional<std::string> JobResults::first_trouble() const {
  for (const StepResult& step : steps_)
    if (step.ended && step.ended->outcome != Outcome::ok) return step.ended->detail;
  return std::nullopt;
}

void JobResults::close(const Conclusion& conclusion) {
  const double now = calendar_time();
  const std::size_t cut = uncut();
  if (cut < steps_.size()) {
    steps_.resize(cut + 1);
    end_step({conclusion.outcome, conclusion.detail, now}, conclusion.blamed);
  }
  while (steps_.size() < job_.steps.size())
    steps_.push_back({{job_.steps[steps_.size()], now}, {}, StepEnded{Outcome::not_run, conclusion.detail, now}});
}

std::vector<Measurement> still_owed(const Step& step, const std::vector<Measurement>& measured, const StepEnded& ended,
                                    std::span<const std::string> nodes, int ranks) {
  const bool whole = ended.outcome == Outcome::ok;
  std::set<std::pair<std::string_view, std::string_view>> given;
  std::map<std::string_view, bool> applies;  // a step that does not apply to a node says so once
  for (const Measurement& measurement : whole ? std::span(measured) : std::span<const Measurement>()) {
    given.emplace(measurement.node, measurement.metric);
    applies[measurement.node] |= measurement.outcome != Outcome::not_applicable;
  }
  const std::vector<Metric> metrics = owed_metrics(*step.benchmark, step.arguments);
  std::vector<Measurement> owed;
  for (const std::string& node : nodes) {
    if (applies.contains(node) && !applies.at(node)) continue;
    for (const Metric& metric : metrics) {
      if (given.contains({node, metric.name})) continue;
      owed.push_back({.node = node,
                      .metric = metric.name,
                      // Apart from every real figure, so that no other attempt can outvote it.
                      .parameters = {{kUnfinished, step.benchmark->name}},
                      .provenance = {{"command", command_line(*step.benchmark, step.arguments, ranks)}},
                      .outcome = whole ? Outcome::error : ended.outcome,
                      .detail = whole ? "the benchmark ended without measuring it" : ended.detail});
    }
  }
  return owed;
}

}  // namespace shakedown
