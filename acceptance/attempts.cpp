#include "acceptance/attempts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <string>
#include <tuple>

#include "store/likeness.hpp"
#include "store/quantity.hpp"
#include "store/statistics.hpp"

namespace shakedown {
namespace {

// For each code of a column, its place when the labels are sorted by key(label).
template <class Label, class Key>
std::vector<std::uint32_t> ranks(const Interned<Label>& column, Key key) {
  std::map<decltype(key(Label{})), std::uint32_t> sorted;
  std::vector<const std::uint32_t*> places;
  for (const Label& label : column.labels()) places.push_back(&sorted[key(label)]);
  for (std::uint32_t rank = 0; auto& entry : sorted) entry.second = rank++;
  std::vector<std::uint32_t> result;
  result.reserve(places.size());
  for (const std::uint32_t* place : places) result.push_back(*place);
  return result;
}

struct SortKey {
  std::span<const std::uint32_t> codes;  // by row
  std::vector<std::uint32_t> ranks;      // by code

  std::uint32_t operator()(std::uint32_t row) const { return ranks[codes[row]]; }
};

// By counting, so that the time is in proportion to the rows.
void sort_stably(std::vector<std::uint32_t>& rows, const SortKey& key) {
  if (key.ranks.empty() || std::ranges::max(key.ranks) == 0) return;
  std::vector<std::uint32_t> next(key.ranks.size());
  for (const std::uint32_t code : key.codes) ++next[key.ranks[code]];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  std::vector<std::uint32_t> sorted(rows.size());
  for (const std::uint32_t row : rows) sorted[next[key(row)]++] = row;
  rows = std::move(sorted);
}

std::pair<int, Facts> by_step(const Facts& provenance) { return {step_of(provenance), work_of(provenance)}; }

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

FigureRows::FigureRows(const MeasurementTable& table) : rows_(table.size()) {
  const std::array keys{
      SortKey{table.metric.codes(), ranks(table.metric, [](const std::string& name) { return name; })},
      SortKey{table.parameters.codes(), ranks(table.parameters, by_number)},
      SortKey{table.node.codes(), ranks(table.node, by_length)},
      SortKey{table.part.codes(), ranks(table.part, by_length)},
      SortKey{table.peers.codes(), ranks(table.peers, [](const std::vector<std::string>& names) { return names; })},
      SortKey{table.provenance.codes(), ranks(table.provenance, by_step)}};
  std::iota(rows_.begin(), rows_.end(), 0);
  for (const SortKey& key : keys | std::views::reverse) sort_stably(rows_, key);

  ends_.reserve(rows_.size());
  const auto attempt = [&](std::uint32_t row) { return table.attempt[row]; };
  for (auto first = rows_.begin(); first != rows_.end();) {
    const auto last = std::find_if(first + 1, rows_.end(), [&](std::uint32_t row) {
      return std::ranges::any_of(keys, [&](const SortKey& key) { return key(row) != key(*first); });
    });
    std::ranges::sort(first, last, {}, attempt);
    if (std::ranges::adjacent_find(first, last, {}, attempt) != last) {
      std::ranges::sort(first, last, {}, [&](std::uint32_t row) { return content_of(table, row); });
      while (++first != last) ends_.push_back(static_cast<std::uint32_t>(first - rows_.begin()));
    }
    ends_.push_back(static_cast<std::uint32_t>(last - rows_.begin()));
    first = last;
  }
}

void for_each_figure(const MeasurementTable& table, const std::function<void(std::span<const std::uint32_t>)>& visit) {
  const FigureRows figures(table);
  for (std::size_t figure = 0; figure < figures.size(); ++figure) visit(figures[figure]);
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
