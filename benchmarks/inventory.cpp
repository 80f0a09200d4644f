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

}  // namespace

Facts node_inventory(const Topology& topology, const std::filesystem::path& root) {
  utsname system{};
  uname(&system);
  Facts facts{{"cpu.model", std::string(trimmed(topology.cpu_model()))},
              {"cpu.architecture", system.machine},
              {"cpu.cores", std::to_string(topology.cores().size())},
              {"cpu.cache_bytes", std::to_string(topology.cache_bytes())},
              {"numa.domains", std::to_string(topology.numa_domains().size())},
              {"kernel", system.release},
              {"compiler", kCompiler},
              {"mpi", mpi_library()}};
  for (const NumaDomain& domain : topology.numa_domains())
    facts[fmt::format("memory.{}.bytes", domain.name())] = std::to_string(domain.memory_bytes);
  if (const std::uint64_t kibibytes =
          std::strtoull(line_after(root / "proc/meminfo", "MemTotal:").c_str(), nullptr, 10);
      kibibytes > 0)
    facts["memory.bytes"] = std::to_string(kibibytes << 10);
  for (const FileFact& fact : kFileFacts) facts[fact.name] = line_after(root / fact.file, fact.prefix);
  for (const char* name : kRecordedVariables)
    if (const char* value = std::getenv(name)) facts[fmt::format("env.{}", name)] = printable(value);
  facts.merge(gpu_inventory(topology));
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

}  // namespace shakedown
