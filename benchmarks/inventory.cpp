#include "benchmarks/inventory.hpp"

#include <fmt/format.h>
#include <mpi.h>
#include <sys/utsname.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>

#include "benchmarks/gpu/inventory.hpp"
#include "benchmarks/health/device_facts.hpp"
#include "platform/edac.hpp"
#include "platform/machine.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

// A fact that is the rest of the first line of `file` that starts with `prefix`.
struct FileFact {
  const char* name;
  const char* file;
  const char* prefix = "";
};

constexpr std::array kFileFacts{
    FileFact{"os", "etc/os-release", "PRETTY_NAME="},
    FileFact{"cpu.microcode", "proc/cpuinfo", "microcode\t:"},
    FileFact{"cpu.driver", "sys/devices/system/cpu/cpu0/cpufreq/scaling_driver"},
    FileFact{"kernel.numa_balancing", "proc/sys/kernel/numa_balancing"},
    FileFact{"bios.vendor", "sys/class/dmi/id/bios_vendor"},
    FileFact{"bios.version", "sys/class/dmi/id/bios_version"},
    FileFact{"bios.date", "sys/class/dmi/id/bios_date"},
    FileFact{"board.vendor", "sys/class/dmi/id/board_vendor"},
    FileFact{"board.name", "sys/class/dmi/id/board_name"},
    FileFact{"board.serial", "sys/class/dmi/id/board_serial"},
    FileFact{"system.vendor", "sys/class/dmi/id/sys_vendor"},
    FileFact{"system.name", "sys/class/dmi/id/product_name"},
    FileFact{"system.serial", "sys/class/dmi/id/product_serial"},
};

// Whole names, never prefixes: reports go to vendors, and launchers keep keys in variables such as OMPI_MCA_*.
constexpr std::array kRecordedVariables{"CUDA_VISIBLE_DEVICES", "FI_PROVIDER",     "LOADEDMODULES",   "OMPI_MCA_btl",
                                        "OMPI_MCA_mtl",         "OMPI_MCA_pml",    "OMP_NUM_THREADS", "OMP_PLACES",
                                        "OMP_PROC_BIND",        "UCX_NET_DEVICES", "UCX_TLS"};

#ifdef __clang__
constexpr const char* kCompiler = __VERSION__;
#else
constexpr const char* kCompiler = "GCC " __VERSION__;
#endif

std::string line_after(const std::filesystem::path& file, std::string_view prefix) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (!line.starts_with(prefix)) continue;
    std::string_view rest = trimmed(std::string_view(line).substr(prefix.size()));
    if (rest.size() >= 2 && rest.starts_with('"') && rest.ends_with('"')) rest = rest.substr(1, rest.size() - 2);
    return printable(rest);
  }
  return "";
}

// "Open MPI v4.1.4", without the account of who built it and where.
std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> buffer{};
  int length = 0;
  MPI_Get_library_version(buffer.data(), &length);
  const std::string_view text = buffer.data();
  return printable(text.substr(0, text.find_first_of(",\n")));
}

// A number, or "unlimited".
std::string soft_limit(const SystemFiles& files, const std::string& name) {
  const std::string columns = line_after(files.at("/proc/self/limits"), "Max " + name);
  return columns.substr(0, columns.find(' '));
}

Facts processor_facts(const Machine& machine, const SystemFiles& files) {
  Facts facts{{"cpu.sockets", std::to_string(machine.sockets)},
              {"cpu.cores_online", std::to_string(machine.cores)},
              {"cpu.threads", std::to_string(machine.threads)},
              {"cpu.smt", machine.threads > machine.cores ? "on" : "off"}};
  std::vector<std::string> names;
  for (const auto& [name, cpus] : governors(files)) names.push_back(name);
  facts["cpu.governor"] = joined(names, ",");
  if (const auto boost = files.count("/sys/devices/system/cpu/cpufreq/boost"))
    facts["cpu.boost"] = *boost != 0 ? "on" : "off";
  if (const auto no_turbo = files.count("/sys/devices/system/cpu/intel_pstate/no_turbo"))
    facts["cpu.boost"] = *no_turbo != 0 ? "off" : "on";
  return facts;
}

Facts memory_facts(const Machine& machine, const SystemFiles& files) {
  Facts facts{{"numa.domains_online", std::to_string(machine.domains.size())}};
  for (const Machine::Domain& domain : machine.domains)
    facts[fmt::format("memory.{}.bytes", domain.name)] = std::to_string(domain.memory_bytes);
  if (const std::uint64_t kibibytes =
          std::strtoull(line_after(files.at("/proc/meminfo"), "MemTotal:").c_str(), nullptr, 10);
      kibibytes > 0)
    facts["memory.bytes"] = std::to_string(kibibytes << 10);
  int dimms = 0;
  for (const MemoryErrors& slot : memory_errors(files)) {
    if (slot.bytes == 0) continue;
    facts["memory.dimms"] = std::to_string(++dimms);
    facts[fmt::format("dimm.{}.bytes", slot.part)] = std::to_string(slot.bytes);
    facts[fmt::format("dimm.{}.label", slot.part)] = slot.label;
  }
  // "always [madvise] never"
  const std::string modes = files.text("/sys/kernel/mm/transparent_hugepage/enabled").value_or("");
  if (const std::size_t start = modes.find('['); start != std::string::npos)
    facts["kernel.huge_pages"] = modes.substr(start + 1, modes.find(']') - start - 1);
  return facts;
}

Facts without_blanks(Facts facts) {
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

}  // namespace

Facts machine_inventory(const Topology& topology, const SystemFiles& files) {
  utsname system{};
  uname(&system);
  Facts facts{{"cpu.model", std::string(trimmed(topology.cpu_model()))},
              {"cpu.architecture", system.machine},
              {"cpu.cores", std::to_string(topology.cores().size())},
              {"cpu.cache_bytes", std::to_string(topology.cache_bytes())},
              {"numa.domains", std::to_string(topology.numa_domains().size())},
              {"kernel", files.text("/proc/sys/kernel/osrelease").value_or(system.release)},
              {"compiler", kCompiler},
              {"mpi", mpi_library()},
              {"limit.locked_bytes", soft_limit(files, "locked memory")},
              {"limit.stack_bytes", soft_limit(files, "stack size")},
              {"limit.open_files", soft_limit(files, "open files")},
              {"limit.processes", soft_limit(files, "processes")}};
  const Machine machine = machine_of(topology);
  facts.merge(processor_facts(machine, files));
  facts.merge(memory_facts(machine, files));
  facts.merge(device_facts(topology, files));
  for (auto& [name, value] : facts) value = printable(value);
  for (const FileFact& fact : kFileFacts) facts[fact.name] = line_after(files.at(fact.file), fact.prefix);
  for (const char* name : kRecordedVariables)
    if (const char* value = std::getenv(name)) facts[fmt::format("env.{}", name)] = printable(value);
  return without_blanks(std::move(facts));
}

Facts node_inventory(const Topology& topology, const std::filesystem::path& root) {
  Facts facts = without_blanks(gpu_inventory(topology));
  facts.merge(machine_inventory(topology, SystemFiles(root)));
  return facts;
}

}  // namespace shakedown
