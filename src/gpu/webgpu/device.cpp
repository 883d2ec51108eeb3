#include <algorithm>
#include <atomic>
#include <cstring>

#include "base/error.h"
#include "gpu/background_build.h"
#include "gpu/webgpu/api.h"
#include "gpu/webgpu/webgpu.h"

namespace sluice::gpu::webgpu {
namespace {

// Every write to the queue has a cost, so a batch's parameters and small writes travel together.
constexpr size_t kInlineBytes = 256 << 10;
constexpr size_t kUniformAlignment = 256;

WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }

struct WebGpuBuffer final : DeviceBuffer {
  explicit WebGpuBuffer(Owned<WGPUBuffer> owned) : handle(std::move(owned)) {}

  Owned<WGPUBuffer> handle;
  mutable u64 batch = 0;  // The last to use it.
};

struct Pipeline {
  Owned<WGPUBindGroupLayout> layout;
  Owned<WGPUComputePipeline> handle;
};

// The layout is spelled out, because one that is inferred leaves out the bindings not in use.
Pipeline build_pipeline(const Api& api, WGPUDevice device, const KernelSource& source,
                        bool unrolled) {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  const auto add = [&entries](WGPUBufferBindingType type) {
    entries.push_back({.binding = static_cast<u32>(entries.size()),
                       .visibility = WGPUShaderStage_Compute,
                       .buffer = {.type = type}});
  };
  for (const Binding& binding : source.bindings) {
    add(binding.access == Binding::Access::Read ? WGPUBufferBindingType_ReadOnlyStorage
                                                : WGPUBufferBindingType_Storage);
  }
  add(WGPUBufferBindingType_Uniform);
  const WGPUBindGroupLayoutDescriptor group{.entryCount = entries.size(),
                                            .entries = entries.data()};
  Owned<WGPUBindGroupLayout> group_layout{api.wgpuDeviceCreateBindGroupLayout(device, &group),
                                          api.wgpuBindGroupLayoutRelease};
  WGPUBindGroupLayout only = group_layout.get();
  const WGPUPipelineLayoutDescriptor groups{.bindGroupLayoutCount = 1, .bindGroupLayouts = &only};
  const Owned<WGPUPipelineLayout> layout{api.wgpuDeviceCreatePipelineLayout(device, &groups),
                                         api.wgpuPipelineLayoutRelease};

  const std::string text = translate(source, unrolled);
  const WGPUShaderSourceWGSL wgsl{{.sType = WGPUSType_ShaderSourceWGSL}, view_of(text)};
  const WGPUShaderModuleDescriptor shader{.nextInChain = &wgsl.chain};
  const Owned<WGPUShaderModule> module{api.wgpuDeviceCreateShaderModule(device, &shader),
                                       api.wgpuShaderModuleRelease};
  check("compiling a kernel");
  const WGPUComputePipelineDescriptor compute{
      .layout = layout.get(),
      .compute = {.module = module.get(), .entryPoint = view_of("sluice_kernel")}};
  Pipeline pipeline{
      std::move(group_layout),
      {api.wgpuDeviceCreateComputePipeline(device, &compute), api.wgpuComputePipelineRelease}};
  check("compiling a kernel");
  return pipeline;
}

class WebGpuKernel final : public BackgroundBuild<Pipeline> {
 public:
  template <typename Build>
  WebGpuKernel(Build build, u32 resident)
      : BackgroundBuild(std::move(build)), resident_(resident) {}

  [[nodiscard]] u32 resident_workgroups() const override { return resident_; }

 private:
  u32 resident_;
};

// The device gets these limits and no more, so that exceeding one fails on any adapter.
Owned<WGPUDevice> request_device(const Api& api, WGPUAdapter adapter, const Limits& limits,
                                 LostFlag& lost) {
  WGPULimits required;
  std::memset(&required, 0xff, sizeof required);  // Undefined, and so the default.
  required.nextInChain = nullptr;
  required.maxComputeInvocationsPerWorkgroup = limits.workgroup_threads;
  required.maxComputeWorkgroupSizeX = limits.workgroup_threads;
  required.maxComputeWorkgroupStorageSize = limits.workgroup_bytes;
  required.maxStorageBuffersPerShaderStage = limits.bindings;
  required.maxStorageBufferBindingSize = limits.buffer_bytes;
  required.maxBufferSize = limits.buffer_bytes;
  const auto subgroups = static_cast<WGPUFeatureName>(WGPUNativeFeature_Subgroup);
  const WGPUDeviceDescriptor descriptor{
      .requiredFeatureCount = limits.subgroups ? 1U : 0U,
      .requiredFeatures = &subgroups,
      .requiredLimits = &required,
      .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                 .callback = note_loss,
                                 .userdata1 = &lost},
      .uncapturedErrorCallbackInfo = {.callback = note_error, .userdata1 = &lost}};

