#include "platform/process.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "tests/eventually.hpp"

namespace shakedown {
namespace {

using namespace std::chrono_literals;

TEST(Process, ArgumentsAndEnvironmentStayText) {
  const std::string word = "a b; $(c) 'd\"";
  const Completed done = run_process(
      {{"sh", "-c", R"(printf %s "$1"; printf %s "$HOME" >&2; exit 7)", "sh", word}, {{"HOME", word}}}, 60s);
  EXPECT_EQ(done.output, word);
  EXPECT_EQ(done.error, word);
  EXPECT_EQ(done.ending.describe(), "exited with status 7");
}

TEST(Process, PassesOnMoreThanAPipeHolds) {
  const Completed done = run_process({{"head", "-c", "1000000", "/dev/zero"}}, 60s);
  EXPECT_TRUE(done.ending.succeeded());
  EXPECT_EQ(done.output.size(), 1000000);
}

TEST(Process, AMissingProgramIsNamed) {
  EXPECT_FALSE(find_program("no-such-program"));
  EXPECT_TRUE(find_program("sh"));
  EXPECT_THAT([] { run_process({{"no-such-program"}}, 60s); },
              testing::ThrowsMessage<std::system_error>(testing::HasSubstr("cannot start no-such-program: ")));
}

TEST(Process, ATimeOutStopsIt) {
  const Ending ending = run_process({{"sleep", "600"}}, 20ms).ending;
  EXPECT_TRUE(ending.stopped);
  EXPECT_EQ(ending.signal, SIGTERM);
}

TEST(Process, StoppingEndsTheWholeGroupEvenIfItResists) {
  std::string output;
  Process process({.arguments = {"sh", "-c", "trap '' TERM; sleep 600 & echo $!; wait"},
                   .on_output = [&](std::string_view text) { output += text; }});
  ASSERT_TRUE(eventually([&] { return !process.wait_for(0s) && output.ends_with('\n'); }));
  EXPECT_EQ(process.stop(20ms).signal, SIGKILL);
  EXPECT_TRUE(eventually([&] { return process_is_gone(std::stoi(output)); }));
}

TEST(Process, WhatAChildLeavesRunningIsEnded) {
  const Completed done = run_process({{"sh", "-c", "sleep 600 & echo $!"}}, 60s);
  EXPECT_TRUE(done.ending.succeeded());
  EXPECT_TRUE(eventually([&] { return process_is_gone(std::stoi(done.output)); }));
}

TEST(Process, AChildDoesNotOutliveAKilledParent) {
  const Pipe pipe;
  const pid_t parent = fork();
  if (parent == 0) {
    const Process child({{"sleep", "600"}});
    pipe.writer.write_all(std::to_string(child.id()));
    raise(SIGKILL);
  }
  waitpid(parent, nullptr, 0);
  const pid_t child = std::stoi(pipe.reader.read_all());
  EXPECT_TRUE(eventually([&] { return process_is_gone(child); }));
}

}  // namespace
}  // namespace shakedown
