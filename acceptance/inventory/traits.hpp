#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "store/measurement.hpp"

namespace shakedown {

// A fact that like nodes share. The views are into the inventory that it came from.
struct Trait {
  // Its key, but with a device's place among those of its kind for its address: "gpu.#2.lanes". Buses are numbered at
  // boot, so like nodes need not agree on addresses.
  std::string name;
  std::string_view key;
  std::string_view value;
  std::string_view address;  // empty unless it is a device's
};

std::vector<Trait> traits_of(const Facts& inventory);

// The PCI addresses of one kind of device, such as "gpu".
std::set<std::string_view> addresses_of(const Facts& inventory, std::string_view kind);

// How a trait is judged. One fault shows in several traits, and is reported by the first.
struct TraitRule {
  std::size_t order = 0;
  std::string cause = "inventory_differs";
  bool amount = false;                // the cause is that of having less than the others
  std::vector<std::string> explains;  // the starts of the names of traits that then differ too
  std::string subsystem;
};

TraitRule rule_for(const std::string& name);

}  // namespace shakedown
