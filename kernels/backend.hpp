#pragma once

#include <string>

#include "kernels/action.hpp"
#include "kernels/decomposition.hpp"
#include "kernels/gauge/field.hpp"
#include "kernels/halo.hpp"
#include "kernels/step.hpp"
#include "platform/communicator.hpp"

namespace shakedown::qcd {

// Raised by any change that moves the speed of the kernels, so that it is never taken for a change of hardware.
constexpr int kKernelRevision = 1;

// An operator on a gauge field, shared out between ranks.
struct Problem {
  Action action;
  Precision precision = Precision::single;
  GaugeField gauge;
  Decomposition decomposition;
  Communicator ranks;
};

// How a back end does its work, for the record.
struct Method {
  std::string instruction_set;
  std::string links;   // the reals that are stored of each
  int link_reals = 0;  // of all the hops of a site
  std::string lanes;
};

// What holds the fields of a problem and runs steps on them. With the same build, ranks and threads, the same steps
// give the same bits.
class Backend {
 public:
  explicit Backend(Problem problem) : problem_(std::move(problem)) {}
  virtual ~Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  const Problem& problem() const { return problem_; }

  // From the sites of the field's parity.
  virtual void fill(Field field, const SpinorField& values) = 0;
  // At a global coordinate that has the field's parity and belongs to this rank. Many threads may read at once.
  virtual Spinor read(Field field, const Coordinate& x, int slice) const = 0;

  // Collective.
  virtual void run(const Step& step) = 0;
  // As the steps so far have left them.
  virtual Scalars scalars() const = 0;

  virtual Method method() const = 0;
  virtual Waits waits() const = 0;

 private:
  Problem problem_;
};

}  // namespace shakedown::qcd
