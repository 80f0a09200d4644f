// What only the emulator can see of the GPU back end.
#include "kernels/gpu/backend.hpp"
#include "kernels/solver.hpp"
#include "tests/emulated_gpu/runtime.hpp"
#include "tests/kernels/problems.hpp"

namespace shakedown::qcd {
namespace {

TEST(GpuSolves, WaitForTheGpuOnlyToCheckConvergence) {
  const Action action{.op = Operator::asqtad};
  const auto backend = backend_for(action, seeded_gauge_field({4, 4, 4, 4}, 1));
  backend->fill(Field::source, seeded_spinor_field(action, {4, 4, 4, 4}, 1));
  Solver solver(*backend);
  solver.iterate(0, 1);
  const int before = emulated_waits();
  EXPECT_EQ(solver.iterate(0, 31).iterations, 31);
  EXPECT_EQ(emulated_waits() - before, 3);
}

TEST(GpuSolves, TakeTheMostSlicesThatABlockHolds) {
  for (const Precision precision : {Precision::single, Precision::double_})
    EXPECT_EQ(fault_in(*backend_for({.op = Operator::dwf, .ls = kMostGpuSlices}, seeded_gauge_field({2, 2, 2, 4}, 1),
                                    precision),
                       4),
              "");
}

}  // namespace
}  // namespace shakedown::qcd
