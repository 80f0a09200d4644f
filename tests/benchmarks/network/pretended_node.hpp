#pragma once

#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstring>
#include <string>

// For one source file of a test program: this stands in for the library's own, to put ranks on several nodes.
inline std::string pretended_node;

extern "C" int uname(utsname* name) noexcept {  // NOLINT(misc-definitions-in-headers)
  const auto status = static_cast<int>(syscall(SYS_uname, name));
  if (!pretended_node.empty()) std::memcpy(name->nodename, pretended_node.c_str(), pretended_node.size() + 1);
  return status;
}
