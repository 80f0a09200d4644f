#include "kernels/lattice.hpp"

#include <fmt/ranges.h>

#include <charconv>

#include "platform/input_error.hpp"

namespace shakedown::qcd {
namespace {

void check_volume(const Extents& extents, std::string_view what) {
  if (1.0 * extents[0] * extents[1] * extents[2] * extents[3] > kLargestVolume)
    throw InputError("{} {} has over 2^48 sites, and does not fit in any memory", what, format_extents(extents));
}

}  // namespace

Extents parse_extents(std::string_view text, std::string_view what) {
  Extents extents{};
  const char* next = text.data();
  const char* const end = next + text.size();
  bool good = true;
  for (int mu = 0; mu < kDimensions && good; ++mu) {
    // Grid's users write 16.16.16.32.
    if (mu > 0) {
      good = next != end && std::string_view("xX.").find(*next) != std::string_view::npos;
      if (good) ++next;
    }
    next = std::from_chars(next, end, extents[mu]).ptr;
    good = good && extents[mu] >= 1 && extents[mu] <= kLargestExtent;
  }
  if (!good || next != end)
    throw InputError(R"({} "{}" must be four numbers from 1 to {}, for x, y, z and t, joined by "x")", what, text,
                     kLargestExtent);
  check_volume(extents, what);
  return extents;
}

std::string format_extents(const Extents& extents) { return fmt::format("{}", fmt::join(extents, "x")); }

void check_lattice(const Extents& lattice) {
  for (int mu = 0; mu < kDimensions; ++mu) {
    if (lattice[mu] < 1 || lattice[mu] > kLargestExtent)
      throw InputError("lattice {}: the {} extent must be from 2 to {}", format_extents(lattice), "xyzt"[mu],
                       kLargestExtent);
    if (lattice[mu] % 2 != 0)
      throw InputError("lattice {}: the {} extent, {}, is odd; even-odd operators need every extent to be even",
                       format_extents(lattice), "xyzt"[mu], lattice[mu]);
  }
  check_volume(lattice, "lattice");
}

}  // namespace shakedown::qcd
