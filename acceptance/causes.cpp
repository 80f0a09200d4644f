#include "acceptance/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "acceptance/matching.hpp"
#include "acceptance/wording.hpp"
#include "store/inventory_facts.hpp"
#include "store/likeness.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostSymptoms = 40;
constexpr std::size_t kMostNamed = 3;

// Faults of the build or the set-up that make a subsystem slow.
const std::map<std::string_view, std::string_view> kSlowers{
    {"missing_dimm", "memory"}, {"missing_cores", "cpu"}, {"wrong_governor", "cpu"}};

bool is_slowness(const Finding& finding) {
  return finding.measured && finding.expected &&
         (finding.cause == "below_min" || finding.cause == "above_max" || finding.cause == "outlier" ||
          finding.cause == "regression");
}

double severity(const Finding& finding) {
  const double expected = finding.expected.value_or(0);
  const double gap = std::abs(finding.measured.value_or(0) - expected);
  return gap == 0 ? 0 : gap / std::abs(expected);
}

std::string subsystem_of(const Finding& finding, const Metric* metric) {
  if (kSlowers.contains(finding.cause)) return std::string(kSlowers.at(finding.cause));
  if (fact_of(finding.parameters, "device") == "gpu" || finding.part.starts_with("gpu ")) return "gpu";
  return metric ? metric->subsystem : "";
}

std::string headline_of(const Finding& finding, const std::string& parts, const Metric* metric) {
  std::string what = finding.cause;
  std::ranges::replace(what, '_', ' ');
  const std::string& subject = finding.subsystem.empty() ? finding.metric : finding.subsystem;
  if (is_slowness(finding) && metric != nullptr && is_speed(metric))
    what = parts.empty() ? "slow" : "slow on " + parts;
  else if (is_slowness(finding) || finding.cause == "wrong_fact")
    return finding.metric + " is not as required";
  else if (!parts.empty())
    what += " on " + parts;
  return subject.empty() ? what : subject + ": " + what;
}

// "a, b, c and 4 more"
std::string some_of(const std::vector<std::string>& all) {
  const std::string named = joined(std::span(all).first(std::min(all.size(), kMostNamed)), ", ");
  return all.size() > kMostNamed ? fmt::format("{} and {} more", named, all.size() - kMostNamed) : named;
}

using Cause = std::pair<std::string, std::string>;  // subsystem and part

// Where the fault behind a finding is likely to be, given the node's other findings.
class Diagnosis {
 public:
  void add(const Finding& finding) { parts_[finding.subsystem].insert(finding.part); }

  Cause cause_of(const Finding& finding) const {
    const std::string& subsystem = finding.subsystem;
    if (subsystem.empty()) return {"", finding.metric};
    // A kernel on a whole node or domain waits for its memory. On one core it runs from the cache.
    if (subsystem == "cpu" && parts_.contains("memory") && kind_of_part(finding.part) != "core" &&
        !kSlowers.contains(finding.cause)) {
      const std::set<std::string>& domains = parts_.at("memory");
      if (finding.part.empty() || domains.contains("") || domains.contains(finding.part)) return {"memory", ""};
    }
    if (subsystem == "cpu" || subsystem == "memory") return {subsystem, ""};
    // What all the GPUs do together is as slow as the slow one.
    return {subsystem, finding.part.empty() ? *parts_.at(subsystem).rbegin() : finding.part};
  }

 private:
  std::map<std::string, std::set<std::string>> parts_;  // by subsystem
};

Finding merged(std::vector<Finding> all, const std::string& subsystem, std::span<const Metric> metrics) {
  std::ranges::sort(all, {}, [&](const Finding& one) {
    return std::tuple(is_slowness(one), one.subsystem != subsystem, one.part.empty(), -severity(one),
                      std::string_view(one.message), std::string_view(one.part));
  });
  std::vector<std::string> parts;
  std::vector<std::string> others;
  std::set<std::pair<std::string, std::string>> named;  // metric and part
  for (const Finding& one : all) {
    if (!one.part.empty() && std::ranges::find(parts, one.part) == parts.end()) parts.push_back(one.part);
    if (!named.emplace(one.metric, one.part).second || &one == all.data()) continue;
    const std::string share = is_slowness(one) ? describe_share(severity(one)) : "";
    others.push_back(
        one.metric + (one.part.empty() ? "" : " on " + one.part) +
        (share.empty() ? "" : fmt::format(" ({} {})", share, one.measured < one.expected ? "below" : "above")));
  }
  if (others.empty()) others.push_back(fmt::format("{} more of its kind", all.size() - 1));
  Finding lead = std::move(all.front());
  lead.headline = headline_of(lead, some_of(parts), find_metric(metrics, lead.metric));
  lead.message += fmt::format("; also {}{}", some_of(others), subsystem.empty() ? "" : "; likely cause: " + subsystem);
  all.resize(std::min(all.size(), kMostSymptoms + 1));
  lead.symptoms.assign(std::make_move_iterator(all.begin() + 1), std::make_move_iterator(all.end()));
  return lead;
}

std::vector<Finding> gravest_first(std::vector<Finding> findings) {
  std::vector<Finding> sorted;
  sorted.reserve(findings.size());
  for (const Verdict verdict : {Verdict::fail, Verdict::incomplete, Verdict::pass})
    for (Finding& finding : findings)
      if (finding.verdict == verdict) sorted.push_back(std::move(finding));
  return sorted;
}

}  // namespace

std::vector<Finding> group_by_cause(std::vector<Finding> findings, std::span<const Metric> metrics) {
  Diagnosis diagnosis;
  std::vector<bool> groups;
  for (Finding& finding : findings) {
    const Metric* metric = find_metric(metrics, finding.metric);
    if (finding.subsystem.empty()) finding.subsystem = subsystem_of(finding, metric);
    if (finding.headline.empty()) finding.headline = headline_of(finding, finding.part, metric);
    groups.push_back(finding.verdict == Verdict::fail &&
                     ((is_slowness(finding) && metric != nullptr) || kSlowers.contains(finding.cause)));
    if (groups.back()) diagnosis.add(finding);
  }

  // Each group takes the place of its first member.
  std::vector<std::pair<std::string, std::vector<Finding>>> grouped;
  std::map<Cause, std::size_t> places;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const Cause cause = groups[index] ? diagnosis.cause_of(findings[index]) : Cause();
    const std::size_t place = groups[index] ? places.try_emplace(cause, grouped.size()).first->second : grouped.size();
    if (place == grouped.size()) grouped.push_back({cause.first, {}});
    grouped[place].second.push_back(std::move(findings[index]));
  }
  findings.clear();
  for (auto& [subsystem, members] : grouped)
    findings.push_back(members.size() == 1 ? std::move(members.front())
                                           : merged(std::move(members), subsystem, metrics));
  return gravest_first(std::move(findings));
}

}  // namespace shakedown
