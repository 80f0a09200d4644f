#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "acceptance/judgement.hpp"
#include "store/measurement_table.hpp"

// From measurements to figures, before any criterion.
namespace shakedown {

// The rows of each figure in the order of their attempts. Figures come sorted by metric, parameters (numbers by value),
// node, part, peers and the plan's step; the stability phase and each revision of a workload count as other steps. Rows
// that share an attempt number are not retests of one another: where there are any, nothing is pooled and each row is a
// figure.
class FigureRows {
 public:
  explicit FigureRows(const MeasurementTable& table);

  std::size_t size() const { return ends_.size(); }
  std::span<const std::uint32_t> operator[](std::size_t figure) const {
    return std::span(rows_).first(ends_[figure]).subspan(figure == 0 ? 0 : ends_[figure - 1]);
  }

 private:
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> ends_;
};

void for_each_figure(const MeasurementTable& table, const std::function<void(std::span<const std::uint32_t>)>& visit);

struct Attempts {
  FigureVerdict figure;        // its verdict is what the outcomes alone deserve
  std::vector<double> values;  // of the attempts that gave one
  std::size_t broken = 0;      // attempts that ran and gave none
};

// A wrong answer always stands. Any other broken attempt stands unless more attempts gave a value than broke.
Attempts combine_attempts(const MeasurementTable& table, std::span<const std::uint32_t> rows);

// Every figure of the table, in that order, before any criterion.
std::vector<FigureVerdict> figures_of(const MeasurementTable& table);

}  // namespace shakedown
