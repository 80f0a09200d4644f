#include "store/pattern.hpp"

#include <fnmatch.h>

namespace shakedown {

bool matches_pattern(const std::string& pattern, const std::string& text) {
  if (pattern.find('*') == std::string::npos) return pattern == text;
  std::string stars_only;
  for (const char letter : pattern) {
    if (letter == '?' || letter == '[' || letter == '\\') stars_only += '\\';
    stars_only += letter;
  }
  return fnmatch(stars_only.c_str(), text.c_str(), 0) == 0;
}

}  // namespace shakedown
