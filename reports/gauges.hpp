#pragma once

#include <initializer_list>
#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>

namespace shakedown {

// One family of gauges in Prometheus's text format. Its samples must be written together, each set of labels once.
class Gauges {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  // Writes the family's heading. `name`, less its prefix "shakedown_", and `help` are ours, and are not escaped.
  Gauges(std::ostream& out, std::string_view name, std::string_view help);

  // The labels' values may be any text. Empty ones are left out, which to Prometheus is the same.
  void add(Labels labels, double value) const;

 private:
  std::ostream& out_;
  std::string name_;
};

}  // namespace shakedown
