#include <fmt/format.h>
#include <gmock/gmock.h>

#include "platform/process.hpp"
#include "tests/scratch_folder.hpp"

namespace shakedown {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

Completed launch(const std::string& launcher) {
  return run_process({.arguments = {PROGRAM, "bench", "launch", "--jobs", "2", "--launcher", launcher}},
                     std::chrono::minutes(4));
}

TEST(Launch, TimesAStartAndRunsJobsTogether) {
  const Completed done = launch("mpirun");
  EXPECT_EQ(done.ending.status, 0) << done.error;
  EXPECT_THAT(done.output,
              AllOf(ContainsRegex("launch.start_up +[0-9.]+ m?s"), ContainsRegex("launch.jobs_at_once +2")));
}

TEST(Launch, FindsAnAdapterThatOnlyOneJobCanOpen) {
  const ScratchFolder folder;
  const auto launcher = folder.write(
      "mpirun", fmt::format("#!/bin/sh\nexec 9>'{}/context'\nflock -n 9 || {{ echo 'No free contexts' >&2; exit 1; }}\n"
                            "exec mpirun \"$@\"\n",
                            folder.path().string()));
  std::filesystem::permissions(launcher, std::filesystem::perms::owner_all);
  const Completed done = launch(launcher);
  EXPECT_EQ(done.ending.status, 1) << done.error;
  EXPECT_THAT(done.output, HasSubstr("of 2 at once, job 2 exited with status 1: No free contexts"));
}

TEST(Launch, ALauncherThatDoesNotWorkBlamesNoNode) {
  for (const char* launcher : {"false", "/absent/mpirun"}) EXPECT_EQ(launch(launcher).ending.status, 3);
}

}  // namespace
}  // namespace shakedown
