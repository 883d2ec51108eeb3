#include "browser_gpu.h"

#include <algorithm>
#include <array>

#include "base/buffer.h"
#include "base/error.h"
#include "gpu/webgpu/webgpu.h"
#include "imports.h"

namespace sluice::web {
namespace {

using gpu::DeviceBuffer;

std::string last_text() {
  std::array<char, 1024> text{};
  return {text.data(), gpu_text(text.data(), text.size())};
}

bool is_ready(Status status, std::string_view doing) {
  if (status == Status::Failed)
    fail(ErrorKind::Backend, "WebGPU failed while {}: {}", doing, last_text());
  return status == Status::Ready;
}

// Something that TypeScript holds.
class Handle {
 public:
  explicit Handle(u32 id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { gpu_release(id_); }

  [[nodiscard]] u32 id() const { return id_; }

 private:
  u32 id_;
};

struct BrowserBuffer final : DeviceBuffer, Handle {
  using Handle::Handle;
};

u32 id_of(const DeviceBuffer& buffer) { return static_cast<const BrowserBuffer&>(buffer).id(); }

// No buffer reaches 4 GiB.
u32 word(u64 bytes) { return static_cast<u32>(bytes); }

class BrowserKernel final : public gpu::Kernel, public Handle {
 public:
  BrowserKernel(u32 id, u32 resident) : Handle(id), resident_(resident) {}

  bool poll() override { return is_ready(gpu_kernel_status(id()), "compiling a kernel"); }
  void wait() override {}
  [[nodiscard]] u32 resident_workgroups() const override { return resident_; }

 private:
  u32 resident_;
};

// WebGPU reports errors late, a full memory included, so they all surface when reads arrive.
class BrowserDevice final : public gpu::Device {
 public:
  BrowserDevice(const gpu::Limits& limits, bool software) : limits_(limits), software_(software) {}

  std::unique_ptr<DeviceBuffer> allocate(u64 bytes) override {
    if (bytes > limits_.buffer_bytes) return nullptr;
    return std::make_unique<BrowserBuffer>(gpu_allocate(word(bytes)));
  }
  std::unique_ptr<gpu::Kernel> compile(const gpu::KernelSource& source) override {
    constexpr const char* kSubgroups = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";
    const std::string text =
        (limits_.subgroups ? kSubgroups : "") + gpu::webgpu::translate(source, !software_);
    std::vector<u8> writable;
    writable.reserve(source.bindings.size());
    for (const gpu::Binding& binding : source.bindings)
      writable.push_back(binding.access == gpu::Binding::Access::Read ? 0 : 1);
    return std::make_unique<BrowserKernel>(
        gpu_compile(text.data(), text.size(), writable.data(), writable.size()),
        limits_.compute_units);
  }

  void write(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) override {
    gpu_write(id_of(to), word(offset), bytes.data(), bytes.size());
  }
  void copy(DeviceBuffer& to, u64 offset, const gpu::Extent& from) override {
    gpu_copy(id_of(to), word(offset), id_of(*from.buffer), word(from.offset), word(from.bytes));
  }
  void clear(DeviceBuffer& buffer, u64 bytes) override { gpu_clear(id_of(buffer), word(bytes)); }
  void launch(gpu::Kernel& kernel, const gpu::Launch& launch) override {
    std::vector<u32> buffers;
    buffers.reserve(launch.buffers.size());
    for (const DeviceBuffer* buffer : launch.buffers) buffers.push_back(id_of(*buffer));
    gpu_launch(static_cast<BrowserKernel&>(kernel).id(), launch.workgroups, buffers.data(),
               buffers.size(), launch.parameters.data(), launch.parameters.size());
  }

  void send(std::span<const gpu::Extent> reads) override {
    std::vector<StagedRead> staged;
    size_t total = 0;
    for (const auto& [buffer, offset, bytes] : reads) {
      staged.push_back({id_of(*buffer), word(offset), word(bytes)});
      total += word(bytes);
    }
    sent_.reset();
    arrived_.resize(total);
    sent_ = std::make_unique<Handle>(gpu_send(staged.data(), staged.size()));
  }
  bool is_done() noexcept override { return gpu_send_status(sent_->id()) != Status::Pending; }
  const std::byte* receive() override {
    if (is_ready(gpu_send_status(sent_->id()), "running a kernel"))
      gpu_receive(sent_->id(), arrived_.data());
    return arrived_.data();
  }

 private:
  gpu::Limits limits_;
  bool software_;
  std::unique_ptr<Handle> sent_;
  Buffer<std::byte> arrived_;
};

}  // namespace

std::vector<gpu::Adapter> find_adapters(Backend backend) {
  if (backend != Backend::WebGpu) fail(ErrorKind::Backend, "a browser has only WebGPU");
  OfferedGpu offered{};
  if (!gpu_describe(&offered)) fail(ErrorKind::Backend, "{}", last_text());
  const auto kind = static_cast<gpu::Adapter::Kind>(offered.kind);
  gpu::Limits limits =
      gpu::webgpu::with_untold_limits({.workgroup_threads = offered.workgroup_threads,
                                       .workgroup_bytes = offered.workgroup_bytes,
                                       .bindings = offered.bindings,
                                       .buffer_bytes = offered.buffer_bytes,
                                       .subgroups = offered.subgroups != 0},
                                      kind);
  if (offered.most_memory_mib != 0) limits.memory_bytes = u64{offered.most_memory_mib} << 20;
  const auto open = [limits, kind] {
    return std::make_unique<BrowserDevice>(limits, kind == gpu::Adapter::Kind::Software);
  };
  return {{last_text(), kind, limits, open}};
}

route::Rates in_browser(route::Rates rates) {
  // WebAssembly's vectors are a quarter as wide as those that the rates were measured with.
  rates.cpu.filter_ns *= 1.5;
  rates.cpu.reduce_ns *= 2;
  rates.cpu.update_ns *= 1.3;
  rates.cpu.operator_ns *= 1.5;
  rates.gpu.round_trip_us = std::max(rates.gpu.round_trip_us, gpu_round_trip_us());
  return rates;
}

}  // namespace sluice::web
