// Sequential bandwidth of a filesystem, with a file for each rank: write, sync, read back, verify.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <system_error>

#include "benchmarks/context.hpp"
#include "benchmarks/filesystem/payload_file.hpp"
#include "benchmarks/filesystem/room.hpp"
#include "benchmarks/filesystem/scratch_file.hpp"
#include "benchmarks/list.hpp"
#include "platform/input_error.hpp"
#include "store/quantity.hpp"
#include "store/text.hpp"

namespace shakedown {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kBlockBytes = 4 << 20;
constexpr std::uint64_t kDefaultBytes = 256 << 20;
constexpr std::uint64_t kInodesEach = 2;  // a directory and a file

const PathParameter kPath({.name = "path", .help = "a directory on the filesystem to test", .required = true});
const BytesParameter kSize({.name = "size",
                            .help = "each rank's file (default: 256 MiB, or less to stay within 10% of the free space)",
                            .min = PayloadFile::kAlignment});

const Metric kWrite{.name = "filesystem.write",
                    .unit = "B/s",
                    .better = Better::higher,
                    .subsystem = "filesystem",
                    .least_gap = 0.20,
                    .help = "a node's sequential write bandwidth, from open to sync and close"};
const Metric kRead{.name = "filesystem.read",
                   .unit = "B/s",
                   .better = Better::higher,
                   .subsystem = "filesystem",
                   .least_gap = 0.20,
                   .help = "a node's sequential read bandwidth, past the page cache"};

// All ranks are taken to share the filesystem, and together use a tenth of what is left.
std::uint64_t share_of(std::uint64_t left, const Resources& resources) { return left / 10 / resources.ranks; }

// The largest file that each rank may write.
std::uint64_t allowance(const fs::path& path, const Resources& resources) {
  const std::uint64_t bytes = share_of(std::min(free_room(path).bytes, quota_room(path).bytes), resources);
  return is_memory_filesystem(path) ? std::min(bytes, resources.memory_budget / resources.node_ranks) : bytes;
}

// Why files cannot be made there, as an errno; or 0.
int obstacle(const fs::path& path) {
  return faccessat(AT_FDCWD, (path / "").c_str(), W_OK | X_OK, AT_EACCESS) == 0 ? 0 : errno;
}

void refuse_if_mistaken(const fs::path& path, int error) {
  const std::string name = printable(path.string());
  if (error == ENOENT) throw InputError("path: {} does not exist", name);
  if (error == ENOTDIR) throw InputError("path: {} is not a directory", name);
  if (error == EACCES || error == EPERM || error == EROFS)
    throw InputError("path: cannot write in {}: {}", name, std::generic_category().message(error));
}

void check(const Arguments& arguments, const Resources& resources) {
  const fs::path path = arguments.get(kPath);
  if (const int error = obstacle(path); error != 0) {
    if (resources.caller == Caller::user) refuse_if_mistaken(path, error);
    return;  // the node's or the filesystem's fault, which the run will report
  }
  const Room quota = quota_room(path);
  if (const std::uint64_t inodes = std::min(free_room(path).inodes, quota.inodes);
      share_of(inodes, resources) < kInodesEach)
    throw InputError("path: {} has {} inodes left, and {} for each rank would be more than 10% of them",
                     printable(path.string()), inodes, kInodesEach);
  if (share_of(quota.bytes, resources) < PayloadFile::kAlignment)
    throw InputError("path: the quota on {} is all but used up", printable(path.string()));
  const std::uint64_t allowed = allowance(path, resources);
  if (const std::uint64_t size = arguments.find(kSize).value_or(0); size > allowed)
    throw InputError(
        "size: {} is too much for {}, where each rank may write {}, its share of 10% of the free space or quota",
        format_quantity(static_cast<double>(size), "B"), printable(path.string()),
        format_quantity(static_cast<double>(allowed), "B"));
}

std::uint64_t file_bytes(const Context& context) {
  const fs::path path = context.get(kPath);
  const std::uint64_t bytes =
      context.find(kSize).value_or(std::min(kDefaultBytes, allowance(path, context.resources())));
  if (bytes < PayloadFile::kAlignment)
    throw std::system_error(ENOSPC, std::generic_category(), "too little is free in " + path.string());
  return bytes / PayloadFile::kAlignment * PayloadFile::kAlignment;
}

// "/scratch/", "/scratch/." and "/scratch" are one part.
std::string part_name(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

void run(Context& context) {
  // A rank that fails does no more I/O, but keeps step with the others.
  Verification state = Verification::passed();
  const auto guarded = [&state](auto step) {
    return [&state, step] {
      try {
        if (state.ok()) step();
      } catch (const std::system_error& error) {
        state = Verification::error(fmt::format("{} (errno {})", error.what(), error.code().value()));
      }
    };
  };

  std::uint64_t bytes = 0;
  std::optional<ScratchFile> scratch;
  std::optional<PayloadFile> file;
  guarded([&] {
    bytes = file_bytes(context);
    file.emplace(scratch.emplace(context.get(kPath)).path(), bytes, kBlockBytes);
  })();

  // Each node is timed by itself, so that a slow client is named, but all nodes start a phase together.
  const Communicator node = context.ranks().same_node();
  const auto phase = [&](const Metric& metric, const std::function<void()>& work, const std::function<void()>& prepare,
                         const std::function<void()>& verify) {
    context.ranks().barrier();
    const Samples seconds = time_work(work, {.limit = context.get(kSeconds)}, node, prepare, verify);
    state = agreed(state, node);
    return Figure{.metric = metric.name, .samples = rates(node.sum(static_cast<double>(bytes)), seconds)};
  };
  PageCache cache = PageCache::evicted;
  const auto leave_cache = guarded([&] { cache = file->leave_cache(); });
  const auto read_back = guarded([&] { state = file->read(); });
  context.progress("writing");
  const Figure write =
      phase(kWrite, guarded([&] { file->write(); }), guarded([&] { fs::remove(scratch->path()); }), [&] {
        leave_cache();
        read_back();
      });
  context.progress("reading back");
  const Figure read = phase(kRead, read_back, leave_cache, {});
  scratch.reset();

  // A write counts only once it has been read back, so both figures have the same outcome.
  for (Figure figure : {write, read}) {
    figure.part = part_name(context.get(kPath));
    figure.provenance = {{"file_bytes", std::to_string(bytes)}, {"block_bytes", std::to_string(kBlockBytes)}};
    if (context.find(kSize)) figure.parameters["file_bytes"] = std::to_string(bytes);
    if (context.ranks().size() > 1) figure.parameters["ranks"] = std::to_string(context.ranks().size());
    figure.verification = state;
    if (state.ok())
      figure.provenance["page_cache"] = to_string(cache);
    else
      figure.samples.clear();
    context.record(figure);
  }
}

}  // namespace

Benchmark filesystem_benchmark() {
  return {.name = "filesystem",
          .help = "write, sync, read back and verify a file",
          .parameters = {kPath, kSize, kSeconds},
          .metrics = {kWrite, kRead},
          .single_threaded = true,
          .check = check,
          .memory = [](const Arguments&, const Resources& resources) { return kBlockBytes * resources.node_ranks; },
          .run = run};
}

}  // namespace shakedown
