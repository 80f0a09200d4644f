#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "harness/run_directory.hpp"

namespace shakedown {

// The sole right to control a run. Each controller makes the next numbered directory under leases/, which only one can
// do, because file locks cannot be trusted on shared filesystems.
class Lease {
 public:
  // Makes the run's directory if need be. Throws InputError if it cannot, or if another controller is at work.
  explicit Lease(const RunDirectory& directory);
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  // After a fork: makes this process the holder.
  void move_here() const;
  // To be called every few minutes at least. Throws if another controller has taken this one for dead.
  void renew();

 private:
  RunDirectory directory_;
  int number_ = 0;
  double renewed_ = 0;
};

// "process 4242 on login1", if a controller is at work. One on this host is dead as soon as its process is; one on
// another, when it has not renewed its lease for ten minutes.
std::optional<std::string> lease_holder(const RunDirectory& directory);

}  // namespace shakedown
