// Missing DIMMs. One shows in the total, in the count and in its domain's share, and is reported once.
#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/health/checkup.hpp"
#include "store/inventory_facts.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

const BytesParameter kMemory({.name = "memory",
                              .help = "the installed memory to expect, such as 512 GiB",
                              .min = 1 << 20});
const IntegerParameter kDimms({.name = "dimms", .help = "the DIMMs that EDAC should list", .min = 1, .max = 4096});

const Metric kTotal = health_metric("memory", "B", "memory", "what the kernel counts, about 2% less than is installed");
const Metric kOfDomain = health_metric("domain_memory", "B", "memory", "the same for each NUMA domain");
const Metric kDimmCount = health_metric("dimms", "", "memory", "the DIMMs, or their ranks, that EDAC lists");

std::string in_words(auto bytes) { return format_quantity(static_cast<double>(bytes), "B", 4); }

// The first domain also holds the firmware's memory and the crash kernel, which come to less than a DIMM.
bool lacks_a_dimm(const Machine::Domain& domain, const Machine::Domain& fullest) {
  const auto most = static_cast<double>(fullest.memory_bytes);
  return domain.threads > 0 &&
         most - static_cast<double>(domain.memory_bytes) > std::max(0.02 * most, std::min(6 * 0x1p30, 0.4 * most));
}

// HBM, CXL and a GPU's memory come as domains that no core is nearest to, and must not make up for a DIMM.
std::uint64_t in_dimms(const Machine& machine) {
  std::uint64_t bytes = 0;
  for (const Machine::Domain& domain : machine.domains) bytes += domain.threads > 0 ? domain.memory_bytes : 0;
  return bytes;
}

// The ways in which the node falls short of what it was told to expect.
std::vector<std::string> shortfalls(const Checkup& checkup) {
  std::vector<std::string> sentences;
  const auto bytes = checkup.arguments.find(kMemory);
  if (bytes && short_of_installed(static_cast<double>(in_dimms(checkup.machine)), static_cast<double>(*bytes)))
    sentences.push_back(
        fmt::format("the node has {}, and {} is expected", in_words(in_dimms(checkup.machine)), in_words(*bytes)));
  const auto dimms = checkup.arguments.find(kDimms);
  if (const auto listed = checkup.number("memory.dimms"); dimms && listed && *listed < static_cast<double>(*dimms))
    sentences.push_back(fmt::format("EDAC lists {} DIMMs, and {} are expected", *listed, *dimms));
  return sentences;
}

void count_dimms(Checkup& checkup) {
  const auto expected = checkup.arguments.find(kDimms);
  const auto listed = checkup.number("memory.dimms");
  const std::string why = "no EDAC driver lists the DIMMs";
  if (!listed && !expected)
    checkup.skip(kDimmCount, why);
  else if (!listed)
    checkup.add(kDimmCount, "", 0, checkup.unknown(why));
  else if (expected && *listed > static_cast<double>(*expected))
    checkup.add(
        kDimmCount, "", *listed,
        checkup.soft("extra_hardware", fmt::format("EDAC lists {} DIMMs, and {} are expected", *listed, *expected)));
  else
    checkup.add(kDimmCount, "", *listed);
}

void examine(Checkup& checkup) {
  const std::vector<Machine::Domain>& domains = checkup.machine.domains;
  const Machine::Domain fullest =
      std::ranges::max(domains, {}, [](const auto& domain) { return domain.threads > 0 ? domain.memory_bytes : 0; });
  const std::vector<std::string> expected = shortfalls(checkup);
  const bool placed = std::ranges::any_of(domains, [&](const auto& domain) { return lacks_a_dimm(domain, fullest); });

  const auto total = static_cast<double>(in_dimms(checkup.machine));
  const auto installed = checkup.arguments.find(kMemory);
  Verification whole = Verification::passed();
  if (!expected.empty() && !placed)
    whole = Verification::fault("missing_dimm", joined(expected, "; "));
  else if (installed && total > 1.01 * static_cast<double>(*installed))
    whole = checkup.soft("extra_hardware", fmt::format("the node has {}, and only {} is expected; DIMMs come in GiB",
                                                       in_words(total), in_words(*installed)));
  checkup.add(kTotal, "", total, whole);

  for (const Machine::Domain& domain : domains) {
    Verification verification = Verification::passed();
    if (lacks_a_dimm(domain, fullest)) {
      const std::string sentence = fmt::format("{} has {}, and {} has {}", domain.name, in_words(domain.memory_bytes),
                                               fullest.name, in_words(fullest.memory_bytes));
      verification = expected.empty() ? checkup.soft("missing_dimm", sentence)
                                      : Verification::fault("missing_dimm", sentence + "; " + joined(expected, "; "));
    }
    checkup.add(kOfDomain, domain.name, static_cast<double>(domain.memory_bytes), verification);
  }
  count_dimms(checkup);
}

}  // namespace

HealthSubject memory_health() {
  return {.parameters = {kMemory, kDimms}, .metrics = {kTotal, kOfDomain, kDimmCount}, .examine = examine};
}

}  // namespace shakedown
