#pragma once

#include <atomic>
#include <filesystem>
#include <span>
#include <string>
#include <thread>

#include "benchmarks/filesystem/directory.hpp"
#include "benchmarks/filesystem/team.hpp"

// MPI-IO, which a rank must do on its worker's behalf. Transfers are independent, as IOR's are by default.
namespace shakedown::storage {

// The worker's end. Data lies at the start of Team::window(). Opening, syncing and closing are collective.
class MpiFile final : public Medium {
 public:
  MpiFile(const Team& team, std::filesystem::path path, bool writing);

  std::filesystem::path path() const override { return path_; }
  void write(std::span<const std::byte> bytes, std::uint64_t offset) override;
  std::size_t read(std::span<std::byte> bytes, std::uint64_t offset) override;
  void sync() override { team_.ask(Ask::mpi_sync); }
  void close() override { team_.ask(Ask::mpi_close); }

 private:
  const Team& team_;
  std::filesystem::path path_;
};

// The rank's end. A rank cannot walk away from a call of its own: one that outlasts `patience` ends the process, with
// a message that names the file.
class MpiFileServer {
 public:
  MpiFileServer(std::span<std::byte> window, Seconds patience);

  // Gives the answer, or throws Fault. `sharers` are the ranks that open the same file.
  std::string serve(Ask what, const std::string& bytes, const Communicator& sharers);
  // For an attempt that has failed. Collective.
  void abandon();

 private:
  void watch(const std::stop_token& stop) const;
  template <class Call>
  void call(const char* verb, Call work);

  std::span<std::byte> window_;
  Seconds patience_;
  std::string path_;
  MPI_File file_ = MPI_FILE_NULL;
  std::atomic<std::uint64_t> steps_ = 0;  // odd during a call
  std::jthread watcher_;
};

}  // namespace shakedown::storage
