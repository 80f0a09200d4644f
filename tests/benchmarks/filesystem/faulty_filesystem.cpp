// A FUSE filesystem that shows a folder at a mount point, with one fault. Several mounts of one folder behave as the
// clients of a network filesystem do, with close-to-open caching and locks that hold between them.

#define FUSE_USE_VERSION 31
#include <dirent.h>
#include <fcntl.h>
#include <fuse.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr const char* kUsage =
    R"(usage: faulty_filesystem FAULT[=AMOUNT] FOLDER MOUNTPOINT [FUSE OPTIONS: -f, -o allow_other]
Faults of data apply to the third 4 KiB page of files named data.*.
  none
  flip-write      a bit is flipped on its way to the folder
  flip-read       a bit is flipped on its way back
  flip-once       flip-write, for one write only
  lose-write      the page is never written
  lose-overwrite  the page is written only once
  misplace        the page gets the data of the one before
  shorten         a sync cuts the file to one page
  lengthen        a sync makes it 1 MiB long
  stale-read=S    a file's first content is served for S seconds
  vanish          every tenth look-up of a file fails
  broken-rename   the old file goes 50 ms before the new one comes
  broken-lock     every lock is granted
  stuck-lock      no lock is ever released
  write-error=N   writes fail with errno N
  sync-error=N    syncs do
  slow=RATE       bytes a second, with each call costing at least a page
  stall=S         the second sync takes S seconds
  hang            no write ever returns, and its caller cannot be killed
  dead            nor does any look-up
These are habits of healthy filesystems.
  late-free=S     of 1000 pages, 900 are in use, and a removed file's count for S seconds more
  silly-rename    a file that is open here is moved aside before it is replaced, as NFS clients do
  odd-counts      more inodes are free than there are
)";

constexpr off_t kPage = 4096;
constexpr off_t kBadPage = 2 * kPage;

using Clock = std::chrono::steady_clock;

std::string fault;
double amount = 0;
int folder = -1;
std::atomic<int> occasions = 0;

std::mutex accounts;
std::vector<std::pair<Clock::time_point, off_t>> removed;  // when, and how many bytes

struct Handle {
  int descriptor;
  std::string path;
};

Handle& handle(const fuse_file_info* info) {
  return *reinterpret_cast<Handle*>(info->fh);  // NOLINT(performance-no-int-to-ptr)
}

