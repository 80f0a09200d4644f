#pragma once

#include <cstddef>
#include <cstdint>

#include "platform/gpu/gpu.hpp"

// A kernel is a struct of arguments with the body of one thread, which compiles for the host too:
//
//   struct Registers;                                           what a thread keeps between phases
//   static constexpr int kPhases;
//   bool meets_before(int phase) const;                         whether a block's threads then wait for each other
//   void run<Phase>(const Thread&, Registers&) const;
namespace shakedown::qcd::gpu {

constexpr int kMostThreads = 256;
constexpr std::size_t kMostSharedBytes = 48 << 10;

struct Shape {
  std::uint32_t blocks = 1;
  int width = 1;
  int height = 1;
  std::size_t shared_bytes = 0;
};

struct Thread {
  Shape shape;
  std::uint32_t block;
  int x;
  int y;
  void* shared;

  constexpr int number() const { return y * shape.width + x; }
  constexpr int count() const { return shape.width * shape.height; }
  // Over the whole grid.
  constexpr std::uint32_t row() const { return block * shape.height + y; }
};

// Queues it on the compute stream. There is at least one block.
template <class Kernel>
void launch(Gpu& gpu, const Kernel& kernel, const Shape& shape);

}  // namespace shakedown::qcd::gpu
