// A build without the CUDA Toolkit sees no GPU, so no Gpu is ever made.
#include "platform/gpu/gpu.hpp"

namespace shakedown {
namespace {

constexpr const char* kWhy = "this program was built without CUDA";

[[noreturn]] void refuse() { throw GpuError(kWhy); }

}  // namespace

VisibleGpus visible_gpus() { return {.why_none = kWhy, .built_with_cuda = false}; }

struct Gpu::State {};

// NOLINTBEGIN(readability-convert-member-functions-to-static, readability-named-parameter)
Gpu::Gpu(GpuInfo info, std::chrono::duration<double>) : info_(std::move(info)) { refuse(); }
Gpu::~Gpu() = default;
std::uint64_t Gpu::free_bytes() { refuse(); }
GpuMemory Gpu::allocate(std::size_t) { refuse(); }
GpuMemory Gpu::allocate_pinned(std::size_t) { refuse(); }
bool Gpu::reach(const Gpu&) { refuse(); }
void Gpu::copy(void*, const void*, std::size_t, Stream) { refuse(); }
void Gpu::order(Stream, Stream) { refuse(); }
void Gpu::wait(Stream) { refuse(); }
void* Gpu::select() { refuse(); }
void Gpu::check_launch() { refuse(); }
// NOLINTEND(readability-convert-member-functions-to-static, readability-named-parameter)

}  // namespace shakedown
