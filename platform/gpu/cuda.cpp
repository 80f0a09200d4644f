#include <cuda_runtime_api.h>
#include <fmt/ranges.h>

#include <array>
#include <span>
#include <thread>

#include "platform/gpu/gpu.hpp"

namespace shakedown {
namespace {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw GpuError(fmt::format("CUDA cannot {}: {} ({})", action, cudaGetErrorString(status), cudaGetErrorName(status)));
}

GpuInfo describe(int index) {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, index), "describe a GPU");
  const auto hex = [&](std::size_t first, std::size_t count) {
    const std::span bytes(reinterpret_cast<const unsigned char*>(device.uuid.bytes) + first, count);
    return fmt::format("{:02x}", fmt::join(bytes, ""));
  };
  return {.index = index,
          .name = device.name,
          .pci = fmt::format("{:04x}:{:02x}:{:02x}.0", device.pciDomainID, device.pciBusID, device.pciDeviceID),
          .uuid = fmt::format("GPU-{}-{}-{}-{}-{}", hex(0, 4), hex(4, 2), hex(6, 2), hex(8, 2), hex(10, 6)),
          .ecc = device.ECCEnabled != 0,
          .memory_bytes = device.totalGlobalMem,
          .l2_bytes = static_cast<std::uint64_t>(device.l2CacheSize)};
}

}  // namespace

VisibleGpus visible_gpus() try {
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
  VisibleGpus visible;
  for (int index = 0; index < count; ++index) visible.gpus.push_back(describe(index));
  return visible;
} catch (const GpuError& error) {
  return {.why_none = error.what()};
}

struct Gpu::State {
  std::chrono::duration<double> patience;
  std::array<cudaStream_t, 2> streams{};
  cudaEvent_t event = nullptr;
  // Freeing anything waits for the GPU, so after a hang all is left to the end of the process.
  bool hung = false;

  cudaStream_t operator[](Stream stream) const { return streams[static_cast<int>(stream)]; }
};

Gpu::Gpu(GpuInfo info, std::chrono::duration<double> patience) : info_(std::move(info)), state_(new State{patience}) {
  select();
  for (cudaStream_t& stream : state_->streams)
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream");
  check(cudaEventCreateWithFlags(&state_->event, cudaEventDisableTiming), "make an event");
}

Gpu::~Gpu() {
  if (state_->hung) return;
  cudaSetDevice(info_.index);
  cudaEventDestroy(state_->event);
  for (cudaStream_t stream : state_->streams) cudaStreamDestroy(stream);
}

void* Gpu::select() {
  if (state_->hung) throw GpuHang("the GPU has hung");
  check(cudaSetDevice(info_.index), "open the GPU");
  return (*state_)[Stream::compute];
}

void Gpu::check_launch() {  // NOLINT(readability-convert-member-functions-to-static)
  check(cudaGetLastError(), "launch a kernel");
}

std::uint64_t Gpu::free_bytes() {
  select();
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "count the free memory");
  return free;
}

GpuMemory Gpu::allocate(std::size_t bytes) {
  select();
  void* address = nullptr;
  check(cudaMalloc(&address, bytes), "allocate memory");
  GpuMemory memory(address, [this](void* start) {
    if (!state_->hung) cudaFree(start);
  });
  if (bytes > 0) check(cudaMemsetAsync(address, 0, bytes, (*state_)[Stream::compute]), "clear memory");
  return memory;
}

GpuMemory Gpu::allocate_pinned(std::size_t bytes) {
  select();
  void* address = nullptr;
  check(cudaHostAlloc(&address, bytes, cudaHostAllocPortable), "allocate page-locked memory");
  return {address, [this](void* start) {
            if (!state_->hung) cudaFreeHost(start);
          }};
}

bool Gpu::reach(const Gpu& peer) {
  select();
  int possible = 0;
  check(cudaDeviceCanAccessPeer(&possible, info_.index, peer.info_.index), "ask about peer access");
  if (possible == 0) return false;
  const cudaError_t status = cudaDeviceEnablePeerAccess(peer.info_.index, 0);
  if (status == cudaErrorPeerAccessAlreadyEnabled)
    cudaGetLastError();
  else
    check(status, "enable peer access");
  return true;
}

void Gpu::copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  select();
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, (*state_)[stream]), "copy");
}

void Gpu::order(Stream earlier, Stream later) {
  select();
  check(cudaEventRecord(state_->event, (*state_)[earlier]), "record an event");
  check(cudaStreamWaitEvent((*state_)[later], state_->event, 0), "wait for an event");
}

// By polling, since CUDA's own waits have no time limit.
void Gpu::wait(Stream stream) {
  select();
  const auto deadline = std::chrono::steady_clock::now() + state_->patience;
  cudaError_t status = cudaSuccess;
  while ((status = cudaStreamQuery((*state_)[stream])) == cudaErrorNotReady) {
    state_->hung = std::chrono::steady_clock::now() > deadline;
    if (state_->hung)
      throw GpuHang(fmt::format("work on the GPU did not finish within {} s", state_->patience.count()));
    sleeps_ ? std::this_thread::sleep_for(std::chrono::microseconds(50)) : std::this_thread::yield();
  }
  check(status, "finish its work");
}

}  // namespace shakedown
