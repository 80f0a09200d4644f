#include "platform/topology.hpp"

#include <gtest/gtest.h>
#include <omp.h>
#include <sched.h>

#include "platform/threads.hpp"

namespace shakedown {
namespace {

TEST(Topology, CountsCoresNotHardwareThreads) {
  const Topology machine = Topology::synthetic("numa:2 l3:2(size=1048576) core:3 pu:2");
  EXPECT_EQ(machine.cores().size(), 12U);
  ASSERT_EQ(machine.numa_domains().size(), 2U);
  EXPECT_EQ(machine.numa_domains()[1].name(), "numa1");
  EXPECT_EQ(machine.numa_domains()[1].cores.front(), (Core{12, 1}));
  EXPECT_EQ(machine.cache_bytes(), 4U << 20);
  EXPECT_EQ(machine.cache_per_core(), (1U << 20) / 3);
}

TEST(Threads, ARankPerDomainGetsThatDomain) {
  const Topology machine = Topology::synthetic("numa:4 core:3 pu:2");
  for (int rank = 0; rank < 4; ++rank)
    EXPECT_EQ(share_of_cores(machine.cores(), rank, 4), machine.numa_domains()[rank].cores);
}

TEST(Threads, SurplusRanksShareCoresEvenly) {
  const Topology machine = Topology::synthetic("core:2 pu:1");
  for (int rank = 0; rank < 8; ++rank)
    EXPECT_EQ(share_of_cores(machine.cores(), rank, 8), std::vector{machine.cores()[rank / 4]});
}

TEST(Threads, EachMayRunOnItsOwnCoreOnly) {
  const auto& cores = Topology::here().cores();
  pin_threads(Topology::here(), cores);
  std::vector<cpu_set_t> masks(cores.size());
#pragma omp parallel
  sched_getaffinity(0, sizeof(cpu_set_t), &masks[omp_get_thread_num()]);
  for (std::size_t thread = 0; thread < cores.size(); ++thread) {
    EXPECT_EQ(CPU_COUNT(&masks[thread]), 1);
    EXPECT_TRUE(CPU_ISSET(cores[thread].cpu, &masks[thread]));
  }
}

}  // namespace
}  // namespace shakedown
