#include "store/results_file.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <system_error>
#include <type_traits>

#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "store/hdf5_file.hpp"
#include "store/measurement_json.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// A column is as wide as its longest text, and one runaway message must not widen ten thousand others.
constexpr std::size_t kMaxDetailBytes = 4096;

// How each kind of field is stored: as text or as a number.
template <class Field>
Field encode(const Field& field) {
  return field;
}
std::string encode(std::string_view text) { return std::string(text); }
std::string encode(const Facts& facts) { return facts_to_json(facts); }
std::string encode(MetricKind kind) { return std::string(to_string(kind)); }
std::string encode(Better better) { return std::string(to_string(better)); }
std::string encode(const std::vector<std::string>& hosts) { return joined(hosts, ","); }
double encode(const std::optional<double>& limit) { return limit.value_or(std::numeric_limits<double>::quiet_NaN()); }

template <class Field>
void decode(const Field& cell, Field& field) {
  field = cell;
}
void decode(const std::string& cell, Facts& facts) { facts = facts_from_json(cell); }
void decode(const std::string& cell, Better& better) { better = parse_better(cell); }
void decode(const std::string& cell, MetricKind& kind) { kind = parse_metric_kind(cell); }
void decode(const std::string& cell, Outcome& outcome) { outcome = parse_outcome(cell); }
void decode(double cell, std::optional<double>& limit) {
  limit = std::isnan(cell) ? std::nullopt : std::optional(cell);
}
void decode(const std::string& cell, std::vector<std::string>& hosts) {
  for (std::size_t begin = 0; begin < cell.size(); begin += hosts.back().size() + 1)
    hosts.push_back(cell.substr(begin, cell.find(',', begin) - begin));
}

// A writer only points at the text, of which a large run has much.
template <class Text>
struct InventoryRow {
  Text node;
  Text key;
  Text value;
};

// The layout, said once for both directions. `io` is a Writer or a Reader.
template <class Io, class AnyRun, class Rows>
void lay_out(Io& io, AnyRun& run, Rows& inventory) {
  io.single("run/name", run.name);
  io.single("run/command", run.command);
  io.single("run/version", run.version);
  io.single("run/started", run.started);
  io.single("run/finished", run.finished);
  io.single("run/plan", run.plan);
  io.single("run/needs_criteria", run.needs_criteria);
  io.column("nodes/name", run.nodes);

  io.field("metrics/name", run.metrics, &Metric::name);
  io.field("metrics/unit", run.metrics, &Metric::unit);
  io.field("metrics/better", run.metrics, &Metric::better);
  io.field("metrics/subsystem", run.metrics, &Metric::subsystem);
  io.field("metrics/least_gap", run.metrics, &Metric::least_gap);
  io.field("metrics/help", run.metrics, &Metric::help);
  io.field("metrics/stand_in", run.metrics, &Metric::stand_in);
  if (io.has("metrics/kind")) io.field("metrics/kind", run.metrics, &Metric::kind);

  io.field("criteria/metric", run.criteria, &Criterion::metric);
  io.field("criteria/unit", run.criteria, &Criterion::unit);
  io.field("criteria/parameters", run.criteria, &Criterion::parameters);
  io.field("criteria/part", run.criteria, &Criterion::part);
  io.field("criteria/min", run.criteria, &Criterion::min);
  io.field("criteria/max", run.criteria, &Criterion::max);
  io.field("criteria/place", run.criteria, &Criterion::place);
  io.field("criteria/class", run.criteria, &Criterion::node_class);

  io.field("inventory/node", inventory, &Rows::value_type::node);
  io.field("inventory/key", inventory, &Rows::value_type::key);
  io.field("inventory/value", inventory, &Rows::value_type::value);

  io.field("events/time", run.events, &Event::time);
  io.field("events/node", run.events, &Event::node);
  io.field("events/kind", run.events, &Event::kind);
  io.field("events/detail", run.events, &Event::detail);

  auto& table = run.measurements;
  io.column("measurements/node", table.node);
  io.column("measurements/peers", table.peers);
  io.column("measurements/part", table.part);
  io.column("measurements/metric", table.metric);
  io.column("measurements/parameters", table.parameters);
  io.column("measurements/provenance", table.provenance);
  io.column("measurements/value", table.value);
  io.column("measurements/attempt", table.attempt);
  io.column("measurements/outcome", table.outcome);
  io.column("measurements/detail", table.detail);
  io.column("measurements/sample_end", table.sample_end);
  io.column("samples/time", table.sample_time);
  io.column("samples/value", table.sample_value);
}

