#pragma once

#include <span>
#include <string>
#include <vector>

#include "benchmarks/burnin/exercise.hpp"
#include "kernels/word_sweeper.hpp"

namespace shakedown::burnin {

// An exercise whose every step must give the same bits, from inputs that must not change.
class Repeated : public Exercise {
 public:
  void load(std::uint64_t seed) final;
  void step(Meter& meter) final;
  void audit() final;
  std::optional<Digest> answer() const final { return first_; }

 protected:
  struct Region {
    std::string name;  // "the links"
    std::span<const std::byte> bytes;
  };

  // `name` goes into sentences: "the hop".
  Repeated(Gpu* gpu, std::string name) : sweeper_(gpu), name_(std::move(name)) {}

  void seal(const Region& input) { inputs_.push_back({input, sweeper_.digest(input.bytes)}); }
  // As is done after every step.
  void check_results();
  // For an exercise to report what it finds by itself.
  [[noreturn]] void fail(const std::string& what, std::uint64_t bits = 0) const;

 private:
  struct Seal {
    Region region;
    Digest digest;
  };

  // Calls seal() for each as soon as it is made.
  virtual void make_inputs(std::uint64_t seed) = 0;
  // Checks a result by a method that shares no code with the work. If it leaves the results that every step must give,
  // it returns true; otherwise the first step's set the standard.
  virtual bool start() = 0;
  virtual void work(Meter& meter) = 0;
  // They depend on all that a step computed.
  virtual std::vector<Region> results() = 0;

  void check(const std::vector<Seal>& seals) const;

  WordSweeper sweeper_;
  std::string name_;
  std::uint64_t seed_ = 0;
  std::vector<Seal> inputs_;
  std::vector<Seal> results_;  // of the last step, if it was right
  std::optional<Digest> first_;
};

}  // namespace shakedown::burnin
