#include "harness/agent.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <iostream>

#include "benchmarks/inventory.hpp"
#include "harness/plan.hpp"
#include "harness/segments.hpp"
#include "harness/watchdog.hpp"
#include "platform/clock.hpp"
#include "platform/interrupt.hpp"
#include "reports/text.hpp"

namespace shakedown {

void run_agent(const RunDirectory& directory, const Job& job) {
  catch_interrupts();
  // The plan decides how many threads there are. Some batch systems set this to 1 unasked.
  unsetenv("OMP_NUM_THREADS");
  Topology::here().unpin_this_thread();
  const Plan plan = load_plan(directory.plan());
  SegmentWriter segments(directory, job.number);
  segments.add(Inventory{node_inventory(Topology::here())});

  for (const int number : job.steps) {
    if (interrupted()) break;
    const Step& step = plan.step(number);
    segments.add(StepBegan{number, calendar_time()});
    segments.publish();
    const auto on_measurement = [&](Measurement measurement) {
      measurement.attempt = job.attempt;
      segments.add(measurement);
      // Evidence of a fault must get off a node that may be about to die of it.
      if (measurement.outcome != Outcome::ok) segments.publish();
      write_measurements_text(std::cerr, {&measurement, 1}, step.benchmark->metrics);
    };
    StepEnded ended = watch_step(step, on_measurement, [&] { segments.publish_if_due(); });
    ended.time = calendar_time();
    segments.add(ended);
    fmt::print(stderr, "step {}: {}\n", number, ended.outcome == Outcome::ok ? "finished" : ended.detail);
  }
  segments.publish();
}

}  // namespace shakedown
