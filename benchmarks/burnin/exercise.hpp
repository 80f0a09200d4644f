#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "benchmarks/parameter.hpp"
#include "kernels/lattice.hpp"
#include "kernels/words.hpp"
#include "platform/gpu/gpu.hpp"

// The kinds of checked work that one core or one GPU does by itself.
namespace shakedown::burnin {

// A result, or data at rest, is not what it must be.
struct Mismatch : std::runtime_error {
  Mismatch(const std::string& what, std::uint64_t of_seed, std::uint64_t wrong_bits, const void* stored_at = nullptr)
      : std::runtime_error(what), seed(of_seed), bits(wrong_bits), address(stored_at) {}

  std::uint64_t seed;
  std::uint64_t bits;   // none if they are not known
  const void* address;  // of data that changed while it was stored
};

// Adds up work, in flops or bytes, and the time that it took, without the checks.
struct Meter {
  double amount = 0;
  Seconds wall{};
  Seconds on_core{};  // less the time for which the thread had to give up its core

  // `work` returns its amount.
  void time(const std::function<double()>& work);
  void add(const Meter& other);
};

// All but answer() throw Mismatch. After one, the next call is audit() or load().
class Exercise {
 public:
  Exercise() = default;
  virtual ~Exercise() = default;
  Exercise(const Exercise&) = delete;
  Exercise& operator=(const Exercise&) = delete;

  // Replaces the data.
  virtual void load(std::uint64_t seed) = 0;
  // A short piece of work, and its check.
  virtual void step(Meter& meter) = 0;
  // That whatever load() would overwrite is as it was left.
  virtual void audit() {}
  // The same, for all that it holds.
  virtual void last_audit() { audit(); }
  // After a step: what every like part must give for this seed. Absent where each result is known beforehand.
  virtual std::optional<Digest> answer() const { return std::nullopt; }
};

// A null `gpu` means the calling thread's core.

// Domain-wall hops in single precision.
std::unique_ptr<Exercise> make_hops(Gpu* gpu, const qcd::Extents& lattice);
// Wilson solves in double precision.
std::unique_ptr<Exercise> make_solves(Gpu* gpu, const qcd::Extents& lattice);
// What those two need of the host's memory.
double lattice_bytes(bool on_gpu, const qcd::Extents& hops, const qcd::Extents& solves);

// Products of matrices with `side` columns, twice as deep, on the tensor cores. Throws as Cublas does.
std::unique_ptr<Exercise> make_products(Gpu& gpu, int side);
double product_bytes(int side);

// Fills the memory at once. `alive` is called often whenever it goes through all of it.
std::unique_ptr<Exercise> make_memory_test(Gpu* gpu, std::uint64_t bytes, std::function<void()> alive);

}  // namespace shakedown::burnin
