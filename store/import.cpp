#include "store/import.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "platform/input_error.hpp"
#include "store/csv.hpp"
#include "store/host_list.hpp"
#include "store/import_metrics.hpp"
#include "store/inventory_facts.hpp"
#include "store/likeness.hpp"
#include "store/quantity.hpp"
#include "store/spreadsheet.hpp"
#include "store/statistics.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kMostValues = 20'000'000;

enum class Column : std::uint8_t {
  node,
  metric,
  value,
  unit,
  time,
  part,
  parameters,
  better,
  outcome,
  peers,
  node_class,
  cores
};
constexpr std::array<std::string_view, 12> kHeadings{"node",       "metric", "value",   "unit",  "time",  "part",
                                                     "parameters", "better", "outcome", "peers", "class", "cores"};
constexpr std::size_t kRequiredColumns = 3;

// The index into kHeadings, or its size for a column that is none of ours.
std::size_t column_headed(const std::string& cell) {
  static const std::map<std::string, std::string> synonyms{
      {"host", "node"}, {"hostname", "node"}, {"units", "unit"}, {"date", "time"}, {"timestamp", "time"}};
  const std::string name = lower_case(trimmed(std::string_view(cell).substr(cell.starts_with('#') ? 1 : 0)));
  return std::ranges::find(kHeadings, synonyms.contains(name) ? synonyms.at(name) : name) - kHeadings.begin();
}

bool is_missing(const std::string& value) {
  constexpr std::array<std::string_view, 10> kWords{"",     "-",    "n/a",  "na",      "nan",
                                                    "null", "none", "#n/a", "#div/0!", "#value!"};
  return (value.empty() || value[0] < '0' || value[0] > '9') &&
         std::ranges::find(kWords, lower_case(value)) != kWords.end();
}

bool is_among(const std::string& text, std::string_view words) {
  return fmt::format(" {} ", words).find(" " + lower_case(text) + " ") != std::string::npos;
}

bool is_summary(const std::string& node) {
  return is_among(node,
                  "total totals subtotal sum all overall average avg mean median min max minimum maximum stddev stdev "
                  "summe gesamt gesamtergebnis mittelwert somme moyenne suma media promedio totale totaal");
}

// Whether rows that differ in a column with this heading are still samples of one figure.
bool only_counts_or_comments(const std::string& heading) {
  return heading.empty() ||
         is_among(heading,
                  "# id index row no run sample repeat rep trial iteration attempt job jobid note notes comment "
                  "comments remark remarks verdict judged");
}

// "lattice=8x8x8x8 ls=16". A word without "=" goes on with the value before it.
Facts parse_parameters(std::string_view text) {
  Facts parameters;
  std::string* value = nullptr;
  while (!(text = trimmed(text)).empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    if (const std::size_t sign = word.find('='); sign != std::string_view::npos && sign > 0)
      value = &(parameters[std::string(word.substr(0, sign))] = word.substr(sign + 1));
    else if (value)
      value->append(" ").append(word);
    else
      throw InputError(R"(parameters: "{}" is not NAME=VALUE)", printable(word));
    text.remove_prefix(word.size());
  }
  return parameters;
}

class Importer {
 public:
  Importer(std::istream& csv, const ImportSettings& settings)
      : csv_(csv), settings_(settings), metrics_(settings.known) {}

  Run read() && {
    std::optional<NumberColumn> numbers;
    try {
      if (read_header()) {
        numbers.emplace(csv_.separator(), settings_.decimal);
        while (csv_.next(cells_)) read_row(*numbers);
      }
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", settings_.source, csv_.line(), error.what());
    }
    if (!numbers)
      throw InputError("{}: no header row with the columns node, metric and value{}", settings_.source,
                       nearest_header_);
    if (figures_.empty()) throw InputError("{}: there are no figures below the header", settings_.source);
    try {
      settle_doubts(*numbers);
    } catch (const InputError& error) {
      throw InputError("{}:{}", settings_.source, error.what());
    }
    fill_table();
    add_missing_figures();
    run_.metrics = metrics_.used();
    return std::move(run_);
  }

