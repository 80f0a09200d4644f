#include "tests/gpu/node.hpp"

#include <fmt/format.h>

#include <sstream>

#include "platform/topology.hpp"
#include "store/measurement_json.hpp"

namespace shakedown {
namespace {

// In hwloc's notation: words of 32 bits, the highest first.
std::string mask(const std::vector<int>& bits) {
  std::vector<unsigned> words(std::ranges::max(bits) / 32 + 1);
  for (const int bit : bits) words[bit / 32] |= 1U << (bit % 32);
  std::string text;
  for (const unsigned word : words) text = fmt::format("0x{:08x}{}{}", word, text.empty() ? "" : ",", text);
  return text;
}

std::string sets(const std::vector<int>& cpus, const std::vector<int>& domains) {
  return fmt::format(R"(cpuset="{0}" complete_cpuset="{0}" nodeset="{1}" complete_nodeset="{1}")", mask(cpus),
                     mask(domains));
}

std::string pci_device(int bus, std::string_view type) {
  return fmt::format(R"(<object type="PCIDev" pci_busid="0000:{:02x}:00.0" pci_type="{} [0000:0000] a1"/>)", bus, type);
}

}  // namespace

const Measurement& BenchResult::at(const std::string& metric, const std::string& part) const {
  for (const Measurement& measurement : measurements)
    if (measurement.metric == metric && measurement.part == part) return measurement;
  throw std::runtime_error(fmt::format("no {} of \"{}\"; {}", metric, part, error));
}

Words BenchResult::outcomes(const std::string& metric) const {
  Words seen;
  for (const Measurement& measurement : measurements)
    if (measurement.metric == metric)
      seen.push_back((measurement.part.empty() ? "node" : measurement.part) + " " +
                     std::string(to_string(measurement.outcome)));
  return seen;
}

void GpuNode::install(int on_bus, int working) {
  const std::vector<Core>& cores = Topology::here().cores();
  domains = std::min(2, static_cast<int>(cores.size()));
  std::vector<int> cpus;
  std::vector<int> indices;
  std::string packages;
  for (int domain = 0; domain < domains; ++domain) {
    cpus.push_back(cores[domain].cpu);
    indices.push_back(domain);
    // Neither NVIDIA's audio function nor another maker's display is a GPU.
    std::string devices = pci_device(0x40 + domain, domain == 0 ? "0403 [10de:10f0]" : "0300 [1a03:2000]");
    for (int gpu = domains - 1 - domain; gpu < on_bus; gpu += domains)
      devices += pci_device(gpu + 1, "0302 [10de:2330]");
    packages += fmt::format(
        R"(<object type="Package" os_index="{0}" {1}><object type="NUMANode" os_index="{0}" {1} local_memory="1000000000"/>)"
        R"(<object type="Core" os_index="{0}" {1}><object type="PU" os_index="{2}" {1}/></object>{3}</object>)",
        domain, sets({cpus.back()}, {domain}), cpus.back(), devices);
  }
  environment["HWLOC_XMLFILE"] = folder.write(
      "node.xml",
      fmt::format("<topology version=\"2.0\">\n<object type=\"Machine\" os_index=\"0\" {}>{}</object></topology>\n",
                  sets(cpus, indices), packages));
  environment["EMULATED_GPUS"] = std::to_string(working);
}

Completed GpuNode::run(const Words& command) {
  Words words{"/usr/bin/env", "-C", folder.path()};
  if (!environment.contains("CUDA_VISIBLE_DEVICES")) words.emplace_back("--unset=CUDA_VISIBLE_DEVICES");
  words.insert(words.end(), command.begin(), command.end());
  return run_process({words, environment}, std::chrono::seconds(200));
}

BenchResult GpuNode::bench(const std::string& line, int ranks) {
  Words words;
  if (ranks > 1)
    words = {"mpirun", "-n", std::to_string(ranks), "--bind-to", "none", "--oversubscribe", "--allow-run-as-root"};
  words.insert(words.end(), {EMULATED_PROGRAM, "bench"});
  std::istringstream typed(line);
  for (std::string word; typed >> word;) words.push_back(word);
  words.emplace_back("--json");
  if (!line.starts_with("physics") && line.find("--seconds") == std::string::npos) words.emplace_back("--seconds=0.01");

  const Completed completed = run(words);
  BenchResult result{completed.ending.signal == 0 ? completed.ending.status : -1, completed.error};
  std::istringstream lines(completed.output);
  for (std::string text; std::getline(lines, text);)
    if (text.find("\"metric\"") != std::string::npos)
      result.measurements.push_back(measurement_from_json(text.substr(0, text.rfind('}') + 1)));
  return result;
}

Completed GpuNode::run_plan(const std::string& plan) {
  std::filesystem::remove_all(folder.path() / "out");
  return run({EMULATED_PROGRAM, "run", folder.write("plan.toml", plan), "--out", "out", "--scheduler", "local"});
}

}  // namespace shakedown