  // wgpu answers before it returns.
  WGPUDevice device = nullptr;
  const auto answer = [](WGPURequestDeviceStatus, WGPUDevice found, WGPUStringView message,
                         void* out, void*) {
    *static_cast<WGPUDevice*>(out) = found;
    if (found == nullptr) note_error(nullptr, WGPUErrorType_Unknown, message, nullptr, nullptr);
  };
  forget_failure();
  api.wgpuAdapterRequestDevice(adapter, &descriptor,
                               {.mode = WGPUCallbackMode_AllowSpontaneous,
                                .callback = answer,
                                .userdata1 = static_cast<void*>(&device)});
  check("opening the device");
  return {device, api.wgpuDeviceRelease};
}

// Commands gather in one encoder, a batch, until something needs them to start.
//
// wgpu ends the process if a lost device is polled, given commands or released. So once any other
// call has reported the loss, none of those is made.
class WebGpuDevice final : public Device {
 public:
  WebGpuDevice(WGPUAdapter adapter, const Limits& limits, bool software)
      : limits_(limits),
        software_(software),
        device_(request_device(api_, adapter, limits, lost_)),
        queue_(api_.wgpuDeviceGetQueue(device_.get()), api_.wgpuQueueRelease),
        inline_buffer_(
            make_buffer(WGPUBufferUsage_Uniform | WGPUBufferUsage_CopySrc, kInlineBytes)) {
    try {
      check("opening the device");
    } catch (const Error&) {
      abandon_if_lost();
      throw;
    }
  }
  ~WebGpuDevice() override { abandon_if_lost(); }

  std::unique_ptr<DeviceBuffer> allocate(u64 bytes) override {
    // Buffers that were released are freed only when the device is polled.
    poll();
    Owned<WGPUBuffer> buffer =
        make_buffer(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, bytes);
    if (ran_out_of_memory()) return nullptr;
    check("allocating device memory");
    return std::make_unique<WebGpuBuffer>(std::move(buffer));
  }
  // A software device gains little from unrolling, and takes several times as long to compile it.
  std::unique_ptr<Kernel> compile(const KernelSource& source) override {
    return std::make_unique<WebGpuKernel>(
        [this, source] { return build_pipeline(api_, device_.get(), source, !software_); },
        limits_.compute_units);
  }

  void write(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) override {
    if (bytes.size() <= kInlineBytes / 4) {
      const size_t place = add_inline(bytes);
      api_.wgpuCommandEncoderCopyBufferToBuffer(encoder(), inline_buffer_.get(), place, use(to),
                                                offset, bytes.size());
    } else {
      // A write to the queue runs ahead of the open batch.
      const auto& own = static_cast<const WebGpuBuffer&>(to);
      if (own.batch == batch_) start_batch();
      api_.wgpuQueueWriteBuffer(queue_.get(), own.handle.get(), offset, bytes.data(), bytes.size());
    }
    check("uploading");
  }
  void copy(DeviceBuffer& to, u64 offset, const Extent& from) override {
    api_.wgpuCommandEncoderCopyBufferToBuffer(encoder(), use(*from.buffer), from.offset, use(to),
                                              offset, from.bytes);
    check("copying");
  }
  void clear(DeviceBuffer& buffer, u64 bytes) override {
    api_.wgpuCommandEncoderClearBuffer(encoder(), use(buffer), 0, bytes);
    check("clearing memory");
  }

  void launch(Kernel& kernel, const Launch& launch) override {
    const size_t place = add_inline(std::as_bytes(launch.parameters));
    std::vector<WGPUBindGroupEntry> entries;
    for (const DeviceBuffer* buffer : launch.buffers)
      entries.push_back({.binding = static_cast<u32>(entries.size()),
                         .buffer = use(*buffer),
                         .size = WGPU_WHOLE_SIZE});
    entries.push_back({.binding = static_cast<u32>(entries.size()),
                       .buffer = inline_buffer_.get(),
                       .offset = place,
                       .size = inline_bytes_.size() - place});
    const Pipeline& pipeline = static_cast<WebGpuKernel&>(kernel).built();
    const WGPUBindGroupDescriptor descriptor{
        .layout = pipeline.layout.get(), .entryCount = entries.size(), .entries = entries.data()};
    const Owned<WGPUBindGroup> group{api_.wgpuDeviceCreateBindGroup(device_.get(), &descriptor),
                                     api_.wgpuBindGroupRelease};

    if (!pass_) pass_.reset(api_.wgpuCommandEncoderBeginComputePass(encoder(), nullptr));
    api_.wgpuComputePassEncoderSetPipeline(pass_.get(), pipeline.handle.get());
    api_.wgpuComputePassEncoderSetBindGroup(pass_.get(), 0, group.get(), 0, nullptr);
    api_.wgpuComputePassEncoderDispatchWorkgroups(pass_.get(), launch.workgroups, 1, 1);
    check("launching a kernel");
  }

