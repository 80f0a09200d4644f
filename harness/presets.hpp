#pragma once

#include <span>
#include <string_view>

namespace shakedown {

// A plan from configs/ that is compiled in.
struct Preset {
  std::string_view name;
  std::string_view text;

  // The comment on its first line.
  std::string_view summary() const { return text.substr(2, text.find('\n') - 2); }
};

std::span<const Preset> all_presets();

}  // namespace shakedown
