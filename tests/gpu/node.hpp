#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "platform/process.hpp"
#include "store/measurement.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {

using Words = std::vector<std::string>;

inline const std::string kFirst = "gpu 0000:01:00.0";
inline const std::string kSecond = "gpu 0000:02:00.0";
inline const std::string kFirstUuid = "GPU-00000000-0000-0000-0000-000000000000";

struct BenchResult {
  int status = 0;
  std::string error;
  std::vector<Measurement> measurements;

  // Throws unless there is one.
  const Measurement& at(const std::string& metric, const std::string& part) const;
  // "gpu 0000:01:00.0 ok" for each of that metric.
  Words outcomes(const std::string& metric) const;
};

// Runs the real program on a node of emulated GPUs, with a PCI bus described to hwloc and a stand-in for NVML.
class GpuNode : public testing::Test {
 protected:
  GpuNode() { install(2, 2); }

  // The node has a NUMA domain for each of up to two of our cores, and the first GPU hangs off the last domain.
  void install(int on_bus, int working);
  Completed run(const Words& command);
  // The words of `line` follow "bench", and it samples briefly unless they say otherwise.
  BenchResult bench(const std::string& line, int ranks = 1);
  Completed run_plan(const std::string& plan);

  ScratchFolder folder;
  std::map<std::string, std::string> environment{{"LD_LIBRARY_PATH", STAND_IN_NVML_FOLDER},
                                                 {"OMP_WAIT_POLICY", "passive"},
                                                 {"OMPI_MCA_pml", "ob1"},
                                                 {"OMPI_MCA_btl", "self,vader"},
                                                 {"OMPI_MCA_oob_tcp_if_include", "lo"}};
  int domains = 0;
};

}  // namespace shakedown
