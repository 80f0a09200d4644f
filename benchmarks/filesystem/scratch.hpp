#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

#include "benchmarks/filesystem/directory.hpp"

// The fresh directories in which all work is done: how they are named, marked as ours, and removed.
namespace shakedown::storage {

// "shakedown-OWNER.0123456789ab-3": each node of an attempt has its own. `token` has 48 bits.
std::string scratch_name(const std::string& owner, std::uint64_t token, int node);

// Makes the directory, and in it a mark of the same name, which is locked for as long as this object lives.
class ScratchClaim {
 public:
  ScratchClaim(const Directory& parent, const std::string& name);

 private:
  Directory directory_;
  File mark_;
};

// Removes the directory, if it is there, with all that it holds. No link is followed and no mount entered, and a
// directory without its mark goes only if it is empty. Others may be writing in it or removing it too. Throws Fault.
void remove_scratch(const Directory& parent, const std::string& name);

// Removes the directories under `path` that this user made for `owner`, unless their mark is still locked. Tries them
// all, and then throws the first Fault.
void remove_abandoned(const std::filesystem::path& path, const std::string& owner);

}  // namespace shakedown::storage
