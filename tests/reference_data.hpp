#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace shakedown {

// Other codes' gauge files and correlators, which are not ours to ship. Empty if SHAKEDOWN_REFERENCE_DATA is unset.
inline std::filesystem::path reference_data() {
  const char* folder = std::getenv("SHAKEDOWN_REFERENCE_DATA");
  return folder ? folder : "";
}

}  // namespace shakedown

#define SKIP_WITHOUT_REFERENCE_DATA() \
  if (shakedown::reference_data().empty()) GTEST_SKIP() << "SHAKEDOWN_REFERENCE_DATA is not set"
