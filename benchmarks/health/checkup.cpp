#include "benchmarks/health/checkup.hpp"

#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"

namespace shakedown {

Verification Checkup::soft(std::string cause, std::string sentence) const {
  return arguments.get(kStrict) ? Verification::fault(std::move(cause), std::move(sentence))
                                : Verification::remark(std::move(cause), std::move(sentence));
}

Verification Checkup::unknown(std::string sentence) const {
  return arguments.get(kStrict) || in_job ? Verification::unknown(std::move(sentence))
                                          : Verification{Outcome::not_applicable, std::move(sentence)};
}

void Checkup::add(const Metric& metric, std::string part, double value, Verification verification) {
  const bool measured = verification.outcome != Outcome::not_run && verification.outcome != Outcome::not_applicable;
  figures.push_back({.metric = metric.name,
                     .part = std::move(part),
                     .samples = measured ? single_sample(value) : Samples(),
                     .verification = std::move(verification),
                     .peers = std::vector<std::string>()});
}

void Checkup::skip(const Metric& metric, std::string why) {
  add(metric, "", 0, {Outcome::not_applicable, std::move(why)});
}

std::optional<double> Checkup::number(const std::string& fact) const { return parse_number(fact_of(inventory, fact)); }

Metric health_metric(const std::string& name, std::string unit, std::string subsystem, std::string help) {
  return {.name = "health." + name,
          .unit = std::move(unit),
          .subsystem = std::move(subsystem),
          .least_gap = 1,
          .help = std::move(help)};
}

}  // namespace shakedown
