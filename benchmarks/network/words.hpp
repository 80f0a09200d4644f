#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown {

// The words of "a,b" or "a, b".
inline std::vector<std::string> comma_separated(std::string_view list) {
  std::string text(list);
  std::ranges::replace(text, ',', ' ');
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

}  // namespace shakedown
