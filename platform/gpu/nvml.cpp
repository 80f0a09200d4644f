// NVML's header is packaged apart from the CUDA compiler, so the few types and numbers needed are declared here.
#include "platform/gpu/nvml.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

namespace shakedown {
namespace {

enum ReturnCode { kInvalidArgument = 2, kNotSupported = 3, kTimeout = 10, kGpuIsLost = 15, kResetRequired = 16 };

// nvmlEventData_t
struct Event {
  void* device;
  std::uint64_t type;
  std::uint64_t data;
  std::array<unsigned, 2> instance;
};

// nvmlFieldValue_t
struct FieldValue {
  unsigned id;
  unsigned scope;
  std::int64_t timestamp;
  std::int64_t latency;
  int type;
  int status;
  std::uint64_t value;
};

template <class Signature>
Signature* function_in(void* library, const char* name) {
  return reinterpret_cast<Signature*>(dlsym(library, name));
}

}  // namespace

template <class... Arguments>
Nvml::Status Nvml::call(const char* function, Arguments... arguments) const {
  if (!opened_.known()) return opened_.with(-1);
  auto* const entry = function_in<int(Arguments...)>(library_.get(), function);
  if (!entry) return {-1, fmt::format("this driver has no {}", function)};
  const int code = entry(arguments...);
  if (code == 0) return {};
  auto* const explain = function_in<const char*(int)>(library_.get(), "nvmlErrorString");
  return {code, fmt::format("{}: {}", function, explain ? explain(code) : std::to_string(code)),
          code == kGpuIsLost || code == kResetRequired};
}

template <class T, class... Selectors>
Reading Nvml::number(const char* function, Selectors... selectors) const {
  T value = 0;
  const Status status = call(function, device_, selectors..., &value);
  return status.with<std::uint64_t>(value);
}

template <class... Subject>
std::string Nvml::text(const char* function, Subject... subject) const {
  std::array<char, 96> buffer{};
  return call(function, subject..., buffer.data(), unsigned{buffer.size() - 1}).known() ? buffer.data() : "";
}

Reading Nvml::field(unsigned id, unsigned scope) const {
  FieldValue field{.id = id, .scope = scope};
  Status status = call("nvmlDeviceGetFieldValues", device_, 1, &field);
  if (status.known() && field.status != 0) status.why_unknown = fmt::format("NVML does not give its field {}", id);
  return status.with(field.value);
}

// NVML counts its users, so it is shut down by the last. It is never unloaded, since it may have threads.
Nvml::Nvml(const std::string& pci) {
  void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (!library) {
    opened_.why_unknown = dlerror();
    return;
  }
  library_.reset(library, [](void* loaded) {
    if (auto* const shut_down = function_in<int()>(loaded, "nvmlShutdown")) shut_down();
  });
  opened_ = call("nvmlInit_v2");
  opened_ = call("nvmlDeviceGetHandleByPciBusId_v2", pci.c_str(), &device_);
}

Reading Nvml::read(Sensor sensor) const {
  constexpr int kSinceDriverLoad = 0;
  switch (sensor) {
    case Sensor::ecc_enabled: {
      unsigned current = 0;
      unsigned pending = 0;
      const Status status = call("nvmlDeviceGetEccMode", device_, &current, &pending);
      return status.with<std::uint64_t>(current);
    }
    case Sensor::ecc_corrected:
      return number<std::uint64_t>("nvmlDeviceGetTotalEccErrors", 0, kSinceDriverLoad);
    case Sensor::ecc_uncorrected:
      return number<std::uint64_t>("nvmlDeviceGetTotalEccErrors", 1, kSinceDriverLoad);
    case Sensor::throttle_reasons: {
      const Reading reasons = number<std::uint64_t>("nvmlDeviceGetCurrentClocksEventReasons");
      // Its name in older drivers.
      return reasons.known() ? reasons : number<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons");
    }
    case Sensor::pcie_generation:
      return number<unsigned>("nvmlDeviceGetCurrPcieLinkGeneration");
    case Sensor::pcie_generation_possible:
      return number<unsigned>("nvmlDeviceGetMaxPcieLinkGeneration");
    case Sensor::pcie_generation_of_card:
      return number<unsigned>("nvmlDeviceGetGpuMaxPcieLinkGeneration");
    case Sensor::pcie_width:
      return number<unsigned>("nvmlDeviceGetCurrPcieLinkWidth");
    case Sensor::pcie_width_possible:
      return number<unsigned>("nvmlDeviceGetMaxPcieLinkWidth");
    case Sensor::pcie_replays:
      return number<unsigned>("nvmlDeviceGetPcieReplayCounter");
    case Sensor::celsius:
      return number<unsigned>("nvmlDeviceGetTemperature", 0);
    case Sensor::critical_celsius:
      return number<unsigned>("nvmlDeviceGetTemperatureThreshold", 1);
    case Sensor::milliwatts:
      return number<unsigned>("nvmlDeviceGetPowerUsage");
    case Sensor::megahertz:
      break;
  }
  return number<unsigned>("nvmlDeviceGetClockInfo", 1);
}

NvmlResult<RowRemaps> Nvml::row_remaps() const {
  RowRemaps rows;
  const Status status =
      call("nvmlDeviceGetRemappedRows", device_, &rows.corrected, &rows.uncorrected, &rows.pending, &rows.failed);
  return status.with(rows);
}

NvmlResult<std::vector<unsigned>> Nvml::nvlinks() const {
  constexpr unsigned kMostLinks = 36;
  std::vector<unsigned> links;
  for (unsigned link = 0; link < kMostLinks; ++link) {
    unsigned up = 0;
    const Status status = call("nvmlDeviceGetNvLinkState", device_, link, &up);
    if (status.value == kInvalidArgument || status.value == kNotSupported) continue;
    if (!status.known()) return status.with(links);
    if (up != 0) links.push_back(link);
  }
  return {links};
}

// A card that lacks the counters may have fields that hold the same.
Reading Nvml::nvlink_errors(unsigned link) const {
  const auto total = [](int first, int last, const auto& part) {
    std::uint64_t sum = 0;
    for (int index = first; index <= last; ++index) {
      Reading reading = part(index);
      if (!reading.known()) return reading;
      sum += reading.value;
    }
    return Reading{sum};
  };
  const Reading counters =
      total(0, 3, [&](int kind) { return number<std::uint64_t>("nvmlDeviceGetNvLinkErrorCounter", link, kind); });
  return counters.known() ? counters : total(161, 163, [&](int id) { return field(id, link); });
}

void Nvml::listen_for_xids() {
  constexpr std::uint64_t kXidEvents = 0x8;
  void* set = nullptr;
  listening_ = call("nvmlEventSetCreate", &set);
  if (!listening_.known()) return;
  events_.reset(set, [library = library_](void* made) {
    if (auto* const release = function_in<int(void*)>(library.get(), "nvmlEventSetFree")) release(made);
  });
  listening_ = call("nvmlDeviceRegisterEvents", device_, kXidEvents, set);
}

NvmlResult<std::vector<std::uint64_t>> Nvml::xids() const {
  constexpr std::size_t kMostEvents = 100;
  std::vector<std::uint64_t> numbers;
  if (!listening_.known()) return listening_.with(numbers);
  while (numbers.size() < kMostEvents) {
    Event event{};
    const Status status = call("nvmlEventSetWait_v2", events_.get(), &event, 10U);
    if (status.known())
      numbers.push_back(event.data);
    else if (status.value == kTimeout || !numbers.empty())
      break;
    else
      return status.with(numbers);
  }
  return {numbers};
}

std::string Nvml::serial() const { return text("nvmlDeviceGetSerial", device_); }
std::string Nvml::vbios() const { return text("nvmlDeviceGetVbiosVersion", device_); }
std::string Nvml::driver() const { return text("nvmlSystemGetDriverVersion"); }

}  // namespace shakedown
