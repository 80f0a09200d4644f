#include "store/results_file.hpp"

#include <system_error>

#include "platform/files.hpp"
#include "store/columns.hpp"
#include "store/likeness.hpp"

namespace shakedown {
namespace {

using columns::Reader;
using columns::Writer;

// In each of these, `io` is a Writer or a Reader.
void lay_out_frame(auto& io, auto& run) {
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
}

void lay_out_criteria(auto& io, auto& run) {
  io.field("criteria/metric", run.criteria, &Criterion::metric);
  io.field("criteria/unit", run.criteria, &Criterion::unit);
  io.field("criteria/parameters", run.criteria, &Criterion::parameters);
  io.field("criteria/part", run.criteria, &Criterion::part);
  io.field("criteria/min", run.criteria, &Criterion::min);
  io.field("criteria/max", run.criteria, &Criterion::max);
  io.field("criteria/place", run.criteria, &Criterion::place);
  io.field("criteria/class", run.criteria, &Criterion::node_class);
}

// What came with format 2.
void lay_out_terms(auto& io, auto& run) {
  io.field("criteria/kind", run.criteria, &Criterion::kind);
  io.field("criteria/clause", run.criteria, &Criterion::clause);
  io.field("criteria/advisory", run.criteria, &Criterion::advisory);
  io.field("criteria/share", run.criteria, &Criterion::share);
  io.field("criteria/reference", run.criteria, &Criterion::reference);
  io.field("criteria/tolerance", run.criteria, &Criterion::tolerance);
  io.field("criteria/equals", run.criteria, &Criterion::equals);

  io.field("waivers/nodes", run.terms.waivers, &Waiver::nodes);
  io.field("waivers/metric", run.terms.waivers, &Waiver::metric);
  io.field("waivers/part", run.terms.waivers, &Waiver::part);
  io.field("waivers/clause", run.terms.waivers, &Waiver::clause);
  io.field("waivers/cause", run.terms.waivers, &Waiver::cause);
  io.field("waivers/reason", run.terms.waivers, &Waiver::reason);
  io.field("waivers/place", run.terms.waivers, &Waiver::place);

  io.field("tolerances/metric", run.terms.tolerances, &Tolerance::metric);
  io.field("tolerances/gap", run.terms.tolerances, &Tolerance::gap);
  io.field("tolerances/place", run.terms.tolerances, &Tolerance::place);

  io.field("outages/from", run.terms.outages, &Outage::from);
  io.field("outages/to", run.terms.outages, &Outage::to);
  io.field("outages/nodes", run.terms.outages, &Outage::nodes);
  io.field("outages/reason", run.terms.outages, &Outage::reason);
}

void lay_out_facts(auto& io, const std::string& table, auto& facts) {
  io.column(table + "/node", facts.node);
  io.column(table + "/key", facts.key);
  io.column(table + "/value", facts.value);
}

void lay_out_baseline(auto& io, auto& baseline) {
  io.column("baseline_runs/name", baseline.runs);
  io.column("baseline/node", baseline.node);
  io.column("baseline/part", baseline.part);
  io.column("baseline/metric", baseline.metric);
  io.column("baseline/likeness", baseline.likeness);
  io.column("baseline/value", baseline.value);
  io.column("baseline/spread", baseline.spread);
  io.column("baseline/count", baseline.count);
}

void lay_out_events(auto& io, auto& events) {
  io.field("events/time", events, &Event::time);
  io.field("events/node", events, &Event::node);
  io.field("events/kind", events, &Event::kind);
  io.field("events/detail", events, &Event::detail);
}

// Without the provenance and the samples.
void lay_out_figures(auto& io, auto& table) {
  io.column("measurements/node", table.node);
  io.column("measurements/peers", table.peers);
  io.column("measurements/part", table.part);
  io.column("measurements/metric", table.metric);
  io.column("measurements/parameters", table.parameters);
  io.column("measurements/value", table.value);
  io.column("measurements/attempt", table.attempt);
  io.column("measurements/outcome", table.outcome);
  io.column("measurements/detail", table.detail);
}

InventoryTable as_table(const std::map<std::string, Facts>& inventory) {
  InventoryTable table;
  for (const auto& [node, facts] : inventory) {
    for (const auto& [key, value] : facts) {
      table.node.push_back(node);
      table.key.push_back(key);
      table.value.push_back(value);
    }
  }
  return table;
}

std::map<std::string, Facts> by_node(const InventoryTable& table) {
  std::map<std::string, Facts> inventory;
  std::vector<Facts*> facts;
  for (const std::string& node : table.node.labels()) facts.push_back(&inventory[node]);
  for (std::size_t row = 0; row < table.size(); ++row) {
    Facts& own = *facts[table.node.codes()[row]];
    own.emplace_hint(own.end(), table.key[row], table.value[row]);
  }
  return inventory;
}

Interned<Facts> identities(const Interned<Facts>& provenance) {
  std::vector<Facts> labels;
  for (const Facts& facts : provenance.labels()) {
    Facts& kept = labels.emplace_back();
    for (const auto& fact : facts)
      if (is_identifying(fact.first)) kept.insert(fact);
  }
  return {provenance.codes(), std::move(labels)};
}

// The table `inventory` is plain text, for people. Its copy in codes, `facts`, is far quicker to read.
void write_inventory(Writer& writer, const InventoryTable& table) {
  lay_out_facts(writer, "facts", table);
  for (const auto& [name, column] : {std::pair{"node", &table.node}, {"key", &table.key}, {"value", &table.value}})
    writer.field(std::string("inventory/") + name, column->codes(),
                 [labels = &column->labels()](std::uint32_t code) { return (*labels)[code]; });
}

InventoryTable read_inventory(Reader& reader, int version) {
  InventoryTable table;
  if (version > 1) {
    lay_out_facts(reader, "facts", table);
    return table;
  }
  for (const auto& [name, column] : {std::pair{"node", &table.node}, {"key", &table.key}, {"value", &table.value}}) {
    std::vector<std::string> cells;
    reader.column(std::string("inventory/") + name, cells);
    for (const std::string& cell : cells) column->push_back(cell);
  }
  return table;
}

// What both a whole run and an outline have.
Run read_figures(Reader& reader, int version) {
  Run run;
  lay_out_frame(reader, run);
  lay_out_criteria(reader, run);
  if (version > 1) lay_out_terms(reader, run);
  for (const Criterion& criterion : run.criteria)
    if (!criterion.min && !criterion.max && criterion.kind != CriterionKind::fact)
      throw InputError("a criterion has no limit");
  lay_out_figures(reader, run.measurements);
  return run;
}

void check_fit(const MeasurementTable& table, std::size_t samples) {
  const std::vector<std::uint64_t>& ends = table.sample_end;
  if (!std::ranges::is_sorted(ends) || (ends.empty() ? 0 : ends.back()) != samples)
    throw InputError("measurements/sample_end does not fit the samples");
}

// The times are a third of a large run, and only a series has need of them.
void read_times_of_series(Reader& reader, Run& run) {
  MeasurementTable& table = run.measurements;
  std::vector<bool> is_series;
  for (const std::string& name : table.metric.labels()) {
    const Metric* metric = find_metric(run.metrics, name);
    is_series.push_back(metric != nullptr && metric->kind == MetricKind::series);
  }
  std::vector<double> times;
  if (std::ranges::count(is_series, true) > 0) {
    reader.column("samples/time", times);
    check_fit(table, times.size());
  }
  table.time_end.reserve(table.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (is_series[table.metric.codes()[row]])
      for (std::size_t i = row == 0 ? 0 : table.sample_end[row - 1]; i < table.sample_end[row]; ++i)
        table.sample_time.push_back(times[i]);
    table.time_end.push_back(table.sample_time.size());
  }
}

Run read_run(Reader& reader, int version, ReadExtent extent) {
  Run run = read_figures(reader, version);
  run.inventory = by_node(read_inventory(reader, version));
  lay_out_events(reader, run.events);
  if (version > 1) {
    lay_out_baseline(reader, run.baseline);
    InventoryTable facts;
    lay_out_facts(reader, "baseline_facts", facts);
    run.baseline.inventory = by_node(facts);
  }
  MeasurementTable& table = run.measurements;
  reader.column("measurements/provenance", table.provenance);
  reader.column("measurements/sample_end", table.sample_end);
  if (extent == ReadExtent::whole)
    reader.column("samples/time", table.sample_time);
  else
    read_times_of_series(reader, run);
  reader.column("samples/value", table.sample_value);
  check_fit(table, table.sample_value.size());
  return run;
}

// read(reader, version), for a file that this program can read.
template <class Read>
auto reading(const std::filesystem::path& file, Read read) {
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
    const int version = hdf5.attribute<std::int32_t>("/", "format_version");
    if (version < 1 || version > kResultsFormat)
      throw InputError("{}: format version {}, but this program reads only up to {}; use a newer shakedown", name,
                       version, kResultsFormat);
    try {
      Reader reader(hdf5);
      return read(reader, version);
    } catch (const InputError& error) {
      throw damaged(error);
    }
  } catch (const Hdf5Error& error) {
    throw damaged(error);
  }
}

}  // namespace

