#include "benchmarks/filesystem/mpi_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <utility>

#include "benchmarks/filesystem/fault.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::storage {
namespace {

constexpr std::chrono::milliseconds kTick(20);

struct Transfer {
  MPI_Offset offset = 0;
  int length = 0;
};

std::size_t transfer(const Team& team, Ask what, std::uint64_t offset, std::size_t length) {
  const Transfer order{static_cast<MPI_Offset>(offset), static_cast<int>(length)};
  return std::stoul(team.ask(what, {reinterpret_cast<const char*>(&order), sizeof order}));
}

Fault fault_of(int error, const char* verb, const std::string& path) {
  int kind = 0;
  MPI_Error_class(error, &kind);
  if (kind == MPI_ERR_NO_SPACE) return failed_call(verb, path, ENOSPC);
  if (kind == MPI_ERR_QUOTA) return failed_call(verb, path, EDQUOT);
  if (kind == MPI_ERR_READ_ONLY) return failed_call(verb, path, EROFS);
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(error, text.data(), &length);
  return {"io_error", fmt::format("cannot {} {} through MPI-IO: {}", verb, path, text.data())};
}

}  // namespace

MpiFile::MpiFile(const Team& team, std::filesystem::path path, bool writing) : team_(team), path_(std::move(path)) {
  team_.ask(writing ? Ask::mpi_create : Ask::mpi_open, path_.string());
}

void MpiFile::write(std::span<const std::byte> bytes, std::uint64_t offset) {
  if (const std::size_t done = transfer(team_, Ask::mpi_write, offset, bytes.size()); done != bytes.size())
    throw Fault("io_error", fmt::format("MPI-IO wrote only {} of {} bytes at offset {} of {}", done, bytes.size(),
                                        offset, path_.string()));
}

std::size_t MpiFile::read(std::span<std::byte> bytes, std::uint64_t offset) {
  return transfer(team_, Ask::mpi_read, offset, bytes.size());
}

MpiFileServer::MpiFileServer(std::span<std::byte> window, Seconds patience)
    : window_(window), patience_(patience), watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

void MpiFileServer::watch(const std::stop_token& stop) const {
  Seconds silence{};
  for (std::uint64_t seen = 0; !stop.stop_requested(); std::this_thread::sleep_for(kTick)) {
    const std::uint64_t now = steps_;
    silence = std::exchange(seen, now) == now && now % 2 == 1 ? silence + Seconds(kTick) : Seconds();
    if (silence < patience_) continue;
    fmt::print(stderr, "shakedown: timeout: {} gave MPI-IO no answer for {} on {}\n", printable(path_),
               format_quantity(patience_.count(), "s"), node_name());
    _exit(1);
  }
}

template <class Call>
void MpiFileServer::call(const char* verb, Call work) {
  ++steps_;
  const int error = work();
  ++steps_;
  if (error != MPI_SUCCESS) throw fault_of(error, verb, path_);
}

std::string MpiFileServer::serve(Ask what, const std::string& bytes, const Communicator& sharers) {
  if (what == Ask::mpi_create || what == Ask::mpi_open) {
    path_ = bytes;
    const int mode = what == Ask::mpi_create ? MPI_MODE_CREATE | MPI_MODE_WRONLY : MPI_MODE_RDONLY;
    call("open", [&] { return MPI_File_open(sharers.handle(), path_.c_str(), mode, MPI_INFO_NULL, &file_); });
  } else if (what == Ask::mpi_sync) {
    call("sync", [&] { return MPI_File_sync(file_); });
  } else if (what == Ask::mpi_close) {
    call("close", [&] { return MPI_File_close(&file_); });
  } else {
    Transfer order;
    bytes.copy(reinterpret_cast<char*>(&order), sizeof order);
    MPI_Status status{};
    if (what == Ask::mpi_write)
      call("write",
           [&] { return MPI_File_write_at(file_, order.offset, window_.data(), order.length, MPI_BYTE, &status); });
    else
      call("read",
           [&] { return MPI_File_read_at(file_, order.offset, window_.data(), order.length, MPI_BYTE, &status); });
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    return std::to_string(count);
  }
  return "";
}

void MpiFileServer::abandon() {
  if (file_ == MPI_FILE_NULL) return;
  call("close", [&] {
    MPI_File_close(&file_);
    return MPI_SUCCESS;  // the fault that ended the attempt is the one to report
  });
}

}  // namespace shakedown::storage
