#include "harness/site.hpp"

#include <algorithm>

#include "store/host_list.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// Each list of keys is said once, for checking, reading and writing.
template <class Visit>
void job_keys(Visit visit) {
  visit("queue", &JobSettings::queue);
  visit("account", &JobSettings::account);
  visit("reservation", &JobSettings::reservation);
  visit("parallel-environment", &JobSettings::parallel_environment);
  visit("directives", &JobSettings::directives);
  visit("setup", &JobSettings::setup);
  visit("launcher", &JobSettings::launcher);
  visit("wrapper", &JobSettings::wrapper);
  visit("cores", &JobSettings::cores);
  visit("max-walltime", &JobSettings::max_walltime);
}

template <class Visit>
void site_keys(Visit visit) {
  visit("name", &Site::scheduler);
  visit("nodes", &Site::nodes);
  visit("exclude", &Site::exclude);
  visit("select", &Site::select);
  visit("max-nodes", &Site::max_nodes);
  visit("untested-after", &Site::untested_after);
  visit("results", &Site::results);
  visit("max-jobs", &Site::max_jobs);
  visit("max-wait", &Site::max_wait);
  visit("poll-every", &Site::poll_every);
  visit("settle", &Site::settle);
  visit("ssh", &Site::ssh);
  visit("submit", &Site::submit);
  visit("poll", &Site::poll);
  visit("cancel", &Site::cancel);
}

void read(const TomlValue& value, std::string& text) { text = one_line_text(value); }
void read(const TomlValue& value, int& number) { number = integer_within(value, 1, 1'000'000); }
void read(const TomlValue& value, Seconds& duration) { duration = positive_duration(value); }
void read(const TomlValue& value, Words& words) {
  words.clear();
  for (const TomlValue& item : value.as_array()) read(item, words.emplace_back());
}

std::string written(const std::string& text) { return toml_string(text); }
std::string written(int number) { return std::to_string(number); }
std::string written(Seconds duration) { return fmt::format("\"{} s\"", format_number(duration.count())); }
std::string written(const Words& words) { return toml_array(words); }

auto reader(const TomlValue& table, auto& target, Words& known) {
  return [&](const char* key, auto member) {
    known.emplace_back(key);
    if (const TomlValue* value = table.find(key)) read(*value, target.*member);
  };
}

auto writer(const auto& source, const auto& defaults, std::string& text) {
  return [&](const char* key, auto member) {
    if (source.*member != defaults.*member) text += fmt::format("{} = {}\n", key, written(source.*member));
  };
}

void parse_scheduler(const TomlValue& table, Site& site) {
  Words known;
  site_keys(reader(table, site, known));
  job_keys(reader(table, site.jobs, known));
  table.allow_only(known);
  if (!site.nodes.empty()) table.at("nodes").parsed(expand_hosts);
  if (!site.exclude.empty()) table.at("exclude").parsed(expand_hosts);
  if (site.ssh.empty()) table.at("ssh").refuse("ssh: must name a program");
  if (!site.select.empty() && site.select != "idle") table.at("select").refuse("select: the only choice is \"idle\"");
}

void parse_switch(const TomlValue& table, Site& site) {
  table.allow_only({"name", "nodes"});
  const std::string name = one_line_text(table.at("name"));
  if (name.empty()) table.at("name").refuse("name: each switch needs one");
  for (const std::string& node : table.at("nodes").parsed(expand_hosts))
    if (const auto [entry, is_new] = site.switch_by_node.try_emplace(node, name); entry->second != name)
      table.refuse(fmt::format(R"({} is on both the switches "{}" and "{}")", node, entry->second, name));
}

}  // namespace

std::string toml_array(Words words) {
  for (std::string& word : words) word = toml_string(word);
  return "[" + joined(words, ", ") + "]";
}

// A second line would escape from a directive into the script.
std::string one_line_text(const TomlValue& value) {
  const std::string& text = value.as_text();
  if (printable(text) != text) value.refuse(value.key + ": must be one line, without control characters");
  return text;
}

Seconds positive_duration(const TomlValue& value) {
  const Seconds duration = value.parsed(parse_duration);
  if (duration <= Seconds{}) value.refuse(value.key + ": must be more than zero");
  return duration;
}

int integer_within(const TomlValue& value, int least, int most) {
  if (value.as_integer() < least || value.as_integer() > most)
    value.refuse(fmt::format("{}: must be from {} to {}", value.key, least, most));
  return static_cast<int>(value.as_integer());
}

const JobSettings& Site::jobs_of(const std::string& node_class) const {
  const auto found = std::ranges::find(classes, node_class, &NodeClass::name);
  return found == classes.end() ? jobs : found->jobs;
}

std::string Site::class_of(const std::string& node) const {
  const auto found = class_by_node.find(node);
  return found == class_by_node.end() ? "" : found->second;
}

void Site::add_class(const NodeClass& node_class) {
  for (const std::string& node : expand_hosts(node_class.nodes))
    if (const auto [entry, is_new] = class_by_node.try_emplace(node, node_class.name); !is_new)
      throw InputError(R"({} is in both the classes "{}" and "{}")", node, entry->second, node_class.name);
  classes.push_back(node_class);
}

Site parse_site(const TomlValue& document) {
  Site site;
  if (const TomlValue* table = document.find("scheduler")) parse_scheduler(*table, site);
  if (const TomlValue* switches = document.find("switch"))
    for (const TomlValue& table : switches->as_array()) parse_switch(table, site);
  const TomlValue* tables = document.find("class");
  if (!tables) return site;
  for (const TomlValue& table : tables->as_array()) {
    NodeClass node_class{.jobs = site.jobs};
    Words known{"name", "nodes"};
    job_keys(reader(table, node_class.jobs, known));
    table.allow_only(known);
    read(table.at("name"), node_class.name);
    if (node_class.name.empty() || std::ranges::count(site.classes, node_class.name, &NodeClass::name) > 0)
      table.at("name").refuse("name: each class needs one of its own");
    node_class.nodes = fold_hosts(table.at("nodes").parsed(expand_hosts));
    at_place(table.place, [&] { site.add_class(node_class); });
  }
  return site;
}

std::string site_to_toml(const Site& site) {
  const Site defaults;
  std::string text = "[scheduler]\n";
  site_keys(writer(site, defaults, text));
  job_keys(writer(site.jobs, defaults.jobs, text));
  for (const NodeClass& node_class : site.classes) {
    text += fmt::format("\n[[class]]\nname = {}\nnodes = {}\n", written(node_class.name), written(node_class.nodes));
    job_keys(writer(node_class.jobs, site.jobs, text));
  }
  std::map<std::string, Words> switches;
  for (const auto& [node, name] : site.switch_by_node) switches[name].push_back(node);
  for (const auto& [name, nodes] : switches)
    text += fmt::format("\n[[switch]]\nname = {}\nnodes = {}\n", written(name), written(fold_hosts(nodes)));
  return text;
}

}  // namespace shakedown
