#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "platform/system_files.hpp"

namespace shakedown {

// The errors that the kernel's EDAC driver has counted in one part of the memory, since it was loaded.
struct MemoryErrors {
  // "mc0/dimm3", "mc0/rank1", or "mc0" for the errors that the controller could not place.
  std::string part;
  std::string label;        // as the driver or the site names the slot: "CPU_SrcID#0_MC#0_Chan#1_DIMM#0"; may be empty
  std::uint64_t bytes = 0;  // 0 for a controller
  std::uint64_t corrected = 0;
  std::uint64_t uncorrected = 0;

  // For a sentence: "mc0/dimm3 (DIMM_A2)".
  std::string name() const { return label.empty() ? part : part + " (" + label + ")"; }
};

// Each error is in one entry. Empty without an EDAC driver, as in virtual machines.
std::vector<MemoryErrors> memory_errors(const SystemFiles& files);

// The entries of `after`, counting only what is new since `before`. A counter that was reset counts from zero.
std::vector<MemoryErrors> errors_since(const std::vector<MemoryErrors>& before, std::vector<MemoryErrors> after);

}  // namespace shakedown
