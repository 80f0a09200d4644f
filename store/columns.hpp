#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <optional>

#include "platform/input_error.hpp"
#include "store/criterion.hpp"
#include "store/hdf5_file.hpp"
#include "store/interned.hpp"
#include "store/measurement_json.hpp"
#include "store/text.hpp"

// Fields of a run as columns of an HDF5 file. The writer and the reader take the same calls, so that a layout is said
// once for both directions.
namespace shakedown::columns {

// A column is as wide as its longest text, and one runaway message must not widen ten thousand others.
inline constexpr std::size_t kMaxDetailBytes = 4096;

// How each kind of field is stored: as text or as a number.
template <class Field>
Field encode(const Field& field) {
  return field;
}
inline std::int32_t encode(bool flag) { return flag ? 1 : 0; }
inline std::string encode(Outcome outcome) { return std::string(to_string(outcome)); }
inline std::string encode(CriterionKind kind) { return std::string(to_string(kind)); }
inline std::string encode(const Facts& facts) { return facts_to_json(facts); }
inline std::string encode(MetricKind kind) { return std::string(to_string(kind)); }
inline std::string encode(Better better) { return std::string(to_string(better)); }
inline std::string encode(const std::vector<std::string>& hosts) { return joined(hosts, ","); }
inline double encode(const std::optional<double>& limit) {
  return limit.value_or(std::numeric_limits<double>::quiet_NaN());
}

template <class Field>
void decode(const Field& cell, Field& field) {
  field = cell;
}
inline void decode(std::int32_t cell, bool& flag) { flag = cell != 0; }
inline void decode(const std::string& cell, CriterionKind& kind) { kind = parse_criterion_kind(cell); }
inline void decode(const std::string& cell, Facts& facts) { facts = facts_from_json(cell); }
inline void decode(const std::string& cell, Better& better) { better = parse_better(cell); }
inline void decode(const std::string& cell, MetricKind& kind) { kind = parse_metric_kind(cell); }
inline void decode(const std::string& cell, Outcome& outcome) { outcome = parse_outcome(cell); }
inline void decode(double cell, std::optional<double>& limit) {
  limit = std::isnan(cell) ? std::nullopt : std::optional(cell);
}
inline void decode(const std::string& cell, std::vector<std::string>& hosts) {
  for (std::size_t begin = 0; begin < cell.size(); begin += hosts.back().size() + 1)
    hosts.push_back(cell.substr(begin, cell.find(',', begin) - begin));
}

class Writer {
 public:
  explicit Writer(Hdf5File& file) : file_(file) {}

  static bool has(const std::string& /*path*/) { return true; }

  template <class Cell>
  void single(const std::string& path, const Cell& cell) {
    file_.write(path, std::vector{cell});
  }
  void single(const std::string& path, bool flag) { single(path, encode(flag)); }

  template <class Row, class Get>
  void field(const std::string& path, const std::vector<Row>& rows, Get get) {
    std::vector<decltype(encode(std::invoke(get, rows[0])))> cells;
    cells.reserve(rows.size());
    for (const Row& row : rows) cells.push_back(encode(std::invoke(get, row)));
    write_cells(path, cells);
  }

  template <class Cell>
  void column(const std::string& path, const std::vector<Cell>& cells) {
    file_.write(path, cells);
  }

  template <class Label>
  void column(const std::string& path, const Interned<Label>& cells) {
    file_.write(path, cells.codes());
    file_.set_attribute(path, "labels", "/labels/" + path);
    field("labels/" + path, cells.labels(), std::identity());
  }

  void column(const std::string& path, const std::vector<Outcome>& outcomes) {
    Interned<Outcome> names;
    for (const Outcome outcome : outcomes) names.push_back(outcome);
    column(path, names);
  }

 private:
  template <class Number>
  void write_cells(const std::string& path, const std::vector<Number>& cells) {
    file_.write(path, cells);
  }
  void write_cells(const std::string& path, std::vector<std::string>& cells) {
    if (path.ends_with("/detail"))
      for (std::string& cell : cells) cell = clipped(cell, kMaxDetailBytes);
    file_.write(path, cells);
  }

  Hdf5File& file_;
};

class Reader {
 public:
  explicit Reader(const Hdf5File& file) : file_(file) {}

  // Files of earlier versions lack some columns.
  bool has(const std::string& path) const { return file_.has(path); }

  template <class Cell>
  void single(const std::string& path, Cell& cell) {
    std::vector<Cell> cells = read<Cell>(path);
    if (cells.size() != 1) throw InputError("{}: not one value", path);
    cell = std::move(cells[0]);
  }
  void single(const std::string& path, bool& flag) {
    std::int32_t cell = 0;
    single(path, cell);
    flag = cell != 0;
  }

  template <class Row, class Field>
  void field(const std::string& path, std::vector<Row>& rows, Field Row::* member) {
    const auto cells = read<decltype(encode(Field{}))>(path);
    rows.resize(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) decode(cells[i], rows[i].*member);
  }

  template <class Cell>
  void column(const std::string& path, std::vector<Cell>& cells) {
    cells = read<Cell>(path);
  }

  template <class Label>
  void column(const std::string& path, Interned<Label>& cells) {
    std::vector<Label> labels;
    for (const std::string& cell : file_.read<std::string>("labels/" + path)) decode(cell, labels.emplace_back());
    std::vector<std::uint32_t> codes = read<std::uint32_t>(path);
    if (!codes.empty() && std::ranges::max(codes) >= labels.size()) throw InputError("{}: a code has no label", path);
    cells = Interned<Label>(std::move(codes), std::move(labels));
  }

  void column(const std::string& path, std::vector<Outcome>& outcomes) {
    Interned<Outcome> cells;
    column(path, cells);
    outcomes.resize(cells.codes().size());
    for (std::size_t row = 0; row < outcomes.size(); ++row) outcomes[row] = cells[row];
  }

 private:
  // Refuses a column that is not as long as the others of its table.
  template <class Cell>
  std::vector<Cell> read(const std::string& path) {
    std::vector<Cell> cells = file_.read<Cell>(path);
    const std::size_t rows = rows_.try_emplace(path.substr(0, path.find('/')), cells.size()).first->second;
    if (cells.size() != rows) throw InputError("{}: {} rows where its table has {}", path, cells.size(), rows);
    return cells;
  }

  const Hdf5File& file_;
  std::map<std::string, std::size_t> rows_;
};

}  // namespace shakedown::columns