const char* inside(const char* path) { return path[1] == '\0' ? "." : path + 1; }
bool is_data(const std::string& path) { return path.find("/data.") != std::string::npos; }
int result(long status) { return status < 0 ? -errno : static_cast<int>(status); }
void rest(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

void travel(std::size_t bytes = 0) {
  if (fault == "slow") rest(std::max<double>(static_cast<double>(bytes), kPage) / amount);
}

void hang_if(bool planted) {
  if (planted) rest(1e9);
}

// Where the bad page is in a transfer that holds all of it, or null.
char* bad_page(const Handle& file, char* data, std::size_t size, off_t offset) {
  const bool holds = offset <= kBadPage && kBadPage + kPage <= offset + static_cast<off_t>(size);
  return holds && is_data(file.path) ? data + (kBadPage - offset) : nullptr;
}

void serve_stale(const Handle& file, char* page) {
  static std::mutex mutex;
  static std::map<std::string, std::pair<Clock::time_point, std::string>> seen;
  const std::scoped_lock lock(mutex);
  const auto& [when, content] = seen.try_emplace(file.path, Clock::now(), std::string(page, kPage)).first->second;
  if (Clock::now() - when < std::chrono::duration<double>(amount)) content.copy(page, kPage);
}

int give_to_caller(const char* path) {
  const fuse_context* caller = fuse_get_context();
  return result(fchownat(folder, inside(path), caller->uid, caller->gid, AT_SYMLINK_NOFOLLOW));
}

int look_up(const char* path, struct stat* status, fuse_file_info* info) {
  hang_if(fault == "dead");
  travel();
  if (info) return result(fstat(handle(info).descriptor, status));
  if (fault == "vanish" && is_data(path) && ++occasions % 10 == 0) return -ENOENT;
  return result(fstatat(folder, inside(path), status, AT_SYMLINK_NOFOLLOW));
}

// All mounts with silly-rename act as one client, and hold a shared lock on what they have open.
bool is_open(const char* path) {
  const int descriptor = openat(folder, inside(path), O_RDONLY);
  const bool held = flock(descriptor, LOCK_EX | LOCK_NB) != 0;
  close(descriptor);
  return held;
}

// Unlike a release, this is over when close() returns.
int flush(const char* /*path*/, fuse_file_info* info) {
  if (fault == "silly-rename") flock(handle(info).descriptor, LOCK_UN);
  return 0;
}

int open_file(const char* path, fuse_file_info* info) {
  const int flags = info->flags & (O_CREAT | O_EXCL | O_TRUNC);
  const int descriptor = openat(folder, inside(path), flags | O_RDWR | O_NOFOLLOW, 0600);
  if (descriptor < 0) return -errno;
  info->fh = reinterpret_cast<std::uint64_t>(new Handle{descriptor, path});
  if (fault == "silly-rename") flock(descriptor, LOCK_SH);
  return (flags & O_CREAT) != 0 ? give_to_caller(path) : 0;
}

int release(const char* /*path*/, fuse_file_info* info) {
  if (fault != "stuck-lock" || !is_data(handle(info).path) || (info->flags & O_ACCMODE) != O_RDWR)
    close(handle(info).descriptor);
  delete &handle(info);
  return 0;
}

int read_file(const char* /*path*/, char* data, std::size_t size, off_t offset, fuse_file_info* info) {
  const int count = result(pread(handle(info).descriptor, data, size, offset));
  travel(size);
  if (char* page = bad_page(handle(info), data, std::max(count, 0), offset)) {
    if (fault == "flip-read") page[1000] ^= 4;
    if (fault == "stale-read") serve_stale(handle(info), page);
  }
  return count;
}

int write_file(const char* /*path*/, const char* given, std::size_t size, off_t offset, fuse_file_info* info) {
  hang_if(fault == "hang");
  travel(size);
  if (fault == "write-error") return -static_cast<int>(amount);
  const Handle& file = handle(info);
  std::vector<char> data(given, given + size);
  if (char* page = bad_page(file, data.data(), size, offset)) {
    if (fault == "flip-write" || (fault == "flip-once" && ++occasions == 1)) page[1000] ^= 4;
    if (fault == "lose-write") std::memset(page, 0, kPage);
    if (fault == "lose-overwrite" && pread(file.descriptor, page, kPage, kBadPage) < 0) return -errno;
    if (fault == "misplace" && offset <= kBadPage - kPage) std::memcpy(page, page - kPage, kPage);
  }
  return result(pwrite(file.descriptor, data.data(), size, offset));
}

int sync_file(const char* /*path*/, int /*data_only*/, fuse_file_info* info) {
  if (fault == "stall" && ++occasions == 2) rest(amount);
  if (fault == "shorten") return result(ftruncate(handle(info).descriptor, kPage));
  if (fault == "lengthen") return result(ftruncate(handle(info).descriptor, 1 << 20));
  return fault == "sync-error" ? -static_cast<int>(amount) : 0;
}

int rename_file(const char* from, const char* to, unsigned /*flags*/) {
  if (fault == "broken-rename" && unlinkat(folder, inside(to), 0) == 0) rest(0.05);
  if (fault == "silly-rename" && is_open(to) && unlinkat(folder, inside(to), 0) == 0) rest(0.05);
  return result(renameat(folder, inside(from), folder, inside(to)));
}

int remove_file(const char* path) {
  if (struct stat status{}; fault == "late-free" && fstatat(folder, inside(path), &status, 0) == 0) {
    const std::scoped_lock lock(accounts);
    removed.emplace_back(Clock::now(), status.st_size);
  }
  return result(unlinkat(folder, inside(path), 0));
}

int count_room(const char* /*path*/, struct statvfs* counts) {
  if (fstatvfs(folder, counts) != 0) return -errno;
  if (fault == "odd-counts") counts->f_ffree = 1000 * (counts->f_files = 1000);
  if (fault != "late-free") return 0;
  off_t pages = 100;
  const std::scoped_lock lock(accounts);
  for (const auto& [when, bytes] : removed)
    if (Clock::now() - when < std::chrono::duration<double>(amount)) pages -= bytes / kPage;
  counts->f_bsize = counts->f_frsize = kPage;
  counts->f_blocks = 1000;
  counts->f_bfree = counts->f_bavail = std::max<off_t>(pages, 0);
  return 0;
}

// Locks of open file descriptions, since this one process takes them for all its callers.
int lock(const char* /*path*/, fuse_file_info* info, int command, struct flock* range) {
  if (fault == "broken-lock" || (fault == "stuck-lock" && range->l_type == F_UNLCK)) return 0;
  range->l_pid = 0;
  return result(fcntl(handle(info).descriptor, command == F_GETLK ? F_OFD_GETLK : F_OFD_SETLK, range));
}

int open_directory(const char* path, fuse_file_info* info) {
  const int descriptor = openat(folder, inside(path), O_RDONLY | O_DIRECTORY);
  if (descriptor < 0) return -errno;
  info->fh = reinterpret_cast<std::uint64_t>(new Handle{descriptor, path});
  return 0;
}

int list(const char* /*path*/, void* listing, fuse_fill_dir_t add, off_t /*offset*/, fuse_file_info* info,
         fuse_readdir_flags /*flags*/) {
  DIR* stream = fdopendir(openat(handle(info).descriptor, ".", O_RDONLY | O_DIRECTORY));
  if (!stream) return -errno;
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): no flag
  while (const dirent* entry = readdir(stream)) add(listing, entry->d_name, nullptr, 0, {});
  return closedir(stream);
}

