#pragma once

#include <map>
#include <string>
#include <vector>

#include "benchmarks/parameter.hpp"
#include "store/toml.hpp"

// What a plan says of the site, as against what it measures. The keys are in docs/plans.md.
namespace shakedown {

using Words = std::vector<std::string>;

// How jobs are asked for and started. Empty or zero leaves the choice to the scheduler.
struct JobSettings {
  std::string queue;
  std::string account;
  std::string reservation;
  std::string parallel_environment;
  Words directives;
  Words setup;  // shell lines
  Words launcher;
  Words wrapper;
  int cores = 0;
  Seconds max_walltime{};
};

// Like nodes. No job spans two classes.
struct NodeClass {
  std::string name;
  std::string nodes;  // a host list
  JobSettings jobs;   // the site's, with the class's own keys in their place
};

struct Site {
  std::string scheduler;  // empty: detect it
  std::string nodes;
  std::string exclude;
  std::string results;
  JobSettings jobs;
  std::vector<NodeClass> classes;
  std::map<std::string, std::string> class_by_node;   // only for nodes in a named class
  std::map<std::string, std::string> switch_by_node;  // only for nodes in a [[switch]]

  std::string select;  // "idle", or empty for all that were named
  int max_nodes = 0;
  Seconds untested_after{};

  int max_jobs = 0;
  Seconds max_wait = std::chrono::hours(24);
  Seconds poll_every = std::chrono::seconds(10);
  // How long a file may be late or a state wrong before it is believed. NFS caches a missing file for a minute.
  Seconds settle = std::chrono::seconds(90);

  Words ssh{"ssh"};
  std::string submit;
  std::string poll;
  std::string cancel;

  // Nothing is late on one host.
  double settle_seconds() const { return scheduler == "local" ? 0 : settle.count(); }
  // The site's own for the nameless class, which holds every node that no other does.
  const JobSettings& jobs_of(const std::string& node_class) const;
  std::string class_of(const std::string& node) const;
  // Throws InputError if one of its nodes has a class already.
  void add_class(const NodeClass& node_class);
};

// From [scheduler], [[class]] and [[switch]]. The document's other keys are the caller's to check. Throws InputError.
Site parse_site(const TomlValue& document);
// The keys that differ from their defaults.
std::string site_to_toml(const Site& site);

std::string toml_array(Words words);

// These throw InputError, with the place.
std::string one_line_text(const TomlValue& value);
Seconds positive_duration(const TomlValue& value);
int integer_within(const TomlValue& value, int least, int most);

}  // namespace shakedown
