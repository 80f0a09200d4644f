#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "acceptance/docket.hpp"

namespace shakedown {

// What a figure is held against by the fleet or the baseline.
struct Yardstick {
  double usual = 0;
  double least_gap = 0;
  double gap = 0;  // the share of it by which a figure must be worse to be slow
  std::string cause;
  std::string whom;             // "its 499 peers"
  std::string change_of_build;  // since `usual` was measured

  // A rate cannot fall by more than all of itself, so however wide the gap, a tenfold loss is slow. Only a least gap
  // that is wider still says otherwise.
  double limit(Better better) const;
};

// Finds who is to blame for the figures that are slow by a yardstick.
class SlowFigures {
 public:
  explicit SlowFigures(Docket& docket) : docket_(docket) {}

  // Returns whether it is slow.
  bool hold(std::size_t figure, const Yardstick& yardstick);

  // Charges the slow figures of jobs of several nodes, once it is known which nodes are slow by themselves.
  void charge_jobs();

 private:
  struct Slow {
    std::size_t figure = 0;
    Yardstick yardstick;
  };
  // How the nodes have fared, alone and in the jobs of each group of like figures.
  struct Record {
    std::set<std::size_t> slow_alone;
    std::set<std::pair<std::uint32_t, std::size_t>> slow_in;  // group and node
    std::set<std::pair<std::uint32_t, std::size_t>> sound_in;
  };

  void charge_member(const Slow& slow, const Record& record);
  Finding word(const Slow& slow) const;
  void charge(const Slow& slow);

  Docket& docket_;
  std::vector<Slow> joint_;
};

}  // namespace shakedown
