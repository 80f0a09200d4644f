#include "acceptance/attempts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string>
#include <tuple>

#include "store/quantity.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

// For each code of a column, its place when the labels are sorted by key(label).
template <class Label, class Key>
std::vector<std::uint32_t> ranks(const Interned<Label>& column, Key key) {
  std::map<decltype(key(Label{})), std::size_t> sorted;
  for (const Label& label : column.labels()) sorted.emplace(key(label), sorted.size());
  std::vector<std::uint32_t> result(sorted.size());
  for (std::uint32_t rank = 0; const auto& entry : sorted) result[entry.second] = rank++;
  return result;
}

// "numa2" before "numa10".
std::pair<std::size_t, std::string> by_length(const std::string& name) { return {name.size(), name}; }

std::vector<std::tuple<std::string, double, std::string>> by_number(const Facts& parameters) {
  std::vector<std::tuple<std::string, double, std::string>> key;
  for (const auto& [name, text] : parameters) key.emplace_back(name, parse_number(text).value_or(HUGE_VAL), text);
  return key;
}

// The samples are the evidence, so the stored median counts only where there are none, or to spoil them.
double value_of(const MeasurementTable& table, std::size_t row) {
  const std::span<const double> samples = table.sample_values(row);
  if (samples.empty() || !std::isfinite(table.value[row])) return table.value[row];
  return median({samples.begin(), samples.end()});
}

// Orders rows by what they say, and not by where they are stored.
auto content_of(const MeasurementTable& table, std::size_t row) {
  return std::tuple(table.outcome[row], std::fmin(value_of(table, row), HUGE_VAL), table.detail[row],
                    table.provenance[row]);
}

// Which attempt speaks for a figure that has no value. Here "ok" is an attempt that claimed to be and gave NaN.
std::ptrdiff_t gravity(Outcome outcome) {
  constexpr std::array kRising{Outcome::not_applicable, Outcome::not_run,      Outcome::ok,          Outcome::error,
                               Outcome::timeout,        Outcome::node_failure, Outcome::wrong_answer};
  return std::ranges::find(kRising, outcome) - kRising.begin();
}

}  // namespace

void for_each_figure(const MeasurementTable& table, const std::function<void(std::span<const std::uint32_t>)>& visit) {
  const auto metric = ranks(table.metric, [](const std::string& name) { return name; });
  const auto parameters = ranks(table.parameters, by_number);
  const auto node = ranks(table.node, by_length);
  const auto part = ranks(table.part, by_length);
  const auto peers = ranks(table.peers, [](const std::vector<std::string>& names) { return names; });
  std::vector<std::uint32_t> step;
  for (const Facts& facts : table.provenance.labels())
    step.push_back(facts.contains("step") ? std::strtoul(facts.at("step").c_str(), nullptr, 10) : 0);
  const auto identity = [&](std::uint32_t row) {
    return std::array{metric[table.metric.codes()[row]], parameters[table.parameters.codes()[row]],
                      node[table.node.codes()[row]],     part[table.part.codes()[row]],
                      peers[table.peers.codes()[row]],   step[table.provenance.codes()[row]]};
  };

  std::vector<std::uint32_t> rows(table.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, {}, [&](std::uint32_t row) { return std::tuple(identity(row), table.attempt[row], row); });
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last =
        std::find_if(first, rows.end(), [&](std::uint32_t row) { return identity(row) != identity(*first); });
    if (std::ranges::adjacent_find(first, last, {}, [&](std::uint32_t row) { return table.attempt[row]; }) == last) {
      visit({first, last});
    } else {
      std::ranges::sort(first, last, {}, [&](std::uint32_t row) { return content_of(table, row); });
      for (auto row = first; row != last; ++row) visit({row, row + 1});
    }
    first = last;
  }
}

Attempts combine_attempts(const MeasurementTable& table, std::span<const std::uint32_t> rows) {
  Attempts attempts;
  FigureVerdict good{.outcome = Outcome::ok};
  FigureVerdict bad{.row = rows.front(), .outcome = Outcome::not_applicable};
  for (const std::uint32_t row : rows) {
    const Outcome outcome = table.outcome[row];
    if (const double value = value_of(table, row); outcome == Outcome::ok && std::isfinite(value)) {
      if (attempts.values.empty()) good.row = row;
      attempts.values.push_back(value);
      continue;
    }
    if (gravity(outcome) >= gravity(Outcome::ok)) ++attempts.broken;
    if (gravity(outcome) > gravity(bad.outcome)) bad = {.row = row, .outcome = outcome};
  }
  good.value = median(attempts.values);
  if (bad.outcome != Outcome::not_applicable)
    bad.verdict = gravity(bad.outcome) > gravity(Outcome::ok) ? Verdict::fail : Verdict::incomplete;
  attempts.figure = bad.outcome != Outcome::wrong_answer && attempts.values.size() > attempts.broken ? good : bad;
  return attempts;
}

std::vector<FigureVerdict> figures_of(const MeasurementTable& table) {
  std::vector<FigureVerdict> figures;
  figures.reserve(table.size());
  for_each_figure(table, [&](auto rows) { figures.push_back(combine_attempts(table, rows).figure); });
  return figures;
}

}  // namespace shakedown
