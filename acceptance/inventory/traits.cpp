#include "acceptance/inventory/traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "store/inventory_facts.hpp"

namespace shakedown {
namespace {

struct DeviceKey {
  std::string_view kind;
  std::string_view address;  // empty if the key is not like "gpu.0000:3b:00.0.lanes"
  std::string_view attribute;
};

DeviceKey split(std::string_view key) {
  const std::size_t first = key.find('.');
  const std::size_t last = key.rfind('.');
  if (first == last || std::ranges::count(key, ':') != 2) return {};
  return {key.substr(0, first), key.substr(first + 1, last - first - 1), key.substr(last + 1)};
}

bool is_compared(const std::string& key, bool knows_whole_node) {
  const FactKind kind = kind_of_fact(key);
  if (kind == FactKind::identity || kind == FactKind::incidental) return false;
  if (key == "gpu.on_bus" || key.ends_with(".label")) return false;
  // These are of the job's share of the node.
  return !knows_whole_node || (key != "cpu.cores" && key != "cpu.cache_bytes" && key != "numa.domains");
}

struct Entry {
  std::string_view start;  // of the name
  std::string_view end;
  std::string_view less;                     // the cause of having less, for an amount
  std::array<std::string_view, 4> explains;  // "@" stands for the same device
};

// In the order of judging.
constexpr std::array kEntries{
    Entry{"cpu.model", "", "", {"cpu.", "numa.", "memory.numa"}},
    Entry{"board.name", "", "", {"board.", "system.", "bios."}},
    Entry{"bios.version", "", "", {"bios."}},
    Entry{"os", "", "", {"kernel", "driver."}},
    Entry{"kernel", "kernel", "", {"driver."}},
    Entry{"cpu.sockets", "", "missing_cores", {"cpu.", "numa.", "memory.", "dimm."}},
    Entry{"cpu.cores", "", "missing_cores", {"cpu.threads", "cpu.cache", "cpu.smt"}},
    Entry{"cpu.smt", "", "", {"cpu.threads"}},
    Entry{"cpu.threads", "", "missing_cores", {}},
    Entry{"cpu.driver", "", "", {"cpu.governor", "cpu.boost"}},
    Entry{"memory.bytes", "", "missing_dimm", {"memory.", "dimm.", "numa.domains"}},
    Entry{"numa.domains", "", "", {"memory.numa"}},
    Entry{"memory.dimms", "", "missing_dimm", {"memory.", "dimm."}},
    Entry{"memory.numa", "", "missing_dimm", {"dimm."}},
    Entry{"dimm.", "", "", {"dimm."}},
    Entry{"gpu.count", "", "missing_gpu", {"gpu.", "driver."}},
    Entry{"adapter.count", "", "missing_adapter", {"adapter.", "ethernet.", "port.", "driver."}},
    Entry{"nvme.count", "", "missing_nvme", {"nvme.", "driver."}},
    Entry{"ethernet.count", "", "missing_adapter", {"ethernet.", "driver."}},
    Entry{"@", ".id", "", {"@", "driver."}},
    Entry{"@", ".driver", "", {"@", "driver.", "gpu.driver", "port."}},
    Entry{"@", ".model", "", {"@"}},
    Entry{"@", ".socket", "", {"@numa"}},
    Entry{"@", ".lanes", "narrow_link", {}},
    Entry{"driver.nvidia", "", "", {"gpu.driver"}}};

std::string subsystem_of(std::string_view name) {
  static const std::map<std::string_view, std::string> subsystems{
      {"cpu", "cpu"},         {"numa", "memory"},      {"memory", "memory"}, {"dimm", "memory"},    {"gpu", "gpu"},
      {"adapter", "network"}, {"ethernet", "network"}, {"port", "network"},  {"nvme", "filesystem"}};
  const auto found = subsystems.find(name.substr(0, name.find('.')));
  return found == subsystems.end() ? "system" : found->second;
}

}  // namespace

std::set<std::string_view> addresses_of(const Facts& inventory, std::string_view kind) {
  std::set<std::string_view> addresses;
  for (const auto& [key, value] : inventory)
    if (const DeviceKey device = split(key); device.kind == kind) addresses.insert(device.address);
  return addresses;
}

std::vector<Trait> traits_of(const Facts& inventory) {
  const bool knows_whole_node = inventory.contains("cpu.cores_online");
  std::vector<Trait> traits;
  DeviceKey previous;
  int place = 0;
  for (const auto& [key, value] : inventory) {
    const DeviceKey device = split(key);
    if (!device.address.empty()) {
      if (device.kind != previous.kind) place = 0;
      if (device.kind == previous.kind && device.address != previous.address) ++place;
      previous = device;
    }
    if (!is_compared(key, knows_whole_node)) continue;
    traits.push_back({device.address.empty() ? key : fmt::format("{}.#{}.{}", device.kind, place, device.attribute),
                      key, value, device.address});
  }
  // Runs from before gpu.count have gpu.on_bus, unless that is none.
  if (!traits.empty() && !inventory.contains("gpu.count")) {
    const auto on_bus = inventory.find("gpu.on_bus");
    traits.push_back({"gpu.count", "gpu.on_bus", on_bus == inventory.end() ? std::string_view("0") : on_bus->second});
  }
  return traits;
}

TraitRule rule_for(const std::string& name) {
  const std::string device = name.find(".#") == std::string::npos ? "" : name.substr(0, name.rfind('.') + 1);
  const auto* entry = std::ranges::find_if(kEntries, [&](const Entry& one) {
    return (one.start == "@" ? !device.empty() : name.starts_with(one.start)) && name.ends_with(one.end);
  });
  TraitRule rule{.order = static_cast<std::size_t>(entry - kEntries.begin()), .subsystem = subsystem_of(name)};
  if (name == "cpu.governor") rule.cause = "wrong_governor";
  if (entry == kEntries.end()) return rule;
  rule.amount = !entry->less.empty();
  if (rule.amount) rule.cause = entry->less;
  for (const std::string_view start : entry->explains)
    if (!start.empty())
      rule.explains.push_back(start.starts_with('@') ? device + std::string(start.substr(1)) : std::string(start));
  return rule;
}

}  // namespace shakedown
