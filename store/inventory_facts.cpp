#include "store/inventory_facts.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "store/quantity.hpp"

namespace shakedown {
namespace {

constexpr double kGibibyte = 0x1p30;

bool starts_with_any(std::string_view key, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return key.starts_with(start); });
}

bool ends_with_any(std::string_view key, std::initializer_list<std::string_view> ends) {
  return std::ranges::any_of(ends, [&](std::string_view end) { return key.ends_with(end); });
}

}  // namespace

FactKind kind_of_fact(std::string_view key) {
  // The default limit on processes follows the free memory at boot.
  if (starts_with_any(key, {"env.", "scheduler.", "limit.processes"})) return FactKind::incidental;
  if (ends_with_any(key, {".serial", ".uuid", ".guid", ".mac"})) return FactKind::identity;
  if (key == "os" || key == "kernel" || key == "compiler" || key == "mpi" ||
      starts_with_any(key, {"bios.", "driver.", "limit.", "kernel."}) ||
      ends_with_any(key, {".microcode", ".smt", ".governor", ".boost", ".driver", ".firmware", ".vbios", ".ecc"}))
    return FactKind::setup;
  return starts_with_any(
             key, {"cpu.", "numa.", "memory.", "dimm.", "board.", "system.", "gpu.", "adapter.", "nvme.", "ethernet."})
             ? FactKind::hardware
             : FactKind::incidental;
}

// One of 48 DIMMs is 2% of the whole, and none has been smaller than 4 GiB for a decade.
bool same_memory(double bytes, double other_bytes) {
  const double larger = std::max(bytes, other_bytes);
  return std::abs(bytes - other_bytes) <= std::max(0.01 * larger, std::min(3 * kGibibyte, 0.1 * larger));
}

bool same_fact(std::string_view key, std::string_view a, std::string_view b) {
  if (a == b) return true;
  // Some systems limit locked memory to an eighth of the whole.
  const bool locked = key == "limit.locked_bytes";
  if (!locked && (!starts_with_any(key, {"memory.", "gpu."}) || !key.ends_with(".bytes"))) return false;
  const auto first = parse_number(a);
  const auto second = parse_number(b);
  return first && second && same_memory(*first, *second);
}

// The kernel's page tables take 1.6%, and firmware and a crash kernel a fixed amount.
bool short_of_installed(double found_bytes, double installed_bytes) {
  return found_bytes < 0.98 * installed_bytes - std::min(3 * kGibibyte, 0.1 * installed_bytes);
}

std::string fact_of(const Facts& facts, const std::string& key) {
  const auto found = facts.find(key);
  return found == facts.end() ? "" : found->second;
}

std::string describe_fact(std::string_view key, std::string_view value) {
  if (value.empty()) return "nothing";
  const auto number = parse_number(value);
  return number && key.ends_with("bytes") ? format_quantity(*number, "B", 4) : std::string(value);
}

}  // namespace shakedown
