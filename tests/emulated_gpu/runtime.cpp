#include "tests/emulated_gpu/runtime.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "tests/emulated_gpu/queue.hpp"

namespace shakedown {
namespace {

std::atomic<int> waits = 0;

std::string environment(const char* name, const std::string& otherwise) {
  const char* text = std::getenv(name);
  return text ? text : otherwise;
}

// It ends at a page that may not be touched, so that an overrun is a crash.
GpuMemory guarded(std::size_t bytes, const std::function<void()>& before_freeing) {
  if (bytes == 0) return {};
  const std::size_t page = sysconf(_SC_PAGESIZE);
  const std::size_t length = (bytes + page - 1) / page * page;
  auto* start =
      static_cast<char*>(mmap(nullptr, length + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (start == MAP_FAILED) throw GpuError("CUDA cannot allocate memory: out of memory");
  mprotect(start + length, page, PROT_NONE);
  return {start + (length - bytes) / 16 * 16, [=](void*) {
            before_freeing();
            munmap(start, length + page);
          }};
}

}  // namespace

VisibleGpus visible_gpus() {
  if (environment("EMULATED_GPUS", "") == "unbuilt") return {.why_none = "no CUDA", .built_with_cuda = false};
  const int count = std::stoi(environment("EMULATED_GPUS", "1"));
  std::string all;
  for (int number = 0; number < count; ++number) all += fmt::format("{},", number);
  VisibleGpus visible;
  std::istringstream list(environment("CUDA_VISIBLE_DEVICES", all));
  for (int number = 0; list >> number && number >= 0 && number < count; list.ignore())
    visible.gpus.push_back({.index = static_cast<int>(visible.gpus.size()),
                            .name = "Emulated GPU",
                            .pci = fmt::format("0000:{:02x}:00.0", number + 1),
                            .uuid = fmt::format("GPU-00000000-0000-0000-0000-{:012x}", number),
                            .ecc = true,
                            .memory_bytes = std::uint64_t{1} << 30,
                            .l2_bytes = 1 << 20});
  if (visible.gpus.empty()) visible.why_none = "CUDA cannot find a GPU: no CUDA-capable device is detected";
  return visible;
}

struct Gpu::State {
  std::array<Queue, 2> queues;
  std::string fault;
  void* large = nullptr;  // the last allocation of 2 MiB or more

  Queue& operator[](Stream stream) { return queues[static_cast<int>(stream)]; }
  // As freeing memory does.
  void drain() {
    for (Queue& queue : queues)
      if (fault == "error" || fault == "hang")
        queue.pending.clear();
      else
        queue.run_until(queue.queued());
  }
};

Gpu::Gpu(GpuInfo info, std::chrono::duration<double> /*patience*/) : info_(std::move(info)), state_(new State) {
  const std::string fault = environment("EMULATED_GPU_FAULT", "-1:");
  if (std::stoi(fault) + 1 == std::stoi(info_.pci.substr(5), nullptr, 16))
    state_->fault = fault.substr(fault.find(':') + 1);
  static std::atomic<int> openings = 0;
  if (state_->fault == "late" && ++openings > 1) state_->fault = "error";
  (*state_)[Stream::compute].drops_kernels = state_->fault == "idle";
}

Gpu::~Gpu() = default;

// NOLINTBEGIN(readability-convert-member-functions-to-static, readability-make-member-function-const)
std::uint64_t Gpu::free_bytes() { return info_.memory_bytes; }
bool Gpu::reach(const Gpu& /*peer*/) { return true; }
void Gpu::check_launch() {}
// NOLINTEND(readability-convert-member-functions-to-static, readability-make-member-function-const)

void* Gpu::select() { return &(*state_)[Stream::compute]; }

GpuMemory Gpu::allocate(std::size_t bytes) {
  if (bytes > info_.memory_bytes) throw GpuError("CUDA cannot allocate memory: out of memory");
  const bool large = bytes >= 2 << 20;
  GpuMemory memory = guarded(bytes, [this, large] {
    state_->drain();
    if (large) state_->large = nullptr;
  });
  if (large) state_->large = memory.get();
  return memory;
}

GpuMemory Gpu::allocate_pinned(std::size_t bytes) {
  return guarded(bytes, [this] { state_->drain(); });
}

void Gpu::copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  (*state_)[stream].pending.emplace_back([=, corrupt = state_->fault == "corrupt"] {
    std::memcpy(to, from, bytes);
    if (corrupt && bytes >= 1024) static_cast<unsigned char*>(to)[bytes / 16 * 8 + 7] ^= 0x40U;
  });
}

void Gpu::order(Stream earlier, Stream later) {
  (*state_)[later].pending.emplace_back(
      [queue = &(*state_)[earlier], count = (*state_)[earlier].queued()] { queue->run_until(count); });
}

void Gpu::wait(Stream stream) {
  ++waits;
  if (state_->fault == "error") throw GpuError("CUDA cannot finish its work: uncorrectable ECC error encountered");
  if (state_->fault == "hang") throw GpuHang("work on the GPU did not finish within 60 s");
  if (state_->fault == "inexact") std::fesetround(FE_UPWARD);
  (*state_)[stream].run_until((*state_)[stream].queued());
  std::fesetround(FE_TONEAREST);
  if (state_->fault == "stuck" && state_->large) static_cast<std::uint64_t*>(state_->large)[77'777] |= 0x10U;
}

void enqueue(Gpu& gpu, std::function<void()> work) { static_cast<Queue*>(gpu.select())->launch(std::move(work)); }

int emulated_waits() { return waits; }

}  // namespace shakedown