 private:
  // All that the rows of one figure have in common but the node.
  struct Kind {
    Measurement pattern;
    std::unordered_map<std::uint32_t, std::uint32_t> figure_of_node;
  };
  struct Entry {
    const Kind* kind = nullptr;
    std::uint32_t node = 0;
  };
  struct UnknownColumn {
    std::size_t place = 0;
    std::string heading;
    std::vector<std::size_t> hashes;  // of its cell, by figure
  };
  struct Value {
    Sample sample;
    std::uint32_t figure = 0;
    char doubt = 0;
  };

  bool read_header() {
    const CsvReader::Cells header = csv_.find_header([&](const CsvReader::Cells& cells) {
      std::vector<std::string> lacking(kHeadings.begin(), kHeadings.begin() + kRequiredColumns);
      for (const std::string& cell : cells)
        if (const std::size_t column = column_headed(cell); column < kRequiredColumns)
          std::erase(lacking, kHeadings.at(column));
      if (lacking.size() < kRequiredColumns && cells.size() > 1 && nearest_header_.empty())
        nearest_header_ = fmt::format("; line {} lacks {}", csv_.line(), joined(lacking, " and "));
      return lacking.empty();
    });
    width_ = header.size();
    for (std::size_t place = 0; place < width_; ++place) {
      const std::size_t column = column_headed(header[place]);
      if (column == kHeadings.size()) {
        if (!only_counts_or_comments(header[place])) unknown_.push_back({place, header[place], {}});
        continue;
      }
      if (const std::optional<std::size_t> other = std::exchange(places_.at(column), place))
        throw InputError(R"(the columns "{}" and "{}" both give the {}; keep one)", printable(header[*other]),
                         printable(header[place]), kHeadings.at(column));
    }
    while (width_ > 0 && header[width_ - 1].empty()) --width_;
    return width_ > 0;
  }

  const std::string& cell(Column column) const {
    static const std::string empty;
    const std::optional<std::size_t> place = places_.at(static_cast<std::size_t>(column));
    return place && *place < cells_.size() ? cells_[*place] : empty;
  }

  void clean_cells() {
    for (std::size_t place = width_; place < cells_.size(); ++place)
      if (!cells_[place].empty())
        throw InputError("the row has more cells than the header{}",
                         csv_.separator() == ',' ? "; a value with a comma in it needs quotation marks" : "");
    for (const std::optional<std::size_t> place : places_) {
      if (!place || *place >= cells_.size()) continue;
      std::string& text = cells_[*place];
      // It keeps a spreadsheet from taking text for a number or a formula.
      if (text.starts_with('\'')) text.erase(0, 1);
      if (std::ranges::any_of(text, [](char byte) { return (byte & 0x80) != 0; }) && valid_utf8(text) != text)
        throw InputError(R"("{}" is not UTF-8; save the file as CSV UTF-8)", printable(text));
    }
    for (const Column column : {Column::node, Column::metric})
      if (cell(column).empty())
        throw InputError("the row has no {}; remove any totals or notes below the figures",
                         kHeadings.at(static_cast<std::size_t>(column)));
  }

  void read_row(NumberColumn& numbers) {
    clean_cells();
    Outcome outcome = cell(Column::outcome).empty() ? Outcome::ok : parse_outcome(lower_case(cell(Column::outcome)));
    const bool missing = is_missing(cell(Column::value));
    if (missing && outcome == Outcome::ok) outcome = Outcome::not_run;
    const NumberColumn::Cell number = missing ? NumberColumn::Cell() : numbers.read(cell(Column::value), csv_.line());
    const std::string& unit = number.unit.empty() ? cell(Column::unit) : number.unit;
    if (!cell(Column::unit).empty() && cell(Column::unit) != unit && unit != "%")
      throw InputError(R"(the value "{}" is not a number in {})", printable(clipped(cell(Column::value), 60)),
                       printable(cell(Column::unit)));
    const Metric& metric = metrics_.named(cell(Column::metric), missing ? nullptr : &unit, cell(Column::better));
    Value value{.sample = {cell(Column::time).empty() ? NAN : times_.read(cell(Column::time), csv_.line()),
                           missing ? NAN : in_base_unit(number.digits, unit, metric)},
                .doubt = number.doubt};

    // No work takes no time: that is a blank which a formula has filled in.
    if (value.sample.value == 0 && metric.unit == "s" && metric.better == Better::lower && metric.least_gap > 0 &&
        metric.subsystem != kSchedulerNode && outcome == Outcome::ok)
      outcome = Outcome::not_run;

    Kind& kind = kind_of_row(metric, outcome);
    for (const std::uint32_t node : nodes_of_row()) {
      const auto [entry, is_new] = kind.figure_of_node.try_emplace(node, figures_.size());
      if (is_new) figures_.push_back({&kind, node});
      value.figure = entry->second;
      check_unknown_columns(value.figure);
      if (values_.size() == kMostValues) throw InputError("the file has more than the limit of {} values", kMostValues);
      values_.push_back(value);
      describe_node(node);
    }
  }

