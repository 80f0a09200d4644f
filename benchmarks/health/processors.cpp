// The cores, and the governors that set their clocks.
#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/health/checkup.hpp"
#include "store/host_list.hpp"
#include "store/inventory_facts.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

const IntegerParameter kCores({.name = "cores", .help = "the physical cores to expect", .min = 1, .max = 65536});
const TextParameter kGovernor({.name = "governor", .help = "the frequency governor to expect on every CPU"});

const Metric kCoreCount = health_metric("cores", "", "cpu", "the physical cores that are online");
const Metric kOffGovernor = health_metric("wrong_governors", "", "cpu", "the CPUs under a wrong frequency governor");

void count_cores(Checkup& checkup) {
  const int found = checkup.machine.cores;
  const std::int64_t expected = checkup.arguments.find(kCores).value_or(found);
  const std::string sentence = fmt::format("{} cores with {} threads are online, and {} cores are expected", found,
                                           checkup.machine.threads, expected);
  Verification verification = Verification::passed();
  if (found < expected) verification = Verification::fault("missing_cores", sentence);
  if (found > expected) verification = checkup.soft("extra_hardware", sentence);
  checkup.add(kCoreCount, "", found, verification);
}

// Under the drivers that let the processor choose its clock, "powersave" is an ordinary setting.
bool holds_lowest_clock(const Checkup& checkup, const std::string& governor) {
  const std::string driver = fact_of(checkup.inventory, "cpu.driver");
  return governor == "powersave" && !driver.empty() && driver != "intel_pstate" && !driver.ends_with("epp");
}

void check_governors(Checkup& checkup) {
  const auto in_use = governors(checkup.files);
  const std::optional<std::string> asked = checkup.arguments.find(kGovernor);
  if (in_use.empty()) {
    const std::string why = "the kernel does not govern the clock";
    if (asked) checkup.add(kOffGovernor, "", 0, checkup.unknown(why));
    if (!asked) checkup.skip(kOffGovernor, why);
    return;
  }
  const std::string usual =
      std::ranges::max_element(in_use, {}, [](const auto& entry) { return entry.second.size(); })->first;
  const bool all_held = !asked && holds_lowest_clock(checkup, usual);
  std::size_t wrong = 0;
  std::vector<std::string> groups;
  for (const auto& [governor, cpus] : in_use) {
    if (all_held ? governor != usual : governor == asked.value_or(usual)) continue;
    wrong += cpus.size();
    groups.push_back(fmt::format("{} on {}", printable(governor), fold_hosts(cpus)));
  }
  const std::string start = "the governor is " + joined(groups, " and ");
  Verification verification = Verification::passed();
  if (wrong > 0 && asked)
    verification =
        Verification::fault("wrong_governor", fmt::format("{}, and {} is expected", start, printable(*asked)));
  else if (wrong > 0)
    verification = checkup.soft("wrong_governor", start + (all_held ? ", which holds them at their lowest clock"
                                                                    : ", and " + printable(usual) + " on the rest"));
  checkup.add(kOffGovernor, "", static_cast<double>(wrong), verification);
}

}  // namespace

HealthSubject processor_health() {
  return {.parameters = {kCores, kGovernor}, .metrics = {kCoreCount, kOffGovernor}, .examine = [](Checkup& checkup) {
            count_cores(checkup);
            check_governors(checkup);
          }};
}

}  // namespace shakedown