  void send(std::span<const Extent> reads) override {
    if (map_status_ && *map_status_ == WGPUMapAsyncStatus_Success) {
      api_.wgpuBufferUnmap(staging_.get());
    } else {
      // An abandoned mapping keeps the old buffer.
      staging_ = make_buffer(WGPUBufferUsage_MapRead, kStagingBytes);
    }
    map_status_ = std::make_shared<std::atomic<int>>(0);
    // Without reads, a word is touched so that the mapping still waits for the batch.
    if (reads.empty()) api_.wgpuCommandEncoderClearBuffer(encoder(), staging_.get(), 0, 4);
    staged_bytes_ = reads.empty() ? 4 : 0;
    for (const auto& [buffer, offset, bytes] : reads) {
      api_.wgpuCommandEncoderCopyBufferToBuffer(encoder(), use(*buffer), offset, staging_.get(),
                                                staged_bytes_, bytes);
      staged_bytes_ += bytes;
    }
    start_batch();
    const auto mapped = [](WGPUMapAsyncStatus status, WGPUStringView, void* owner, void*) {
      **std::unique_ptr<MapStatus>(static_cast<MapStatus*>(owner)) = status;
    };
    api_.wgpuBufferMapAsync(staging_.get(), WGPUMapMode_Read, 0, staged_bytes_,
                            {.mode = WGPUCallbackMode_AllowSpontaneous,
                             .callback = mapped,
                             .userdata1 = new MapStatus(map_status_)});
    check("reading results");
  }
  bool is_done() noexcept override {
    if (*map_status_ == 0) poll();
    return *map_status_ != 0 || lost_;
  }
  const std::byte* receive() override {
    if (*map_status_ != WGPUMapAsyncStatus_Success) lost_ = true;
    if (lost_)
      fail(ErrorKind::Backend, "WebGPU failed while running a kernel: the device was lost");
    return static_cast<const std::byte*>(
        api_.wgpuBufferGetConstMappedRange(staging_.get(), 0, staged_bytes_));
  }

 private:
  // Zero until the staging buffer is mapped, or cannot be. The callback may outlive the device.
  using MapStatus = std::shared_ptr<std::atomic<int>>;

  void poll() const {
    if (!lost_) api_.wgpuDevicePoll(device_.get(), false, nullptr);
  }
  void abandon_if_lost() {
    if (!lost_) return;
    std::ignore = queue_.release();
    std::ignore = device_.release();
  }

  [[nodiscard]] Owned<WGPUBuffer> make_buffer(WGPUBufferUsage usage, u64 bytes) const {
    const WGPUBufferDescriptor descriptor{.usage = usage | WGPUBufferUsage_CopyDst, .size = bytes};
    return {api_.wgpuDeviceCreateBuffer(device_.get(), &descriptor), api_.wgpuBufferRelease};
  }

  [[nodiscard]] WGPUBuffer use(const DeviceBuffer& buffer) const {
    const auto& own = static_cast<const WebGpuBuffer&>(buffer);
    own.batch = batch_;
    return own.handle.get();
  }

  // Returns their place.
  size_t add_inline(std::span<const std::byte> bytes) {
    const size_t padded = ceil_div(bytes.size(), kUniformAlignment) * kUniformAlignment;
    if (inline_bytes_.size() + padded > kInlineBytes) start_batch();
    const size_t place = inline_bytes_.size();
    inline_bytes_.resize(place + padded);
    std::ranges::copy(bytes, &inline_bytes_[place]);
    return place;
  }

  // Launches in a row share a pass, which any other command ends.
  WGPUCommandEncoder encoder() {
    if (pass_) api_.wgpuComputePassEncoderEnd(pass_.get());
    pass_.reset();
    if (!encoder_) encoder_.reset(api_.wgpuDeviceCreateCommandEncoder(device_.get(), nullptr));
    return encoder_.get();
  }

  // wgpu ends the process if it is given commands that failed, so they are checked first.
  void start_batch() {
    if (!inline_bytes_.empty())
      api_.wgpuQueueWriteBuffer(queue_.get(), inline_buffer_.get(), 0, inline_bytes_.data(),
                                inline_bytes_.size());
    const Owned<WGPUCommandBuffer> commands{api_.wgpuCommandEncoderFinish(encoder(), nullptr),
                                            api_.wgpuCommandBufferRelease};
    encoder_.reset();
    inline_bytes_.clear();
    ++batch_;
    check("preparing commands");
    if (lost_)
      fail(ErrorKind::Backend, "WebGPU failed while preparing commands: the device was lost");
    WGPUCommandBuffer only = commands.get();
    api_.wgpuQueueSubmit(queue_.get(), 1, &only);
  }

  const Api& api_ = Api::get();
  Limits limits_;
  bool software_;
  LostFlag lost_ = false;
  Owned<WGPUDevice> device_;
  Owned<WGPUQueue> queue_;
  Owned<WGPUBuffer> inline_buffer_;
  Owned<WGPUBuffer> staging_{nullptr, api_.wgpuBufferRelease};
  Owned<WGPUCommandEncoder> encoder_{nullptr, api_.wgpuCommandEncoderRelease};
  Owned<WGPUComputePassEncoder> pass_{nullptr, api_.wgpuComputePassEncoderRelease};
  u64 batch_ = 1;
  std::vector<std::byte> inline_bytes_;
  size_t staged_bytes_ = 0;
  MapStatus map_status_;
};

}  // namespace

std::unique_ptr<Device> open_device(WGPUAdapter handle, const Limits& limits, bool software) {
  return std::make_unique<WebGpuDevice>(handle, limits, software);
}

}  // namespace sluice::gpu::webgpu
