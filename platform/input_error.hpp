#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace shakedown {

// Something that the user gave is at fault, not the machine: exit status 2. The message says what, where and what to
// do.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// work(), with "PLACE: " put before the message of any InputError.
template <class Work>
auto at_place(std::string_view place, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
}

}  // namespace shakedown
