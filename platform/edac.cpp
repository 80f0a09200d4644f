#include "platform/edac.hpp"

#include <algorithm>

namespace shakedown {

std::vector<MemoryErrors> memory_errors(const SystemFiles& files) {
  const std::filesystem::path controllers = "/sys/devices/system/edac/mc";
  std::vector<MemoryErrors> parts;
  for (const std::string& controller : files.names_in(controllers)) {
    const std::filesystem::path folder = controllers / controller;
    // The totals come first, so that an error which arrives meanwhile is not counted twice.
    const auto corrected = files.count(folder / "ce_count");
    if (!corrected) continue;
    MemoryErrors rest{
        .part = controller, .corrected = *corrected, .uncorrected = files.count(folder / "ue_count").value_or(0)};
    for (const std::string& slot : files.names_in(folder)) {
      if (!slot.starts_with("dimm") && !slot.starts_with("rank")) continue;
      const MemoryErrors& dimm =
          parts.emplace_back(MemoryErrors{.part = std::filesystem::path(controller) / slot,
                                          .label = files.text(folder / slot / "dimm_label").value_or(""),
                                          .bytes = files.count(folder / slot / "size").value_or(0) << 20,
                                          .corrected = files.count(folder / slot / "dimm_ce_count").value_or(0),
                                          .uncorrected = files.count(folder / slot / "dimm_ue_count").value_or(0)});
      rest.corrected -= std::min(rest.corrected, dimm.corrected);
      rest.uncorrected -= std::min(rest.uncorrected, dimm.uncorrected);
    }
    rest.corrected = std::max(rest.corrected, files.count(folder / "ce_noinfo_count").value_or(0));
    rest.uncorrected = std::max(rest.uncorrected, files.count(folder / "ue_noinfo_count").value_or(0));
    parts.push_back(rest);
  }
  return parts;
}

std::vector<MemoryErrors> errors_since(const std::vector<MemoryErrors>& before, std::vector<MemoryErrors> after) {
  for (MemoryErrors& now : after) {
    const auto then = std::ranges::find(before, now.part, &MemoryErrors::part);
    if (then == before.end()) continue;
    if (now.corrected >= then->corrected) now.corrected -= then->corrected;
    if (now.uncorrected >= then->uncorrected) now.uncorrected -= then->uncorrected;
  }
  return after;
}

}  // namespace shakedown
