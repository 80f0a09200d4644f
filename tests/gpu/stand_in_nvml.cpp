// A libnvidia-ml.so.1 of healthy cards, but for the one at 0000:01:00.0, which has the fault that STAND_IN_NVML_FAULT
// names. A card counts as loaded once its throttle reasons have been read, and its counters start above zero.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

constexpr int kInvalidArgument = 2;
constexpr int kNotSupported = 3;
constexpr int kTimeout = 10;
constexpr int kGpuIsLost = 15;

struct Card {
  bool faulty = false;
  bool loaded = false;
  bool xid_sent = false;

  bool has(std::string_view fault) const {
    const char* planted = std::getenv("STAND_IN_NVML_FAULT");
    return faulty && planted != nullptr && fault == planted;
  }
  bool got(std::string_view fault) const { return loaded && has(fault); }
  int status() const {
    if (has("unsupported")) return kNotSupported;
    return got("lost") ? kGpuIsLost : 0;
  }
  template <class T>
  int give(T* place, int value) const {
    if (status() == 0) *place = value;
    return status();
  }
};

struct Field {
  unsigned id, scope;
  std::int64_t timestamp, latency;
  int type, status;
  std::uint64_t value;
};

struct Event {
  Card* device;
  std::uint64_t type, data;
};

std::array<Card, 256> cards;

int give_text(char* place, unsigned length, const char* text) {
  std::strncpy(place, text, length);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter)
extern "C" {

int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }
const char* nvmlErrorString(int code) { return code == kGpuIsLost ? "GPU is lost" : "Not Supported"; }
int nvmlSystemGetDriverVersion(char* text, unsigned length) { return give_text(text, length, "1.2.3"); }
int nvmlDeviceGetSerial(Card*, char* text, unsigned length) { return give_text(text, length, "serial-7"); }

int nvmlDeviceGetHandleByPciBusId_v2(const char* pci, Card** card) {
  const auto bus = std::strtoul(pci + 5, nullptr, 16);
  *card = &(cards.at(bus) = {.faulty = bus == 1});
  return 0;
}

int nvmlDeviceGetEccMode(Card* card, unsigned* now, unsigned* next) { return card->give(now, 1) | card->give(next, 0); }
int nvmlDeviceGetTotalEccErrors(Card* card, int kind, int period, std::uint64_t* count) {
  return card->give(count, period == 0 && card->got(kind == 0 ? "corrected" : "uncorrected") ? 7 : 5);
}
int nvmlDeviceGetRemappedRows(Card* card, unsigned* corrected, unsigned* uncorrected, unsigned* pending,
                              unsigned* failed) {
  *pending = card->has("remap-pending") ? 1 : 0;
  *failed = card->has("remap-failed") ? 1 : 0;
  return card->give(corrected, 2) | card->give(uncorrected, 1);
}

// Only under its old name. The power cap is normal under load.
int nvmlDeviceGetCurrentClocksThrottleReasons(Card* card, std::uint64_t* reasons) {
  card->loaded = true;
  int bits = 0x4;
  if (card->has("slowdown")) bits |= 0x8;
  if (card->has("warm")) bits |= 0x20;
  if (card->has("hot")) bits |= 0x40;
  if (card->has("brake")) bits |= 0x80;
  return card->give(reasons, bits);
}

int nvmlDeviceGetCurrPcieLinkGeneration(Card* card, unsigned* generation) {
  if (!card->loaded) return card->give(generation, 1);
  return card->give(generation, card->has("slow-link") || card->has("slow-slot") ? 4 : 5);
}
int nvmlDeviceGetMaxPcieLinkGeneration(Card* card, unsigned* most) {
  return card->give(most, card->has("slow-slot") ? 4 : 5);
}
int nvmlDeviceGetGpuMaxPcieLinkGeneration(Card* card, unsigned* most) { return card->give(most, 5); }
int nvmlDeviceGetCurrPcieLinkWidth(Card* card, unsigned* lanes) {
  return card->give(lanes, card->has("narrow") ? 8 : 16);
}
int nvmlDeviceGetMaxPcieLinkWidth(Card* card, unsigned* lanes) { return card->give(lanes, 16); }
int nvmlDeviceGetPcieReplayCounter(Card* card, unsigned* count) {
  return card->give(count, card->got("replays") ? 4 : 1);
}
int nvmlDeviceGetTemperature(Card* card, int, unsigned* celsius) {
  return card->give(celsius, card->has("critical") ? 92 : 61);
}
int nvmlDeviceGetTemperatureThreshold(Card* card, int kind, unsigned* celsius) {
  return card->give(celsius, kind == 1 ? 92 : 95);
}
int nvmlDeviceGetPowerUsage(Card* card, unsigned* milliwatts) { return card->give(milliwatts, 250000); }
int nvmlDeviceGetClockInfo(Card* card, int clock, unsigned* rate) { return card->give(rate, clock == 1 ? 1400 : 0); }

int nvmlDeviceGetNvLinkState(Card* card, unsigned link, unsigned* up) {
  if (link >= 4) return kInvalidArgument;
  return card->has("no-nvlink") ? kNotSupported : card->give(up, link == 2 && card->got("nvlink-down") ? 0 : 1);
}
int nvmlDeviceGetNvLinkErrorCounter(Card* card, unsigned link, int kind, std::uint64_t* count) {
  if (card->has("nvlink-field") || card->has("nvlink-unsupported")) return kNotSupported;
  return card->give(count, link == 3 && kind == 3 && card->got("nvlink") ? 10 : 1);
}
int nvmlDeviceGetFieldValues(Card* card, int, Field* field) {
  field->status = card->has("nvlink-field") ? 0 : kNotSupported;
  return card->give(&field->value, field->id == 163 && field->scope == 1 && card->loaded ? 3 : 1);
}

// A set holds one card.
int nvmlEventSetCreate(Card*** set) {
  *set = new Card*();
  return 0;
}
int nvmlEventSetFree(Card** set) {
  delete set;
  return 0;
}
int nvmlDeviceRegisterEvents(Card* card, std::uint64_t types, Card** set) {
  *set = card;
  return types == 0x8 ? card->status() : kInvalidArgument;
}
int nvmlEventSetWait_v2(Card** set, Event* event, unsigned) {
  Card* card = *set;
  if (card->status() != 0) return card->status();
  if (!card->has("xid") || card->xid_sent) return kTimeout;
  card->xid_sent = true;
  *event = {card, 0x8, 48};
  return 0;
}
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)
