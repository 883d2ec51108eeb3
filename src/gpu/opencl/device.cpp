#include <map>
#include <mutex>
#include <optional>

#include "base/buffer.h"
#include "gpu/background_build.h"
#include "gpu/opencl/api.h"
#include "gpu/opencl/builder.h"
#include "gpu/opencl/opencl.h"
#include "gpu/staging.h"

namespace sluice::gpu::opencl {
namespace {

struct OpenClBuffer final : DeviceBuffer {
  explicit OpenClBuffer(Owned<cl_mem> owned) : handle(std::move(owned)) {}

  Owned<cl_mem> handle;
};

cl_mem handle_of(const DeviceBuffer& buffer) {
  return static_cast<const OpenClBuffer&>(buffer).handle.get();
}

// Kept to the end of the process, because making one is slow and takes device memory.
cl_context context_of(const Api& api, cl_device_id id) {
  static std::mutex mutex;
  static auto& contexts = *new std::map<cl_device_id, cl_context>;
  const std::scoped_lock lock(mutex);
  cl_context& context = contexts[id];
  cl_int status = CL_SUCCESS;
  if (context == nullptr) context = api.clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status);
  check(status, "opening the device");
  return context;
}

class OpenClBlock final : public PinnedBlock {
 public:
  OpenClBlock(cl_command_queue queue, Owned<cl_mem> buffer, void* mapped)
      : queue_(queue), buffer_(std::move(buffer)), mapped_(mapped) {}
  ~OpenClBlock() override {
    api_.clEnqueueUnmapMemObject(queue_, buffer_.get(), mapped_, 0, nullptr, nullptr);
    api_.clFinish(queue_);
  }

  std::byte* data() override { return static_cast<std::byte*>(mapped_); }
  void upload(DeviceBuffer& to, u64 offset, size_t bytes) override {
    cl_event end = nullptr;
    check(api_.clEnqueueWriteBuffer(queue_, handle_of(to), CL_FALSE, offset, bytes, mapped_, 0,
                                    nullptr, &end),
          "uploading");
    uploaded_.reset(end);
    check(api_.clFlush(queue_), "uploading");
  }
  void await_upload() override {
    if (cl_event end = uploaded_.get()) check(api_.clWaitForEvents(1, &end), "uploading");
  }

 private:
  const Api& api_ = Api::get();
  cl_command_queue queue_;
  Owned<cl_mem> buffer_;
  void* mapped_;
  Owned<cl_event> uploaded_{nullptr, api_.clReleaseEvent};
};

class OpenClKernel final : public BackgroundBuild<Owned<cl_kernel>> {
 public:
  OpenClKernel(const Builder& builder, std::string text, u32 threads, u32 compute_units)
      : threads_(threads), compute_units_(compute_units) {
    std::optional<std::string> stored = builder.cache().find(text);
    was_stored_ = stored.has_value();
    start([&builder, text = std::move(text), stored = std::move(stored)] {
      return builder.build(text, stored);
    });
  }

  [[nodiscard]] bool was_stored() const override { return was_stored_; }
  [[nodiscard]] u32 threads() const { return threads_; }
  // OpenCL does not tell how many threads a compute unit holds. Few hold more than 2,048.
  [[nodiscard]] u32 resident_workgroups() const override {
    return compute_units_ * (2048 / threads_);
  }

 private:
  u32 threads_;
  u32 compute_units_;
  bool was_stored_ = false;
};

class OpenClDevice final : public Device {
 public:
  OpenClDevice(cl_device_id id, const Limits& limits, bool software)
      : id_(id), limits_(limits), software_(software) {
    cl_int status = CL_SUCCESS;
    queue_.reset(api_.clCreateCommandQueue(context_, id, 0, &status));
    check(status, "opening the device");
    staging_.emplace([this](size_t bytes) { return pin(bytes); });
  }
  ~OpenClDevice() override { api_.clFinish(queue_.get()); }

  std::unique_ptr<DeviceBuffer> allocate(u64 bytes) override {
    cl_int status = CL_SUCCESS;
    Owned<cl_mem> memory{api_.clCreateBuffer(context_, CL_MEM_READ_WRITE,
                                             static_cast<size_t>(bytes), nullptr, &status),
                         api_.clReleaseMemObject};
    // A driver may find the memory only when it is first used.
    if (status == CL_SUCCESS) status = fill(memory.get(), 4);
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES) return nullptr;
    check(status, "allocating device memory");
    return std::make_unique<OpenClBuffer>(std::move(memory));
  }
  std::unique_ptr<Kernel> compile(const KernelSource& source) override {
    return std::make_unique<OpenClKernel>(builder_, text_of(source), source.threads,
                                          limits_.compute_units);
  }
  [[nodiscard]] bool has_stored(const KernelSource& source) const override {
    return builder_.cache().is_enabled() && builder_.cache().may_hold(text_of(source));
  }

