#pragma once

#include <string>

namespace shakedown {

// A nlohmann value on one line, with U+FFFD for bytes that are not UTF-8. As a template it needs no heavy header.
template <class Json>
std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace shakedown
