#include "benchmarks/filesystem/fault.hpp"

#include <fmt/format.h>

#include <system_error>

namespace shakedown::storage {
namespace {

std::string cause_of(int error, std::string_view verb) {
  switch (error) {
    case ENOSPC:
      return "no_space";
    case EDQUOT:
      return "quota";
    case EROFS:
      return "read_only";
    case EACCES:
    case EPERM:
      return "not_writable";
    case ENOENT:  // only what was made earlier is ever looked for
      return "vanished_file";
    default:
      return verb == "sync" ? "sync_failed" : "io_error";
  }
}

}  // namespace

Fault failed_call(std::string_view verb, const std::filesystem::path& path, int error) {
  Fault fault{
      cause_of(error, verb),
      fmt::format("cannot {} {}: {} (errno {})", verb, path.string(), std::generic_category().message(error), error),
      Outcome::error, error == ENOSPC || error == EDQUOT ? Culprit::filesystem : Culprit::either};
  fault.error = error;
  return fault;
}

std::string encoded(const Fault& fault) {
  return std::string{static_cast<char>(fault.outcome), static_cast<char>(fault.culprit)} + fault.cause + '\0' +
         fault.node + '\0' + fault.detail;
}

Fault decoded_fault(std::string_view bytes) {
  const std::size_t node = bytes.find('\0', 2) + 1;
  const std::size_t detail = bytes.find('\0', node) + 1;
  Fault fault(std::string(bytes.substr(2, node - 3)), std::string(bytes.substr(detail)),
              static_cast<Outcome>(bytes.at(0)), static_cast<Culprit>(bytes.at(1)));
  fault.node = bytes.substr(node, detail - node - 1);
  return fault;
}

}  // namespace shakedown::storage
