// What a large plan costs the controller, against a simulated batch system.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/schedulers/dialogue.hpp"
#include "tests/harness/program.hpp"
#include "tests/harness/simulator.hpp"

namespace shakedown {
namespace {

struct Cost {
  double jobs = 0;
  double seconds = 0;
  double cpu_seconds = 0;  // its own, without the scheduler's commands
  double megabytes = 0;
};

class Scale : public Program {
 protected:
  Cost run_on(int nodes) {
    const std::string name = std::to_string(nodes);
    const Simulator simulator(folder / ("batch" + name));
    write("plan.toml", simulator.table("0.1s", "1m") + kMemory + kFilesystem + kNetwork +
                           "[[benchmark]]\nname = 'rating'\n[[criterion]]\nmetric = 'memory.triad'\nmin = '1 B/s'\n");
    const auto began = std::chrono::steady_clock::now();
    start({"run", "plan.toml", "--nodes", "n[1-" + name + "]", "--out", name});
    // Until it is reaped, the kernel keeps its own times apart from its children's.
    siginfo_t ending{};
    waitid(P_PID, controller(), &ending, WEXITED | WNOWAIT);
    const Words status = words_of(read_file(fmt::format("/proc/{}/stat", controller())));
    const Completed done = finish();
    EXPECT_THAT(done.output, testing::HasSubstr(name + " of " + name + " nodes passed")) << done.error;
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    const Cost cost{static_cast<double>(simulator.submitted().size()),
                    Seconds(std::chrono::steady_clock::now() - began).count(),
                    (std::stod(status.at(13)) + std::stod(status.at(14))) / static_cast<double>(sysconf(_SC_CLK_TCK)),
                    static_cast<double>(usage.ru_maxrss) * 1024 / 1e6};
    fmt::print("{} nodes: {} jobs in {:.1f} s, {:.2f} ms of CPU a job, {:.0f} MB\n", nodes, cost.jobs, cost.seconds,
               1e3 * cost.cpu_seconds / cost.jobs, cost.megabytes);
    return cost;
  }
};

TEST_F(Scale, TenThousandNodesCostTenTimesAThousand) {
  const Cost small = run_on(1000);
  const Cost large = run_on(10'000);
  EXPECT_EQ(large.jobs, 15'001);
  EXPECT_LT(large.megabytes, 200);
  EXPECT_LT(large.cpu_seconds / large.jobs, 3e-3);
  EXPECT_LT(large.cpu_seconds, 20 * small.cpu_seconds);
}

}  // namespace
}  // namespace shakedown
