#pragma once

#include <cerrno>
#include <exception>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "store/measurement.hpp"

namespace shakedown::storage {

// Whose fault it is, where the filesystem is a shared one. Otherwise it is always the node's.
enum class Culprit {
  either,      // the node's, unless other nodes meet the same
  node,        // as a missing mount is
  filesystem,  // as a full disk is
  writer       // bad data at rest: the node's if it does so again
};

// What ends a workload, and becomes a finding.
struct Fault : std::exception {
  Fault(std::string in_a_word, std::string sentence, Outcome kind = Outcome::error, Culprit whose = Culprit::either)
      : cause(std::move(in_a_word)), detail(std::move(sentence)), outcome(kind), culprit(whose) {}
  const char* what() const noexcept override { return detail.c_str(); }

  std::string cause;
  std::string detail;
  Outcome outcome;
  Culprit culprit;
  int error = 0;     // the errno, in the process that met it
  std::string node;  // empty for the one that met it
};

// "cannot VERB PATH: No space left on device (errno 28)", with the cause that goes with the errno.
Fault failed_call(std::string_view verb, const std::filesystem::path& path, int error = errno);

// For passing between processes.
std::string encoded(const Fault& fault);
Fault decoded_fault(std::string_view bytes);

}  // namespace shakedown::storage