class Writer {
 public:
  explicit Writer(Hdf5File& file) : file_(file) {}

  static bool has(const std::string& /*path*/) { return true; }

  template <class Cell>
  void single(const std::string& path, const Cell& cell) {
    file_.write(path, std::vector{cell});
  }
  void single(const std::string& path, bool flag) { single(path, std::int32_t{flag ? 1 : 0}); }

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
    Interned<std::string> names;
    for (const Outcome outcome : outcomes) names.push_back(std::string(to_string(outcome)));
    column(path, names);
  }

 private:
  void write_cells(const std::string& path, const std::vector<double>& cells) { file_.write(path, cells); }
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
    cells = Interned<Label>(std::move(codes), labels);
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

Run read_run(const Hdf5File& file) {
  Run run;
  std::vector<InventoryRow<std::string>> inventory;
  Reader reader(file);
  lay_out(reader, run, inventory);
  for (auto& row : inventory) run.inventory[row.node][row.key] = std::move(row.value);

  const std::vector<std::uint64_t>& ends = run.measurements.sample_end;
  if (!std::ranges::is_sorted(ends) || (ends.empty() ? 0 : ends.back()) != run.measurements.sample_value.size())
    throw InputError("measurements/sample_end does not fit the samples");
  for (const Criterion& criterion : run.criteria)
    if (!criterion.min && !criterion.max) throw InputError("a criterion has no limit");
  return run;
}

}  // namespace

void write_results(const std::filesystem::path& file, const Run& run) try {
  std::vector<InventoryRow<std::string_view>> inventory;
  for (const auto& [node, facts] : run.inventory)
    for (const auto& [key, value] : facts) inventory.push_back({node, key, value});

  write_whole_with(file, [&](const std::filesystem::path& temporary) {
    Hdf5File hdf5(temporary, Hdf5File::Mode::create);
    hdf5.set_attribute("/", "format", std::string("shakedown"));
    hdf5.set_attribute("/", "format_version", kResultsFormat);
    Writer writer(hdf5);
    lay_out(writer, run, inventory);
    hdf5.close();
  });
} catch (const Hdf5Error& error) {
  throw std::runtime_error(fmt::format("cannot write {}: {}", file.string(), error.what()));
}

Run read_results(const std::filesystem::path& file, ReadExtent /*extent*/) {
  const std::string name = printable(file.string());
  std::error_code failure;
  if (!std::filesystem::is_regular_file(file, failure))
    throw InputError("{}: {}", name, failure ? failure.message() : "not a file");
  const auto damaged = [&](const std::exception& cause) {
    return InputError("{}: damaged, or not a shakedown results file ({})", name, cause.what());
  };
  try {
    const Hdf5File hdf5(file, Hdf5File::Mode::read);
    if (!hdf5.has_attribute("/", "format") || hdf5.attribute<std::string>("/", "format") != "shakedown")
      throw InputError("{}: an HDF5 file, but not a shakedown results file", name);
    if (const int version = hdf5.attribute<std::int32_t>("/", "format_version"); version != kResultsFormat)
      throw InputError("{}: format version {}, but this program reads only up to {}; use a newer shakedown", name,
                       version, kResultsFormat);
    try {
      return read_run(hdf5);
    } catch (const InputError& error) {
      throw damaged(error);
    }
  } catch (const Hdf5Error& error) {
    throw damaged(error);
  }
}

RunOutline read_outline(const std::filesystem::path& file) {
  RunOutline outline{.run = read_results(file)};
  for (const auto& [node, facts] : std::exchange(outline.run.inventory, {})) {
    for (const auto& [key, value] : facts) {
      outline.inventory.node.push_back(node);
      outline.inventory.key.push_back(key);
      outline.inventory.value.push_back(value);
    }
  }
  return outline;
}

}  // namespace shakedown
