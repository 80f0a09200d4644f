#pragma once

#include <string>
#include <string_view>
#include <vector>

// Which SIMD instructions the loops that are compiled several times over will use. By default, the best.
namespace shakedown {

// Those that this build has and this CPU can run, best first: of "avx512", "avx2", "ssse3", "neon" and "portable".
std::vector<std::string> instruction_sets();

// Throws InputError if it is not one of instruction_sets().
void check_instruction_set(std::string_view name);
// For the whole process, from now on.
void use_instruction_set(std::string_view name);

std::string instruction_set();
// For reals of 4 or 8 bytes.
int vector_lanes(std::size_t real_bytes);

}  // namespace shakedown