  // A slow domain or GPU must not vanish in the median of the others.
  void check_unknown_columns(std::uint32_t figure) {
    for (auto& [place, heading, hashes] : unknown_) {
      const std::size_t hash =
          std::hash<std::string_view>()(place < cells_.size() ? std::string_view(cells_[place]) : "");
      if (figure == hashes.size()) hashes.push_back(hash);
      if (hashes[figure] != hash)
        throw InputError(
            R"(only the column "{}" tells this row from an earlier one; head it "part" if they are different figures, or "run" if they are repeats)",
            printable(heading));
    }
  }

  Kind& kind_of_row(const Metric& metric, Outcome outcome) {
    const auto [entry, is_new] = kinds_.try_emplace({metric.name, cell(Column::part), cell(Column::parameters),
                                                     cell(Column::peers), std::string(to_string(outcome))});
    if (is_new) {
      Measurement& pattern = entry->second.pattern;
      pattern = {.part = cell(Column::part),
                 .metric = metric.name,
                 .parameters = parse_parameters(cell(Column::parameters)),
                 .provenance = {{kImported, std::filesystem::path(settings_.source).filename()}},
                 .outcome = outcome};
      if (!cell(Column::peers).empty()) pattern.peers = expand_hosts(cell(Column::peers));
      if (outcome == Outcome::not_run) pattern.detail = "the file gives no value";
    }
    return entry->second;
  }

  const std::vector<std::uint32_t>& nodes_of_row() {
    const std::string& text = cell(Column::node);
    const auto [entry, is_new] = nodes_by_text_.try_emplace(text);
    if (!is_new) return entry->second;
    if (text.find('[') == std::string::npos && text.find_first_of(" ,") != std::string::npos)
      throw InputError(R"("{}" is not a node's name, nor a host list such as n[001-500])",
                       printable(clipped(text, 60)));
    if (is_summary(text)) throw InputError(R"("{}" is a summary and not a node; remove its row)", printable(text));
    for (const std::string& name : expand_hosts(text)) {
      const auto [number, is_first] = node_numbers_.try_emplace(lower_case(name), names_.size());
      if (is_first) names_.push_back(name);
      entry->second.push_back(number->second);
    }
    if (names_.size() > kMaxHosts) throw InputError("the file has more than the limit of {} nodes", kMaxHosts);
    return entry->second;
  }

  void describe_node(std::uint32_t node) {
    for (const auto& [column, key] : {std::pair{Column::node_class, kClassFact}, {Column::cores, "cpu.cores"}}) {
      if (cell(column).empty()) continue;
      const std::string& text = column == Column::cores
                                    ? cell(column)
                                    : classes_.try_emplace(lower_case(cell(column)), cell(column)).first->second;
      if (column == Column::cores && (text.find_first_not_of("0123456789") != std::string::npos || text[0] == '0'))
        throw InputError(R"(cores: "{}" is not a count)", printable(text));
      if (const std::string& given = run_.inventory[names_[node]].try_emplace(key, text).first->second; given != text)
        throw InputError(R"({} of {} is "{}" here and "{}" above)", key, names_[node], printable(text),
                         printable(given));
    }
  }

  void settle_doubts(const NumberColumn& numbers) {
    run_.started = run_.finished = NAN;
    for (auto& [sample, figure, doubt] : values_) {
      if (doubt != 0 && numbers.groups_thousands(doubt))
        sample.value = parse_number(fmt::format("{:.15g}", sample.value * 1000)).value_or(sample.value);
      sample.time = times_.resolve(sample.time);
      run_.started = std::fmin(run_.started, sample.time);
      run_.finished = std::fmax(run_.finished, sample.time);
    }
    if (std::isnan(run_.started)) run_.started = run_.finished = settings_.now;
  }

