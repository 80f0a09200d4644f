#include "acceptance/past.hpp"

#include <fmt/format.h>

#include "acceptance/baseline.hpp"
#include "acceptance/classes.hpp"
#include "store/inventory_facts.hpp"

namespace shakedown {

Past::Past(const Run& run) : run_(run) {
  const Baseline& baseline = run.baseline;
  for (std::uint32_t row = 0; row < baseline.size(); ++row)
    rows_[baseline.metric[row]][baseline.likeness[row]].push_back(row);
  for (const auto& [node, facts] : baseline.inventory)
    if (hardware_replaced(facts, inventory_of(run.inventory, node))) replaced_.insert(node);
}

Past::Rows Past::like(const std::string& metric, const Facts& likeness) const {
  Rows found;
  if (!knows(metric) || !rows_.at(metric).contains(likeness)) return found;
  for (const std::uint32_t row : rows_.at(metric).at(likeness))
    found[{run_.baseline.node[row], run_.baseline.part[row]}] = row;
  return found;
}

bool Past::knows(const std::string& metric) const { return rows_.contains(metric); }

bool Past::is_kin(std::string_view earlier, const std::string& node) const {
  const std::string name(earlier);
  const Facts& then = inventory_of(run_.baseline.inventory, name);
  const Facts& now = inventory_of(run_.inventory, node);
  if (then.contains(kClassFact) && now.contains(kClassFact)) return then.at(kClassFact) == now.at(kClassFact);
  // A node under repair is often tested without the plan's classes, outside its queue, or without the scheduler.
  const bool both_declared = then.contains(kDeclaredGpusFact) && now.contains(kDeclaredGpusFact);
  return fact_of(then, "cpu.model") == fact_of(now, "cpu.model") &&
         (!both_declared || then.at(kDeclaredGpusFact) == now.at(kDeclaredGpusFact));
}

std::string Past::change_of_build(std::string_view earlier, const std::string& node) const {
  const std::string name(earlier);
  const Facts& then = inventory_of(run_.baseline.inventory, name);
  for (const auto& [key, now] : {std::pair<std::string, std::string>{kVersionFact, run_.version},
                                 {"compiler", fact_of(inventory_of(run_.inventory, node), "compiler")}})
    if (const std::string before = fact_of(then, key); !before.empty() && !now.empty() && before != now)
      return fmt::format("{} was {} and is {}", key, before, now);
  return "";
}

}  // namespace shakedown
