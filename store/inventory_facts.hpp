#pragma once

#include <string>
#include <string_view>

#include "store/measurement.hpp"

// What the keys of a node's inventory mean to those who compare inventories. docs/health.md lists them.
namespace shakedown {

enum class FactKind {
  identity,    // names one piece of hardware: a serial, GUID or UUID. If it changes, the piece was replaced
  hardware,    // what is fitted: alike on like nodes
  setup,       // firmware, software and settings: alike on like nodes
  incidental,  // of the job, the plan or the scheduler, or unknown: it may differ freely
};

FactKind kind_of_fact(std::string_view key);

// Whether two values of a fact say the same. The memory that firmware and kernel set aside varies from boot to boot,
// so sizes that differ by less than a DIMM do.
bool same_fact(std::string_view key, std::string_view a, std::string_view b);
bool same_memory(double bytes, double other_bytes);

// Whether the memory that the kernel counts is less than what a node with so much installed would show.
bool short_of_installed(double found_bytes, double installed_bytes);

// The fact, or "" if there is none.
std::string fact_of(const Facts& facts, const std::string& key);

// A value for a sentence: "251 GiB" for a size, "nothing" for "".
std::string describe_fact(std::string_view key, std::string_view value);

}  // namespace shakedown
