#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/site/inline.hpp"

// Checksums and the memory test, a word at a time: the same on a core and on a GPU.
namespace shakedown {

// One to one, and every bit of `word` reaches the upper half.
SHAKEDOWN_INLINE std::uint64_t stirred(std::uint64_t word) { return (word ^ (word >> 32)) * 0xd6e8feb86659fd93; }
SHAKEDOWN_INLINE std::uint64_t place_key(std::uint64_t index) { return index * 0x9e3779b97f4a7c15; }

// Of words and their places, whatever the order in which they are added. A change to any one word changes both members.
struct Digest {
  std::uint64_t sum = 0;
  std::uint64_t parity = 0;

  SHAKEDOWN_INLINE void add(std::uint64_t word, std::uint64_t index) {
    sum += stirred(word + place_key(index));
    parity ^= word;
  }
  constexpr void merge(const Digest& other) {
    sum += other.sum;
    parity ^= other.parity;
  }
  // Where one word differs, these are the bits in which it does.
  constexpr std::uint64_t bits_unlike(const Digest& other) const { return parity ^ other.parity; }
  bool operator==(const Digest&) const = default;
};

// Stored in one piece, so that any thread of a GPU may write it.
struct alignas(16) WrongWord {
  std::uint64_t index = 0;
  std::uint64_t bits = 0;  // none if no word was wrong
};

// A pass of the memory test over some words. Each holds a scramble of its place, exclusive-or the key of the last pass.
struct Rewrite {
  std::uint64_t* words = nullptr;
  std::size_t count = 0;
  std::uint64_t first = 0;  // the place of words[0] in the whole test
  bool verify = true;       // false for fresh memory
  std::uint64_t old_key = 0;
  std::uint64_t new_key = 0;

  SHAKEDOWN_INLINE void apply(std::size_t index, WrongWord* wrong) const {
    const std::uint64_t pattern = stirred(place_key(first + index));
    if (verify)
      if (const std::uint64_t bits = words[index] ^ pattern ^ old_key; bits != 0) [[unlikely]]
        *wrong = {index, bits};
    words[index] = pattern ^ new_key;
  }
};

}  // namespace shakedown
