#pragma once

#include <cstddef>
#include <span>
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

// The constants of a step, for a back end that has the bare sum over hops:
//   out = scale * (upper or lower, by spin) * [d D^-1] (sum + self * psi - next_slice * T psi) + keep * out
// where psi is the step's `self`, and D = d - T.
struct StepWeights {
  StepWeights(const Step& step, const Action& action) {
    const double sum = step.hop_of ? step.hop_weight * action.hop_factor() : 1;
    upper = step.invert ? sum / action.diagonal() : sum;
    lower = step.gamma5 && !action.staggered() ? -upper : upper;
    self = (step.diagonal ? action.diagonal() : 1) / sum;
    next_slice = 1 / sum;
  }

  double upper;
  double lower;
  double self;
  double next_slice;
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
  // Readies a field for read(), until the next step or fill.
  virtual void fetch(Field /*field*/) {}
  // At a global coordinate that has the field's parity and belongs to this rank. Many threads may read at once.
  virtual Spinor read(Field field, const Coordinate& x, int slice) const = 0;

  // Another on the same lattice. The links that have been made are made again, in place.
  void replace_gauge(GaugeField gauge) {
    problem_.gauge = std::move(gauge);
    remake_links();
  }
  // A field, or the links of the hop to a parity, as stored in the memory of the host or the GPU.
  virtual std::span<const std::byte> stored(Field field) = 0;
  virtual std::span<const std::byte> stored_links(Parity parity) = 0;

  // Collective.
  virtual void run(const Step& step) = 0;
  // As the steps so far leave them. Steps may only be queued, and then this waits for them.
  virtual Scalars scalars() const = 0;
  // The hops or iterations to run between such waits, so that they cost next to nothing.
  virtual int queue_depth() const { return 1; }

  virtual Method method() const = 0;
  virtual Waits waits() const = 0;

 private:
  virtual void remake_links() = 0;

  Problem problem_;
};

}  // namespace shakedown::qcd
