#include "acceptance/inventory/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "acceptance/classes.hpp"
#include "acceptance/inventory/odd_nodes.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"

namespace shakedown {
namespace {

// Node, cause and, where the cause does not say what is wrong, the fact.
using Fault = std::tuple<std::string, std::string, std::string>;

Fault fault(const std::string& node, const std::string& cause, const std::string& key = "") {
  return {node, cause, cause == "inventory_differs" ? key : ""};
}

std::set<Fault> found_by_health(const MeasurementTable& table) {
  std::set<Fault> faults;
  for (std::size_t row = 0; row < table.size(); ++row)
    if (table.outcome[row] == Outcome::error && table.metric[row].starts_with("health."))
      faults.insert(fault(table.node[row], fact_of(table.provenance[row], kCause), table.part[row]));
  return faults;
}

struct Declaration {
  const char* declared;
  const char* found;
  const char* cause;  // of a finding that says the same
  const char* subsystem;
};

// Schedulers count either cores or threads, and may keep some back.
constexpr std::array kDeclarations{Declaration{kDeclaredCoresFact, "cpu.threads", "missing_cores", "cpu"},
                                   Declaration{kDeclaredMemoryFact, "memory.bytes", "missing_dimm", "memory"},
                                   Declaration{kDeclaredGpusFact, "gpu.count", "missing_gpu", "gpu"}};

std::optional<Finding> below_declaration(const Facts& inventory, const Declaration& entry) {
  const std::string declared = fact_of(inventory, entry.declared);
  const std::string found = fact_of(inventory, entry.found);
  const auto expected = parse_number(declared);
  const auto measured = parse_number(found);
  if (!expected || !measured) return std::nullopt;
  const bool is_size = std::string_view(entry.found).ends_with("bytes");
  if (is_size ? !short_of_installed(*measured, *expected) : *measured >= *expected) return std::nullopt;
  return Finding{.cause = "fewer_than_declared",
                 .metric = entry.found,
                 .measured = measured,
                 .expected = expected,
                 .message = fmt::format("{} is {}, and the scheduler declares {}", entry.found,
                                        describe_fact(entry.found, found), describe_fact(entry.found, declared)),
                 .subsystem = entry.subsystem};
}

// One narrow hop narrows every device behind it.
void join_narrow_links(std::vector<Blame>& blames) {
  std::map<std::string, std::size_t> first;
  std::vector<Blame> kept;
  for (Blame& blame : blames) {
    if (blame.finding.cause == "narrow_link") {
      if (const auto [place, is_new] = first.try_emplace(blame.node, kept.size()); !is_new) {
        kept[place->second].finding.message += "; " + blame.finding.message;
        continue;
      }
    }
    kept.push_back(std::move(blame));
  }
  blames = std::move(kept);
}

// A run that a later version has resumed has inventories with few facts and with many, which cannot be compared.
std::vector<std::vector<std::string>> by_kind_of_inventory(const Run& run,
                                                           std::span<const std::vector<std::string>> classes) {
  std::vector<std::vector<std::string>> groups;
  for (const std::vector<std::string>& nodes : classes) {
    std::map<bool, std::vector<std::string>> kinds;
    for (const std::string& node : nodes)
      kinds[inventory_of(run.inventory, node).contains("cpu.cores_online")].push_back(node);
    for (auto& [wide, alike] : kinds) groups.push_back(std::move(alike));
  }
  return groups;
}

}  // namespace

std::vector<Blame> judge_inventory(const Run& run, std::span<const std::vector<std::string>> classes) {
  const std::set<Fault> known = found_by_health(run.measurements);
  std::set<Fault> reported = known;
  std::vector<Blame> blames;
  for (const std::vector<std::string>& nodes : by_kind_of_inventory(run, classes)) {
    for (Blame& blame : find_odd_nodes(run, nodes)) {
      const Fault found = fault(blame.node, blame.finding.cause, blame.finding.metric);
      reported.insert(found);
      if (!known.contains(found)) blames.push_back(std::move(blame));
    }
    for (const std::string& node : nodes)
      for (const Declaration& entry : kDeclarations)
        if (auto finding = below_declaration(inventory_of(run.inventory, node), entry);
            finding && !reported.contains(fault(node, entry.cause)))
          blames.push_back({node, std::move(*finding)});
  }
  join_narrow_links(blames);
  for (Blame& blame : blames) blame.finding.command = "shakedown bench health";
  return blames;
}

}  // namespace shakedown
