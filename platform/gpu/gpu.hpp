#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// All that we use of CUDA. It is implemented by cuda.cpp, by absent.cpp in a build without the toolkit, and by an
// emulator in the tests.
namespace shakedown {

struct GpuInfo {
  int index = 0;  // among those that CUDA_VISIBLE_DEVICES leaves
  std::string name;
  std::string pci;   // "0000:3b:00.0"
  std::string uuid;  // "GPU-8932f937-..."
  bool ecc = false;
  std::uint64_t memory_bytes = 0;
  std::uint64_t l2_bytes = 0;
};

class GpuError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Work did not finish in time. Nothing more can be done with that GPU in this process.
class GpuHang : public GpuError {
 public:
  using GpuError::GpuError;
};

struct VisibleGpus {
  std::vector<GpuInfo> gpus;
  std::string why_none;  // no driver, no device, or a build without CUDA
  bool built_with_cuda = true;
};
// Makes no context on any GPU.
VisibleGpus visible_gpus();

// Work on one stream is done in order, and side by side with the other's.
enum class Stream { compute, transfer };

// Freed when it goes, and not to outlive its Gpu.
using GpuMemory = std::unique_ptr<void, std::function<void(void*)>>;

// Any thread may call, one at a time. Failures are GpuErrors, those of queued work at the latest from wait().
class Gpu {
 public:
  explicit Gpu(GpuInfo info, std::chrono::duration<double> patience = std::chrono::seconds(60));
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  const GpuInfo& info() const { return info_; }
  std::uint64_t free_bytes();

  // A plain device allocation, zeroed on the compute stream.
  GpuMemory allocate(std::size_t bytes);
  // Page-locked host memory, in the NUMA domain of the calling thread.
  GpuMemory allocate_pinned(std::size_t bytes);
  // Lets copies to and from `peer` go directly. False if they must pass through the host.
  bool reach(const Gpu& peer);

  // Queues a copy between any two of host memory and the memories of GPUs. Both must stay as they are until wait().
  void copy(void* to, const void* from, std::size_t bytes, Stream stream = Stream::compute);
  // What is queued on `later` from now on waits for what is on `earlier` now.
  void order(Stream earlier, Stream later);
  // Throws GpuHang when its patience runs out.
  void wait(Stream stream = Stream::compute);
  // From now on wait() leaves the core to others, and may return a tenth of a millisecond late.
  void sleep_while_waiting() { sleeps_ = true; }

  // For launching kernels: makes this the calling thread's GPU, and gives the compute stream's handle.
  void* select();
  // Throws if the last launch was refused.
  void check_launch();

 private:
  struct State;
  GpuInfo info_;
  std::unique_ptr<State> state_;
  bool sleeps_ = false;
};

}  // namespace shakedown