  void fill_table() {
    if (!std::ranges::is_sorted(values_, {}, &Value::figure))
      std::ranges::sort(values_, {}, [](const Value& one) {
        return std::tuple(one.figure, std::fmin(one.sample.time, HUGE_VAL), std::fmin(one.sample.value, HUGE_VAL));
      });
    MeasurementTable& table = run_.measurements;
    table.sample_time.reserve(values_.size());
    table.sample_value.reserve(values_.size());
    for (std::uint32_t figure = 0; const Entry& entry : figures_) {
      Measurement measurement = entry.kind->pattern;
      measurement.node = names_[entry.node];
      std::vector<double> numbers;
      for (; !values_.empty() && values_.front().figure == figure; values_.pop_front()) {
        const Sample& sample = values_.front().sample;
        // A dated row without a value tells `trend` when the node failed.
        if (std::isnan(sample.value) && std::isnan(sample.time)) continue;
        measurement.samples.push_back({std::isnan(sample.time) ? run_.started : sample.time, sample.value});
        if (!std::isnan(sample.value)) numbers.push_back(sample.value);
      }
      measurement.value = median(std::move(numbers));
      table.add(measurement);
      ++figure;
    }
    for (const std::string& name : names_)
      if (name != kClusterNode && name != kSchedulerNode) run_.nodes.push_back(name);
    if (run_.nodes.empty()) run_.nodes = names_;
    std::ranges::sort(run_.nodes, {},
                      [](const std::string& name) { return std::pair(name.size(), std::string_view(name)); });
  }

  // A node without a metric that most of its class have was not measured, and must not pass for that.
  void add_missing_figures() {
    std::map<std::string, std::vector<std::uint32_t>> classes;
    for (const std::string& name : run_.nodes)
      classes[run_.inventory.contains(name) ? fact_of(run_.inventory.at(name), kClassFact) : ""].push_back(
          node_numbers_.at(lower_case(name)));
    if (classes.size() > 1 && classes.contains(""))
      throw InputError("{}: {} has no class, though other nodes have; give all nodes one, or none", settings_.source,
                       names_[classes.at("").front()]);
    std::map<std::string_view, std::vector<const Kind*>> by_metric;
    for (const auto& [key, kind] : kinds_) by_metric[kind.pattern.metric].push_back(&kind);
    for (const auto& [metric, kinds] : by_metric) {
      std::set<std::uint32_t> holders;
      for (const Kind* kind : kinds)
        for (const auto& entry : kind->figure_of_node) holders.insert(entry.first);
      for (const auto& [name, nodes] : classes) {
        if (nodes.size() > 2 * holders.size() ||
            2 * std::ranges::count_if(nodes, [&](std::uint32_t node) { return holders.contains(node); }) <=
                std::ssize(nodes))
          continue;
        for (const std::uint32_t node : nodes)
          if (!holders.contains(node))
            run_.measurements.add({.node = names_[node],
                                   .metric = std::string(metric),
                                   .detail = "the file has it for most nodes, but not for this one"});
      }
    }
  }

  CsvReader csv_;
  const ImportSettings& settings_;
  ImportedMetrics metrics_;
  TimeColumn times_;
  std::array<std::optional<std::size_t>, kHeadings.size()> places_;
  std::vector<UnknownColumn> unknown_;
  std::map<std::string, std::string> classes_;  // as first spelt, by name in lower case
  std::size_t width_ = 0;
  std::string nearest_header_;
  CsvReader::Cells cells_;
  std::vector<std::string> names_;                               // as first spelt
  std::unordered_map<std::string, std::uint32_t> node_numbers_;  // by name in lower case
  std::unordered_map<std::string, std::vector<std::uint32_t>> nodes_by_text_;
  std::map<std::array<std::string, 5>, Kind> kinds_;
  std::vector<Entry> figures_;
  std::deque<Value> values_;
  Run run_;
};

}  // namespace

Run import_figures(std::istream& csv, const ImportSettings& settings) { return Importer(csv, settings).read(); }

}  // namespace shakedown
