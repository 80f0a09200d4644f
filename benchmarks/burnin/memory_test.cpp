// Each pass reads every word, compares it with what its place and the last pass's key give, and only then writes the
// next. Keys come in pairs, one random and then its complement, so that every bit is seen to hold both values.
#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/burnin/exercise.hpp"
#include "kernels/word_sweeper.hpp"
#include "platform/memory.hpp"

namespace shakedown::burnin {
namespace {

class MemoryTest final : public Exercise {
 public:
  MemoryTest(Gpu* gpu, std::uint64_t bytes, std::function<void()> alive)
      : sweeper_(gpu),
        alive_(std::move(alive)),
        on_host_(gpu ? Pages() : Pages(bytes)),
        on_gpu_(gpu ? gpu->allocate(bytes) : nullptr),
        words_(gpu ? static_cast<std::uint64_t*>(on_gpu_.get()) : on_host_.as<std::uint64_t>().data(), bytes / 8),
        step_words_(gpu ? 1 << 29 : 1 << 20) {
    for (; !filled_; alive_()) advance();
  }

  void load(std::uint64_t seed) override { next_seed_ = seed; }
  void step(Meter& meter) override {
    meter.time([&] { return 2.0 * sizeof(std::uint64_t) * static_cast<double>(advance()); });
  }
  void last_audit() override {
    // However short the run was, each bit must have held both values.
    for (const std::size_t enough = std::max(verified_, words_.size()) + words_.size(); verified_ < enough; alive_())
      advance();
  }

 private:
  struct Pass {
    std::uint64_t seed = 0;
    std::uint64_t key = 0;
    bool complement = true;
  };

  // Returns the number of words that it went through.
  std::size_t advance() {
    const Rewrite rewrite{.words = &words_[next_],
                          .count = std::min(step_words_, words_.size() - next_),
                          .first = next_,
                          .verify = filled_,
                          .old_key = old_.key,
                          .new_key = new_.key};
    const std::uint64_t seed = old_.seed;
    const WrongWord wrong = sweeper_.rewrite(rewrite);
    if (filled_) verified_ += rewrite.count;
    next_ = (next_ + rewrite.count) % words_.size();
    if (next_ == 0) {
      filled_ = true;
      old_ = new_;
      new_ = old_.complement ? Pass{next_seed_, stirred(place_key(next_seed_)), false} : Pass{old_.seed, ~old_.key};
    }
    if (wrong.bits != 0) {
      const void* address = rewrite.words + wrong.index;
      throw Mismatch(fmt::format("the memory-test word at {} changed", address), seed, wrong.bits, address);
    }
    return rewrite.count;
  }

  WordSweeper sweeper_;
  std::function<void()> alive_;
  Pages on_host_;
  GpuMemory on_gpu_;
  std::span<std::uint64_t> words_;
  std::size_t step_words_;
  std::size_t next_ = 0;      // the words before it have the new key, and the rest the old
  std::size_t verified_ = 0;  // words, over all passes
  bool filled_ = false;
  Pass old_;
  Pass new_{.complement = false};
  std::uint64_t next_seed_ = 0;
};

}  // namespace

std::unique_ptr<Exercise> make_memory_test(Gpu* gpu, std::uint64_t bytes, std::function<void()> alive) {
  return std::make_unique<MemoryTest>(gpu, bytes, std::move(alive));
}

}  // namespace shakedown::burnin