void* start(fuse_conn_info* /*connection*/, fuse_config* config) {
  config->entry_timeout = config->attr_timeout = config->negative_timeout = 0;
  config->hard_remove = config->nullpath_ok = 1;
  return nullptr;
}

fuse_operations operations() {
  fuse_operations all{};
  all.init = start;
  all.getattr = look_up;
  all.open = open_file;
  all.create = [](const char* path, mode_t, fuse_file_info* info) { return open_file(path, info); };
  all.release = all.releasedir = release;
  all.read = read_file;
  all.write = write_file;
  all.flush = flush;
  all.fsync = sync_file;
  all.rename = rename_file;
  all.lock = lock;
  all.opendir = open_directory;
  all.readdir = list;
  all.mkdir = [](const char* path, mode_t mode) {
    return mkdirat(folder, inside(path), mode) == 0 ? give_to_caller(path) : -errno;
  };
  all.unlink = remove_file;
  all.rmdir = [](const char* path) { return result(unlinkat(folder, inside(path), AT_REMOVEDIR)); };
  all.access = [](const char*, int) {
    hang_if(fault == "dead");
    return 0;
  };
  all.statfs = count_room;
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<char*> words(argv, argv + argc);
  if (words.size() > 3) {
    const std::string given = words[1];
    fault = given.substr(0, given.find('='));
    if (fault != given) amount = std::strtod(&given[fault.size() + 1], nullptr);
    folder = open(words[2], O_RDONLY | O_DIRECTORY);
  }
  const bool counted = amount > 0;
  if (folder < 0 ||
      (std::strstr(kUsage, ("\n  " + fault + (counted ? "=" : " ")).c_str()) == nullptr && fault != "none")) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  words.erase(words.begin() + 1, words.begin() + 3);
  std::string threads = "-omax_threads=100,max_idle_threads=100";  // each hung call keeps one
  words.push_back(threads.data());
  const fuse_operations all = operations();
  return fuse_main(static_cast<int>(words.size()), words.data(), &all, nullptr);
}
