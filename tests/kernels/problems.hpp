#pragma once

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "kernels/correlator.hpp"
#include "kernels/gauge/file.hpp"
#include "kernels/seeded.hpp"
#include "kernels/verification.hpp"
#include "tests/reference_data.hpp"

namespace shakedown::qcd {

inline constexpr std::array kOperators{Operator::wilson, Operator::dwf, Operator::asqtad};

// Each test program runs the same cases on devices of its own: cpu_devices.cpp or gpu_devices.cpp.
std::vector<std::string> devices();
// From now on. False if there is no such thing here.
bool use_device(const std::string& name);
std::unique_ptr<Backend> backend_on_device(Problem problem);

inline std::unique_ptr<Backend> backend_for(const Action& action, const GaugeField& gauge,
                                            Precision precision = Precision::double_,
                                            const Extents& grid = {1, 1, 1, 1}, const Communicator& ranks = {}) {
  return backend_on_device({action, precision, gauge, Decomposition(gauge.lattice, grid, ranks.rank()), ranks});
}

// "" if H in both directions, D and its inverse agree with the reference at that many sites.
inline std::string fault_in(Backend& backend, std::int64_t sites) {
  const SpinorField source = seeded_spinor_field(backend.problem().action, backend.problem().gauge.lattice, 7);
  backend.fill(Field::source, source);
  backend.run(bare_hop(backend.problem().action));
  const std::string hop = find_wrong_hop(backend, source, sites).value_or("");
  return hop + find_wrong_operator(backend, source, sites).value_or("");
}

// Every row of correlators.txt for a lattice, "l4444" or "l4448", and an operator.
inline void expect_published_correlator(const std::string& lattice, Operator op, const Extents& grid = {1, 1, 1, 1},
                                        const Communicator& ranks = {}) {
  const GaugeField gauge = open_gauge_file(reference_data() / ("lat.sample." + lattice));
  const PionCorrelator pion =
      pion_correlator(*backend_for({.op = op, .ls = 8}, gauge, Precision::double_, grid, ranks), 5000);
  EXPECT_LT(pion.residual, 1e-12);

  std::size_t rows = 0;
  std::ifstream table(reference_data() / "correlators.txt");
  for (std::string line; std::getline(table, line);) {
    std::string row_lattice;
    std::string row_operator;
    std::size_t t = 0;
    double value = 0;
    std::istringstream(line) >> row_lattice >> row_operator >> t >> value;
    if (row_lattice != lattice || row_operator != name_of(op)) continue;
    EXPECT_NEAR(pion.values.at(t) / value, 1, 1e-9) << line << " on grid " << format_extents(grid);
    ++rows;
  }
  EXPECT_EQ(rows, pion.values.size());
}

}  // namespace shakedown::qcd

#define USE_DEVICE_OR_SKIP(name) \
  if (!shakedown::qcd::use_device(name)) GTEST_SKIP() << "there is no GPU"
