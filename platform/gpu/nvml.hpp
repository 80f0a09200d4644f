#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// A GPU's sensors and error counters, from the driver's libnvidia-ml.so.1, which is loaded at run time.
namespace shakedown {

// Nothing here throws: what cannot be read says why.
template <class T>
struct NvmlResult {
  T value{};
  std::string why_unknown;  // empty if the value is known
  bool lost = false;        // the GPU has fallen off the bus, or needs a reset

  bool known() const { return why_unknown.empty(); }
  // The same state with another value.
  template <class U>
  NvmlResult<U> with(U other) const {
    return {std::move(other), why_unknown, lost};
  }
};
using Reading = NvmlResult<std::uint64_t>;

enum class Sensor {
  ecc_enabled,
  ecc_corrected,  // errors, since the driver was loaded
  ecc_uncorrected,
  throttle_reasons,  // the bits below
  pcie_generation,
  pcie_generation_possible,  // for card and slot together
  pcie_generation_of_card,
  pcie_width,
  pcie_width_possible,
  pcie_replays,
  celsius,
  critical_celsius,  // at which the hardware slows itself down
  milliwatts,
  megahertz,  // of the multiprocessors
};

constexpr std::uint64_t kHardwareSlowdown = 0x8;
constexpr std::uint64_t kSoftwareThermalSlowdown = 0x20;
constexpr std::uint64_t kHardwareThermalSlowdown = 0x40;
constexpr std::uint64_t kPowerBrake = 0x80;

struct RowRemaps {
  unsigned corrected = 0;  // rows, by the kind of error that retired them
  unsigned uncorrected = 0;
  unsigned pending = 0;  // these two are flags
  unsigned failed = 0;
};

class Nvml {
 public:
  // By address, since NVML and CUDA number GPUs differently.
  explicit Nvml(const std::string& pci);

  Reading read(Sensor sensor) const;
  NvmlResult<RowRemaps> row_remaps() const;
  // Those that are up. A card without NVLink has none.
  NvmlResult<std::vector<unsigned>> nvlinks() const;
  // Replays, recoveries and CRC errors together.
  Reading nvlink_errors(unsigned link) const;

  void listen_for_xids();
  // The numbers of those that came since listen_for_xids() or the last call.
  NvmlResult<std::vector<std::uint64_t>> xids() const;

  // Empty if unknown.
  std::string serial() const;
  std::string vbios() const;
  std::string driver() const;

 private:
  using Status = NvmlResult<int>;

  template <class... Arguments>
  Status call(const char* function, Arguments... arguments) const;
  template <class T, class... Selectors>
  Reading number(const char* function, Selectors... selectors) const;
  template <class... Subject>
  std::string text(const char* function, Subject... subject) const;
  Reading field(unsigned id, unsigned scope) const;

  Status opened_;
  Status listening_{.why_unknown = "nobody listened for Xid events"};
  std::shared_ptr<void> library_;
  std::shared_ptr<void> events_;
  void* device_ = nullptr;
};

}  // namespace shakedown
