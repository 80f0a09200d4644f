// What EDAC has counted, and whether the counts are rising.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <system_error>
#include <thread>

#include "benchmarks/health/checkup.hpp"
#include "platform/edac.hpp"
#include "platform/files.hpp"
#include "platform/input_error.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHeading = "shakedown: corrected memory errors\n";
constexpr std::uintmax_t kMostStateBytes = 1 << 20;

const PathParameter kState(
    {.name = "state", .help = "a file of this node's own that keeps the error counts from one check to the next"});

const Metric kCorrected = health_metric("corrected_errors", "", "memory", "those that EDAC has counted since boot");
const Metric kUncorrected = health_metric("uncorrected_errors", "", "memory", "likewise; any is a hard fault");

// The file is replaced, so it must be one of ours.
void check(const Arguments& arguments) {
  const auto file = arguments.find(kState);
  std::error_code absent;
  if (!file || !fs::exists(*file, absent)) return;
  const std::uintmax_t size = fs::file_size(*file, absent);
  if (size > kMostStateBytes || (size > 0 && !SystemFiles("/").text(*file).value_or("").starts_with(trimmed(kHeading))))
    throw InputError("state: {} is not a file that the health check wrote; name a new one", file->string());
}

std::optional<std::vector<MemoryErrors>> recall(const fs::path& file) {
  std::istringstream lines(SystemFiles("/").text(file).value_or(""));
  std::string heading;
  if (!std::getline(lines, heading)) return std::nullopt;
  std::vector<MemoryErrors> counts;
  for (MemoryErrors entry; lines >> entry.part >> entry.corrected;) counts.push_back(entry);
  return counts;
}

// A full disk must not drain the node.
Verification remember(const fs::path& file, const std::vector<MemoryErrors>& counts) try {
  std::string text(kHeading);
  for (const MemoryErrors& entry : counts) text += fmt::format("{} {}\n", entry.part, entry.corrected);
  write_whole(file, text);
  return Verification::passed();
} catch (const std::system_error& error) {
  return Verification::remark("unknown", fmt::format("the counts were not kept for the next check: {}", error.what()));
}

void examine(Checkup& checkup) {
  const std::vector<MemoryErrors> first = memory_errors(checkup.files);
  if (first.empty()) {
    for (const Metric& metric : {kCorrected, kUncorrected}) checkup.skip(metric, "no EDAC driver counts errors");
    return;
  }
  std::this_thread::sleep_for(checkup.arguments.get(kWatchSeconds));
  const std::vector<MemoryErrors> last = memory_errors(checkup.files);
  const auto file = checkup.arguments.find(kState);
  const auto recalled = file ? recall(*file) : std::nullopt;
  const std::vector<MemoryErrors> risen = errors_since(recalled.value_or(first), last);
  const Verification kept = file ? remember(*file, last) : Verification::passed();

  for (std::size_t index = 0; index < last.size(); ++index) {
    const MemoryErrors& part = last[index];
    const std::string name = printable(part.name());
    const std::string counted = fmt::format("{} has had {} corrected errors since boot", name, part.corrected);
    if (part.corrected > 0)
      checkup.add(kCorrected, part.part, static_cast<double>(part.corrected),
                  risen[index].corrected == 0
                      ? Verification::remark("corrected_errors", counted)
                      : checkup.soft("rising_errors", fmt::format("{}, {} of them {}", counted, risen[index].corrected,
                                                                  recalled ? "since the last check" : "just now")));
    if (part.uncorrected > 0)
      checkup.add(kUncorrected, part.part, static_cast<double>(part.uncorrected),
                  Verification::fault("uncorrected_errors", fmt::format("{} has had {} uncorrected errors since boot",
                                                                        name, part.uncorrected)));
  }
  const auto none = [&](auto count) { return std::ranges::count(last, 0U, count) == std::ssize(last); };
  if (none(&MemoryErrors::corrected) || !kept.cause.empty()) {
    std::uint64_t total = 0;
    for (const MemoryErrors& part : last) total += part.corrected;
    checkup.add(kCorrected, "", static_cast<double>(total), kept);
  }
  if (none(&MemoryErrors::uncorrected)) checkup.add(kUncorrected, "", 0);
}

}  // namespace

HealthSubject memory_error_health() {
  return {.parameters = {kState}, .metrics = {kCorrected, kUncorrected}, .check = check, .examine = examine};
}

}  // namespace shakedown
