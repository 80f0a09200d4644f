#include "benchmarks/filesystem/check.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <system_error>

#include "benchmarks/filesystem/options.hpp"
#include "platform/input_error.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown::storage {
namespace {

constexpr Seconds kLongestLook(5);
constexpr std::uint64_t kStripeUnit = 64 << 10;

std::string bytes_in_words(std::uint64_t bytes) { return format_quantity(static_cast<double>(bytes), "B"); }

void check_options(const Workload& workload, const Arguments& arguments, const Resources& resources) {
  const std::vector<std::pair<Parameter, bool>> asked{{kSize, arguments.find(kSize).has_value()},
                                                      {kBlock, arguments.find(kBlock).has_value()},
                                                      {kFiles, arguments.find(kFiles).has_value()},
                                                      {kStonewall, arguments.find(kStonewall).has_value()},
                                                      {kDirect, arguments.get(kDirect)},
                                                      {kApi, uses_mpi_io(arguments)}};
  for (const auto& [parameter, given] : asked)
    if (given && std::ranges::find(workload.obeys, parameter.name, &Parameter::name) == workload.obeys.end())
      throw InputError("{}: the {} workload has no use for it", parameter.name, workload.name);

  const std::uint64_t block = block_bytes_of(workload, arguments);
  if (block % 8 != 0) throw InputError("block: {} bytes is not a multiple of 8", block);
  if (arguments.get(kDirect) && block % File::kAlignment != 0)
    throw InputError("direct: a block of {} bytes is not a multiple of {}", block, File::kAlignment);
  if (arguments.get(kDirect) && uses_mpi_io(arguments)) throw InputError("direct: MPI-IO has no such mode");
  if (arguments.find(kStripeSize).value_or(0) % kStripeUnit != 0)
    throw InputError("stripe-size: it is not a multiple of 64 KiB");
  if (resources.ranks < least_ranks_of(workload, arguments))
    throw InputError("{} needs at least 2 ranks: start it with mpirun -n 2, or leave ranks-per-node out of the plan",
                     uses_mpi_io(arguments) ? "MPI-IO" : "the " + workload.name + " workload");
}

void refuse_if_mistaken(const std::filesystem::path& path) {
  if (faccessat(AT_FDCWD, (path / "").c_str(), W_OK | X_OK, AT_EACCESS) == 0) return;
  const int error = errno;
  const std::string name = printable(path.string());
  if (error == ENOENT) throw InputError("path: {} does not exist", name);
  if (error == ENOTDIR) throw InputError("path: {} is not a directory", name);
  if (error == EACCES || error == EPERM || error == ELOOP || error == ENAMETOOLONG)
    throw InputError("path: cannot write in {}: {}", name, std::generic_category().message(error));
}

void check_path(const Workload& workload, const Arguments& arguments, const Resources& resources) {
  const std::filesystem::path path = arguments.get(kPath);
  // A job's arguments passed where the plan was read, and with --type the user has said what should be there.
  if (resources.caller == Caller::user && !arguments.find(kType)) refuse_if_mistaken(path);
  if (!arguments.find(kSize) && !arguments.find(kFiles)) return;
  const Fitness fitness = survey(Directory(path), arguments);
  require_room(path, fitness.room);
  const int writers = fitness.writers(resources, resources.ranks, arguments.get(kShared));
  const Budget budget = fitness.budget(resources, writers);
  if (const std::uint64_t size = arguments.find(kSize).value_or(0); size > budget.bytes / workload.copies)
    throw InputError(
        "size: {} is too much for {}, where each rank may write {}, its share of 10% of the free space or quota{}",
        bytes_in_words(size), printable(path.string()), bytes_in_words(budget.bytes / workload.copies),
        writers > resources.ranks ? fmt::format(" among the run's {} ranks", writers) : "");
  const std::uint64_t most = files_within(budget, workload.small_file_bytes);
  if (const std::uint64_t files = arguments.find(kFiles).value_or(0); files / resources.ranks > most)
    throw InputError("files: {} are too many for {}, where 10% of the free inodes, space or quota is room for {}",
                     files, printable(path.string()), most * resources.ranks);
}

}  // namespace

std::uint64_t block_bytes_of(const Workload& workload, const Arguments& arguments) {
  return arguments.find(kBlock).value_or(workload.block_bytes);
}

int least_ranks_of(const Workload& workload, const Arguments& arguments) {
  return uses_mpi_io(arguments) ? 2 : workload.least_ranks;
}

void check_workload(const Workload& workload, const Arguments& arguments, const Resources& resources) {
  check_options(workload, arguments, resources);
  // A plan may name one path in many steps, and each look at a dead mount costs time and may leave a process behind.
  static std::set<std::filesystem::path> hung;
  const std::filesystem::path path = arguments.get(kPath);
  if (hung.contains(path)) return;
  const Isolated child(path, [&](const Channel& parent) {
    try {
      check_path(workload, arguments, resources);
      parent.send(0);
    } catch (const InputError& error) {
      parent.send(0, error.what());
    }
  });
  try {
    const std::string refusal = child.receive(std::min(kLongestLook, arguments.get(kPatience))).bytes;
    if (!refusal.empty()) throw InputError("{}", refusal);
  } catch (const Fault& fault) {
    if (fault.outcome == Outcome::timeout) hung.insert(path);
  }
}

}  // namespace shakedown::storage
