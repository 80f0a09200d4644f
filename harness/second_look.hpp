#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/evidence.hpp"

namespace shakedown {

// A job that ends is judged by itself. Once a class has no job left in a phase, its nodes are judged side by side and
// against the baseline, and the journal is told what that changes: who has failed, and what is to be retested.
class SecondLook {
 public:
  // `due` is what would be submitted otherwise. Gives whether the journal was changed.
  bool take(const RunFiles& files, const std::vector<Job>& due);

 private:
  std::map<std::string, int> last_seen_;  // by class: its latest job at the last look
};

}  // namespace shakedown
