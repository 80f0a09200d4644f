#include "platform/memory.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

class MemoryBudget : public testing::Test {
 protected:
  MemoryBudget() {
    for (const char* name : {"SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU"}) unsetenv(name);
    root.write("proc/meminfo", "MemTotal: 90000 kB\nMemAvailable:   50000 kB\n");
  }
  ScratchFolder root;
};

TEST_F(MemoryBudget, IsFourFifthsOfWhatIsAvailable) { EXPECT_EQ(memory_budget(root.path()), 40000U * 1024); }

TEST_F(MemoryBudget, ObeysTheTightestCgroupAbove) {
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "12000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 2000\nfile 9000\n");
  EXPECT_EQ(memory_budget(root.path()), 8000U);
}

TEST_F(MemoryBudget, ObeysVersionOneCgroups) {
  root.write("proc/self/cgroup", "3:cpu,cpuacct:/\n2:memory:/job\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  EXPECT_EQ(memory_budget(root.path()), 4000U);
}

TEST_F(MemoryBudget, ObeysTheAllocation) {
  setenv("SLURM_MEM_PER_NODE", "5", 1);
  EXPECT_EQ(memory_budget(root.path()), 4U << 20);
}

TEST(Pages, AreZeroedAndAligned) {
  const Pages pages(3 << 20);
  const auto words = pages.as<int>();
  EXPECT_EQ(words.size_bytes(), 3U << 20);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(words.data()) % (2 << 20), 0U);
  EXPECT_TRUE(std::ranges::all_of(words, [](int word) { return word == 0; }));
}

TEST(Code, StillRunsOnceItHasLeftThePageCache) {
  const auto* function = reinterpret_cast<const void*>(&memory_budget);
  settle_code_near(function);
  EXPECT_GT(memory_budget(), 0U);
  std::string found;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);)
    if (std::stoull(line, nullptr, 16) <= reinterpret_cast<std::uintptr_t>(function)) found = line;
  EXPECT_NE(found.find(" r-xp 00000000 00:00 0"), std::string::npos) << found;
}

}  // namespace
}  // namespace shakedown