void write_results(const std::filesystem::path& file, const Run& run) try {
  const MeasurementTable& table = run.measurements;
  if (!table.time_end.empty()) throw std::logic_error("only a run that was read whole can be written");
  write_whole_with(file, [&](const std::filesystem::path& temporary) {
    Hdf5File hdf5(temporary, Hdf5File::Mode::create);
    hdf5.set_attribute("/", "format", std::string("shakedown"));
    hdf5.set_attribute("/", "format_version", kResultsFormat);
    Writer writer(hdf5);
    lay_out_frame(writer, run);
    lay_out_criteria(writer, run);
    lay_out_terms(writer, run);
    write_inventory(writer, as_table(run.inventory));
    lay_out_events(writer, run.events);
    lay_out_baseline(writer, run.baseline);
    const InventoryTable facts = as_table(run.baseline.inventory);
    lay_out_facts(writer, "baseline_facts", facts);
    lay_out_figures(writer, table);
    writer.column("measurements/provenance", table.provenance);
    writer.column("measurements/identity", identities(table.provenance));
    writer.column("measurements/sample_end", table.sample_end);
    writer.column("samples/time", table.sample_time);
    writer.column("samples/value", table.sample_value);
    hdf5.close();
  });
} catch (const Hdf5Error& error) {
  throw std::runtime_error(fmt::format("cannot write {}: {}", file.string(), error.what()));
}

Run read_results(const std::filesystem::path& file, ReadExtent extent) {
  return reading(file, [&](Reader& reader, int version) { return read_run(reader, version, extent); });
}

RunOutline read_outline(const std::filesystem::path& file) {
  return reading(file, [](Reader& reader, int version) {
    RunOutline outline{read_figures(reader, version), read_inventory(reader, version)};
    MeasurementTable& table = outline.run.measurements;
    reader.column(version > 1 ? "measurements/identity" : "measurements/provenance", table.provenance);
    if (version == 1) table.provenance = identities(table.provenance);
    table.sample_end.resize(table.size());
    return outline;
  });
}

}  // namespace shakedown
