#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/criterion.hpp"
#include "store/metric.hpp"
#include "store/toml.hpp"

// `metrics` are those that a criterion may name, besides those that the judge works out. Another name, a wrong unit or
// an unknown key is an InputError.
namespace shakedown {

// What a plan or a criteria file says about judging. It goes into Run::criteria and Run::terms.
struct Contract {
  std::vector<Criterion> criteria;
  Terms terms;

  void add(const Contract& more);
  bool operator==(const Contract&) const = default;
};

// The keys of a document that parse_contract reads: criterion, waiver, tolerance and outage.
const std::vector<std::string>& contract_keys();

// The document's other keys are the caller's to check.
Contract parse_contract(const TomlValue& document, std::span<const Metric> metrics);

// The text of a file that holds one or more of those tables and nothing else. Messages call it `source`.
Contract parse_contract_file(std::string_view text, const std::string& source, std::span<const Metric> metrics);

// Tables that parse back to exactly this, but for the places. Empty for an empty contract.
std::string contract_to_toml(const Contract& contract);

// Whether a plan that measures these metrics could ever meet the criterion. True of one on a fact or on the ledger.
bool can_be_met(const Criterion& criterion, std::span<const Metric> measured);

// Whether it names a line of the stability ledger.
bool is_on_ledger(const Criterion& criterion);

// Whether it holds a node's figures to a limit and is not advisory.
bool judges_speed(const Criterion& criterion);

}  // namespace shakedown