  void write(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) override {
    if (staging_->upload(to, offset, bytes)) return;
    // A write that does not block reads its bytes later, so they are copied.
    const Buffer<std::byte>& kept = writes_.emplace_back(bytes.begin(), bytes.end());
    check(api_.clEnqueueWriteBuffer(queue_.get(), handle_of(to), CL_FALSE, offset, kept.size(),
                                    kept.data(), 0, nullptr, nullptr),
          "uploading");
  }
  void copy(DeviceBuffer& to, u64 offset, const Extent& from) override {
    check(api_.clEnqueueCopyBuffer(queue_.get(), handle_of(*from.buffer), handle_of(to),
                                   from.offset, offset, from.bytes, 0, nullptr, nullptr),
          "copying");
  }
  void clear(DeviceBuffer& buffer, u64 bytes) override {
    check(fill(handle_of(buffer), bytes), "clearing memory");
  }

  void launch(Kernel& kernel, const Launch& launch) override {
    const auto& own = static_cast<const OpenClKernel&>(kernel);
    cl_kernel handle = own.built().get();
    cl_uint index = 0;
    for (const DeviceBuffer* buffer : launch.buffers) {
      cl_mem memory = handle_of(*buffer);
      check(api_.clSetKernelArg(handle, index++, sizeof(cl_mem), static_cast<const void*>(&memory)),
            "launching a kernel");
    }
    check(api_.clSetKernelArg(handle, index, launch.parameters.size_bytes(),
                              launch.parameters.data()),
          "launching a kernel");
    const size_t threads = own.threads();
    const size_t all_threads = threads * launch.workgroups;
    check(api_.clEnqueueNDRangeKernel(queue_.get(), handle, 1, nullptr, &all_threads, &threads, 0,
                                      nullptr, nullptr),
          "launching a kernel");
  }

  void send(std::span<const Extent> reads) override {
    std::byte* to = staging_->landing();
    for (const auto& [buffer, offset, bytes] : reads) {
      check(api_.clEnqueueReadBuffer(queue_.get(), handle_of(*buffer), CL_FALSE, offset, bytes, to,
                                     0, nullptr, nullptr),
            "reading results");
      to += bytes;
    }
    cl_event end = nullptr;
    check(api_.clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &end), "submitting commands");
    end_.reset(end);
    status_ = CL_QUEUED;
    check(api_.clFlush(queue_.get()), "submitting commands");
  }
  // The states of a command count down to complete, and errors are below that.
  bool is_done() noexcept override {
    if (status_ <= CL_COMPLETE) return true;
    const cl_int asked = api_.clGetEventInfo(end_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS,
                                             sizeof status_, &status_, nullptr);
    if (asked != CL_SUCCESS) status_ = asked;
    return status_ <= CL_COMPLETE;
  }
  const std::byte* receive() override {
    check(status_, "running a kernel");
    writes_.clear();
    return staging_->landing();
  }
  Staging* staging() override { return &*staging_; }

 private:
  // Mapping such a buffer is OpenCL's way to pinned memory.
  std::unique_ptr<PinnedBlock> pin(size_t bytes) {
    Owned<cl_mem> buffer{
        api_.clCreateBuffer(context_, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, nullptr),
        api_.clReleaseMemObject};
    if (!buffer) return nullptr;
    void* const mapped =
        api_.clEnqueueMapBuffer(queue_.get(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                bytes, 0, nullptr, nullptr, nullptr);
    if (mapped == nullptr) return nullptr;
    return std::make_unique<OpenClBlock>(queue_.get(), std::move(buffer), mapped);
  }

  // A software device gains little from unrolling, and takes several times as long to compile it.
  [[nodiscard]] std::string text_of(const KernelSource& source) const {
    return translate(source, limits_.f64, !software_);
  }

  cl_int fill(cl_mem memory, u64 bytes) {
    constexpr u32 kZero = 0;
    return api_.clEnqueueFillBuffer(queue_.get(), memory, &kZero, sizeof kZero, 0, bytes, 0,
                                    nullptr, nullptr);
  }

  const Api& api_ = Api::get();
  cl_device_id id_;
  Limits limits_;
  bool software_;
  cl_context context_ = context_of(api_, id_);
  Builder builder_{context_, id_};
  Owned<cl_command_queue> queue_{nullptr, api_.clReleaseCommandQueue};
  Owned<cl_event> end_{nullptr, api_.clReleaseEvent};
  std::optional<Staging> staging_;
  std::vector<Buffer<std::byte>> writes_;
  cl_int status_ = CL_COMPLETE;
};

}  // namespace

std::unique_ptr<Device> open_device(cl_device_id id, const Limits& limits, bool software) {
  return std::make_unique<OpenClDevice>(id, limits, software);
}

}  // namespace sluice::gpu::opencl
