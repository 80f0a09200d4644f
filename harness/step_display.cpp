#include "harness/step_display.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "store/quantity.hpp"

namespace shakedown {
namespace {

// "[2/5] n001: network"
std::string title_of(const Plan& plan, const Job& job, std::size_t index) {
  return fmt::format("[{}/{}] {}: {}{}", index + 1, job.steps.size(), job.nodes.front(),
                     plan.step(job.steps[index]).benchmark->name,
                     job.follows != 0 ? fmt::format(" (retest {} of {})", job.attempt - 1, plan.retests) : "");
}

// The first thing that went wrong, or the figures if they are few, or their number.
std::string summary_of(const std::vector<Measurement>& measurements, std::span<const Metric> metrics) {
  std::vector<std::string> figures;
  for (const Measurement& measurement : measurements) {
    if (measurement.outcome == Outcome::not_applicable && measurements.size() > 1) continue;
    if (measurement.outcome != Outcome::ok)
      return fmt::format("{}: {}", to_string(measurement.outcome), measurement.detail);
    const Metric* metric = find_metric(metrics, measurement.metric);
    figures.push_back(measurement.metric + " " + format_quantity(measurement.value, metric ? metric->unit : ""));
  }
  if (figures.empty()) return "not_applicable";
  return figures.size() > 3 ? fmt::format("{} figures", figures.size()) : fmt::to_string(fmt::join(figures, ", "));
}

}  // namespace

std::size_t show_steps(Progress& progress, const Plan& plan, const JobResults& results, std::size_t shown) {
  for (; shown < results.steps().size(); ++shown) {
    const StepResult& step = results.steps()[shown];
    const std::string title = title_of(plan, results.job(), shown);
    if (!step.ended) {
      progress.status(title);
      break;
    }
    // How a job was cut short is told once it has ended.
    if (step.ended->detail == kInterrupted) break;
    progress.line(fmt::format("{} ({:.1f} s): {}", title, step.ended->time - step.began.time,
                              step.ended->outcome == Outcome::not_run
                                  ? "not_run: " + step.ended->detail
                                  : summary_of(step.measurements, planned_metrics(plan))));
  }
  return shown;
}

}  // namespace shakedown
