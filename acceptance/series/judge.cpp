#include "acceptance/series/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "acceptance/matching.hpp"
#include "acceptance/outliers.hpp"
#include "acceptance/series/sag.hpp"
#include "acceptance/wording.hpp"
#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

struct Sagging {
  std::uint32_t row;
  Sag sag;
};

// The series of one benchmark on one node's processors, or on one of its GPUs or paths: they sag together.
struct Subject {
  std::vector<Sagging> sagging;
  std::vector<std::uint32_t> sensors;
  std::size_t cores = 0;  // that have a series of their own
};

bool is_core(const std::string& part) { return part.starts_with("core"); }
bool is_rate(const Metric& metric) { return metric.better == Better::higher && metric.unit.ends_with("/s"); }

std::array<std::string, 3> subject_of(const MeasurementTable& table, std::uint32_t row, const Metric& metric) {
  const std::string& part = table.part[row];
  const bool apart = is_rate(metric) ? !is_core(part) : table.parameters[row].contains("device");
  return {table.node[row], metric.name.substr(0, metric.name.find('.')), apart ? part : ""};
}

Finding finding_of(const Run& run, const Sagging& sagging) {
  const MeasurementTable& table = run.measurements;
  const auto& [row, sag] = sagging;
  const std::span<const double> times = table.sample_times(row);
  const std::string_view unit = unit_of(run.metrics, table.metric[row]);
  const auto command = table.provenance[row].find("command");
  return {.cause = "sag",
          .part = table.part[row],
          .metric = table.metric[row],
          .parameters = table.parameters[row],
          .measured = sag.low,
          .expected = sag.level,
          .message =
              fmt::format("{} fell by {} from {} to {} at {}, {}", describe(table.metric[row], table.parameters[row]),
                          describe_share(1 - sag.low / sag.level), format_quantity(sag.level, unit),
                          format_quantity(sag.low, unit), format_time(times[sag.begin]),
                          sag.end == times.size() ? "and stayed there" : "until " + format_time(times[sag.end])),
          .command = command == table.provenance[row].end() ? "" : command->second};
}

// What a sensor read before the sag and during it, if that differs.
std::string change_of(const MeasurementTable& table, std::uint32_t sensor, const Sagging& sagging) {
  const std::span<const double> span = table.sample_times(sagging.row);
  const std::span<const double> times = table.sample_times(sensor);
  std::vector<double> before;
  std::vector<double> during;
  for (std::size_t index = 0; index < times.size() && times[index] <= span[sagging.sag.end - 1]; ++index)
    (times[index] < span[sagging.sag.begin] ? before : during).push_back(table.sample_values(sensor)[index]);
  const double was = median(before);
  const double is = median(during);
  if (!(std::abs(is - was) > 0.05 * std::abs(was))) return "";
  return fmt::format("; {} went from {} to {}", table.metric[sensor], format_quantity(was, "", 4),
                     format_quantity(is, "", 4));
}

// Some of the cores, if the others kept their pace; else the whole, by the series that fell furthest.
Finding finding_of(const Run& run, Subject subject) {
  const MeasurementTable& table = run.measurements;
  std::vector<std::string> cores;
  for (const Sagging& sagging : subject.sagging)
    if (is_core(table.part[sagging.row])) cores.push_back(table.part[sagging.row]);
  const bool some_cores = !cores.empty() && cores.size() < subject.cores;
  std::ranges::sort(subject.sagging, {}, [&](const Sagging& sagging) {
    return std::tuple(is_core(table.part[sagging.row]) != some_cores, sagging.sag.low / sagging.sag.level,
                      table.metric[sagging.row], table.part[sagging.row]);
  });
  Finding finding = finding_of(run, subject.sagging.front());
  if (some_cores) finding.part = fold_hosts(cores);
  finding.subsystem =
      finding.parameters.contains("device") ? "gpu" : find_metric(run.metrics, finding.metric)->subsystem;
  finding.headline = finding.subsystem + ": slowed down under load";
  for (const std::uint32_t sensor : subject.sensors)
    finding.message += change_of(table, sensor, subject.sagging.front());
  constexpr std::size_t kMostSymptoms = 16;
  for (std::size_t index = 1; index < std::min(subject.sagging.size(), 1 + kMostSymptoms); ++index)
    finding.symptoms.push_back(finding_of(run, subject.sagging[index]));
  if (subject.sagging.size() > 1)
    finding.message += fmt::format("; {} more series fell too", subject.sagging.size() - 1);
  return finding;
}

}  // namespace

std::vector<Blame> judge_series(const Run& run, std::span<FigureVerdict> figures) {
  const MeasurementTable& table = run.measurements;
  const Matcher matcher(run);
  std::map<std::array<std::string, 3>, Subject> subjects;
  for (FigureVerdict& figure : figures) {
    const std::uint32_t row = figure.row;
    const Metric* metric = matcher.metric(row);
    if (metric == nullptr || !std::isfinite(figure.value) || table.sample_times(row).empty() ||
        is_contended(table, row, metric))
      continue;
    // Disks' write caches fill, and other users come and go.
    if (metric->subsystem == "filesystem") continue;
    Subject& subject = subjects[subject_of(table, row, *metric)];
    if (!is_rate(*metric)) {
      subject.sensors.push_back(row);
      continue;
    }
    if (is_core(table.part[row])) ++subject.cores;
    if (const auto sag = find_sag(table.sample_times(row), table.sample_values(row), least_gap(run, *metric))) {
      figure.verdict = Verdict::fail;
      subject.sagging.push_back({row, *sag});
    }
  }
  std::vector<Blame> blames;
  for (auto& [key, subject] : subjects)
    if (!subject.sagging.empty()) blames.push_back({key[0], finding_of(run, std::move(subject))});
  return blames;
}

}  // namespace shakedown
