#include "kernels/cpu/fifth_dimension.hpp"

#include <cmath>

namespace shakedown::qcd {
namespace {

struct Source {
  int place;
  double weight;
};

// source(place) says what each place along the chain of slice lanes takes.
template <class T>
LaneMove<T> move_along(const LaneLayout& layout, bool up, const auto& source) {
  const int sites = layout.site_lanes();
  const auto lane_of = [&](int place) { return sites * (up ? place : layout.used_slice_lanes - 1 - place); };
  LaneMove<T> move;
  for (int place = 0; place < layout.used_slice_lanes; ++place)
    for (int site = 0; site < sites; ++site) {
      const Source from = source(place);
      move.from[lane_of(place) + site] = lane_of(from.place) + site;
      move.weight[lane_of(place) + site] = static_cast<T>(from.weight);
    }
  return move;
}

// A weight this small changes nothing, but would breed denormals, which are slow.
double unless_negligible(double weight) { return std::abs(weight) < 1e-20 ? 0 : weight; }

}  // namespace

template <class T>
SliceChain<T>::SliceChain(const Action& action, const LaneLayout& layout, bool up)
    : first(up ? 0 : layout.vectors - 1), stride(up ? 1 : -1), kappa(static_cast<T>(1 / action.diagonal())) {
  const int lanes = layout.used_slice_lanes;
  wrap = move_along<T>(layout, up,
                       [&](int place) { return place == 0 ? Source{lanes - 1, -action.mass} : Source{place - 1, 1}; });

  const double rho = std::pow(action.diagonal(), -layout.vectors);
  for (int reach = 1; reach < lanes; reach *= 2)
    scan.push_back(move_along<T>(layout, up, [&](int place) {
      return place < reach ? Source{place, 0} : Source{place - reach, unless_negligible(std::pow(rho, reach))};
    }));
  const double round = -action.mass / (1 + action.mass * std::pow(rho, lanes));
  scan.push_back(move_along<T>(
      layout, up, [&](int place) { return Source{lanes - 1, unless_negligible(round * std::pow(rho, place + 1))}; }));
}

template struct SliceChain<float>;
template struct SliceChain<double>;

}  // namespace shakedown::qcd
