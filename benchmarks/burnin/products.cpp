// Matrices of small whole numbers, whose product is exact in single precision in whatever order it is added up. So the
// host can check every bit of it in integers, and at little cost: C v = A^T (B v) for a random v (Freivalds).
#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "benchmarks/burnin/repeated.hpp"
#include "platform/gpu/cublas.hpp"

namespace shakedown::burnin {
namespace {

// A step adds up this many products, so that an error in any of them stays in the sum.
constexpr int kProducts = 32;
// An entry is an odd number from -31 to 31. At a depth of 8192, 2^24 is 17 standard deviations of an entry of that sum.
constexpr int kCodes = 32;
constexpr int value_of(int code) { return 2 * code - (kCodes - 1); }

constexpr std::array<std::uint16_t, kCodes> kHalves = [] {
  std::array<std::uint16_t, kCodes> halves{};
  for (int code = 0; code < kCodes; ++code) {
    const auto single = std::bit_cast<std::uint32_t>(static_cast<float>(value_of(code)));
    halves[code] = (single >> 16 & 0x8000) | (((single & 0x7fffffff) >> 13) - ((127 - 15) << 10));
  }
  return halves;
}();

std::uint64_t random_word(std::uint64_t stream, std::uint64_t index) {
  return stirred(stirred(stirred(place_key(stream)) + place_key(index)));
}

class Products final : public Repeated {
 public:
  Products(Gpu& gpu, int side) : Repeated(&gpu, "the matrix product"), gpu_(gpu), side_(side) {}

 private:
  // Column by column. Calls visit(column, row, value) for each entry.
  void make_matrix(const GpuMemory& matrix, std::uint64_t stream, const auto& visit) {
    auto* halves = static_cast<std::uint16_t*>(staging_.get());
    for (std::size_t column = 0; column < side_; ++column)
      for (std::size_t first = 0; first < depth_; first += 8) {
        std::uint64_t codes = random_word(stream, column * depth_ + first);
        for (std::size_t row = first; row < first + 8; ++row, codes <<= 5) {
          *halves++ = kHalves[codes >> 59];
          visit(column, row, value_of(static_cast<int>(codes >> 59)));
        }
      }
    gpu_.copy(matrix.get(), staging_.get(), bytes_);
    gpu_.wait();
  }

  // Integers wrap round at 2^64, where an odd weight still shows any one wrong entry.
  void make_inputs(std::uint64_t seed) override {
    for (std::size_t column = 0; column < side_; ++column) weights_[column] = random_word(3 * seed, column) | 1;
    std::vector<std::uint64_t> mixed(depth_);
    make_matrix(b_, 3 * seed + 1, [&](auto column, auto row, int value) { mixed[row] += value * weights_[column]; });
    seal(region("the second factor", b_));
    expected_.assign(side_, 0);
    make_matrix(a_, 3 * seed + 2, [&](auto column, auto row, int value) { expected_[column] += value * mixed[row]; });
    seal(region("the first factor", a_));
  }

  bool start() override {
    multiply();
    gpu_.copy(staging_.get(), c_.get(), bytes_);
    gpu_.wait();
    const auto* entry = static_cast<const float*>(staging_.get());
    std::vector<std::uint64_t> found(side_);
    for (std::size_t column = 0; column < side_; ++column)
      for (std::size_t row = 0; row < side_; ++row, ++entry) {
        if (!(std::abs(*entry) <= 0x1p24F) || *entry != static_cast<float>(static_cast<int>(*entry)))
          fail(fmt::format("entry ({}, {}) of a product of whole numbers is {}", row, column, *entry));
        found[row] += static_cast<int>(*entry) * weights_[column];
      }
    for (std::size_t row = 0; row < side_; ++row)
      if (found[row] != kProducts * expected_[row])
        fail(fmt::format("row {} of the matrix product differs from the host's", row));
    return true;
  }

  void work(Meter& meter) override {
    meter.time([&] {
      multiply();
      return 2.0 * kProducts * static_cast<double>(side_ * side_ * depth_);
    });
  }

  std::vector<Region> results() override { return {region("the result", c_)}; }

  void multiply() {
    for (int product = 0; product < kProducts; ++product)
      cublas_.multiply(static_cast<std::uint16_t*>(a_.get()), static_cast<std::uint16_t*>(b_.get()),
                       static_cast<float*>(c_.get()), static_cast<int>(side_), static_cast<int>(depth_),
                       product == 0 ? 0 : 1);
    gpu_.wait();
  }
  Region region(const char* name, const GpuMemory& matrix) const {
    return {name, {static_cast<const std::byte*>(matrix.get()), bytes_}};
  }

  Gpu& gpu_;
  Cublas cublas_{gpu_};
  std::size_t side_;
  std::size_t depth_ = 2 * side_;
  std::size_t bytes_ = side_ * side_ * sizeof(float);  // of each of the three matrices
  GpuMemory a_ = gpu_.allocate(bytes_);
  GpuMemory b_ = gpu_.allocate(bytes_);
  GpuMemory c_ = gpu_.allocate(bytes_);
  GpuMemory staging_ = gpu_.allocate_pinned(bytes_);
  std::vector<std::uint64_t> weights_ = std::vector<std::uint64_t>(side_);
  std::vector<std::uint64_t> expected_;
};

}  // namespace

std::unique_ptr<Exercise> make_products(Gpu& gpu, int side) { return std::make_unique<Products>(gpu, side); }

double product_bytes(int side) { return 4.0 * side * side; }

}  // namespace shakedown::burnin
