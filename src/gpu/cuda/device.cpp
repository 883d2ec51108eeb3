#include <algorithm>
#include <array>
#include <optional>

#include "gpu/background_build.h"
#include "gpu/cuda/cuda.h"
#include "gpu/cuda/driver.h"
#include "gpu/cuda/toolchain.h"
#include "gpu/staging.h"

namespace sluice::gpu::cuda {
namespace {

// Makes a context the thread's own while it lives. The caller may be using another, as PyTorch
// does for each device, and gets that back.
class Entered {
 public:
  Entered(const Driver& driver, Handle context) : driver_(driver), context_(context) {
    driver.get_context(&callers_);
    if (callers_ != context_) driver.set_context(context_);
  }
  Entered(const Entered&) = delete;
  Entered& operator=(const Entered&) = delete;
  ~Entered() {
    if (callers_ != context_) driver_.set_context(callers_);
  }

  const Driver* operator->() const { return &driver_; }

 private:
  const Driver& driver_;
  Handle context_;
  Handle callers_ = nullptr;
};

// One of the process's devices, with its context once that is open.
struct Context {
  // Any thread may be the caller.
  [[nodiscard]] Entered enter() const { return {driver, handle}; }
  [[nodiscard]] u32 attribute(DeviceAttribute which) const {
    int value = 0;
    driver.check(driver.device_attribute(&value, which, device), "reading the device's limits");
    return static_cast<u32>(value);
  }
  [[nodiscard]] int capability() const {
    return static_cast<int>((10 * attribute(kCapabilityMajor)) + attribute(kCapabilityMinor));
  }

  const Driver& driver;
  std::optional<Toolchain> toolchain;
  int device = 0;
  Handle handle = nullptr;
};

class CudaBuffer final : public DeviceBuffer {
 public:
  CudaBuffer(const Context& context, Handle stream, Address address)
      : context_(context), stream_(stream), address_(address) {}
  ~CudaBuffer() override {
    const Entered driver = context_.enter();
    driver->await_stream(stream_);
    driver->release(address_);
  }

  static Address address_of(const DeviceBuffer& buffer) {
    return static_cast<const CudaBuffer&>(buffer).address_;
  }

 private:
  const Context& context_;
  Handle stream_;
  Address address_;
};

class CudaBlock final : public PinnedBlock {
 public:
  CudaBlock(const Context& context, Handle stream, void* memory)
      : context_(context), stream_(stream), memory_(memory) {}
  ~CudaBlock() override {
    const Entered driver = context_.enter();
    driver->await_stream(stream_);
    if (uploaded_ != nullptr) driver->destroy_event(uploaded_);
    driver->release_pinned(memory_);
  }

  std::byte* data() override { return static_cast<std::byte*>(memory_); }
  void upload(DeviceBuffer& to, u64 offset, size_t bytes) override {
    constexpr unsigned kUntimed = 2;
    const Entered driver = context_.enter();
    if (uploaded_ == nullptr) check(driver->create_event(&uploaded_, kUntimed));
    check(driver->copy_in(CudaBuffer::address_of(to) + offset, memory_, bytes, stream_));
    check(driver->record_event(uploaded_, stream_));
  }
  void await_upload() override {
    if (uploaded_ != nullptr) check(context_.enter()->await_event(uploaded_));
  }

 private:
  void check(Status status) const { context_.driver.check(status, "uploading"); }

  const Context& context_;
  Handle stream_;
  void* memory_;
  Handle uploaded_ = nullptr;
};

class CudaKernel final : public BackgroundBuild<std::string> {
 public:
  CudaKernel(const Context& context, Handle stream, const KernelSource& source)
      : context_(context),
        stream_(stream),
        threads_(source.threads),
        shared_bytes_(4 * source.workgroup_words()),
        text_(translate(source)) {
    std::optional<std::string> stored = context.toolchain->cache().find(text_);
    was_stored_ = stored.has_value();
    was_stored_ ? start([binary = std::move(*stored)] { return binary; }) : compile();
  }
  ~CudaKernel() override {
    if (module_ == nullptr) return;
    const Entered driver = context_.enter();
    driver->await_stream(stream_);
    driver->unload_module(module_);
  }

  bool poll() override {
    if (resident_ != 0) return true;
    if (!BackgroundBuild::poll()) return false;
    try {
      load();
      return true;
    } catch (const Error&) {
      if (module_ != nullptr || !std::exchange(was_stored_, false)) throw;
      compile();  // The driver refuses what was stored, so that is replaced.
      return false;
    }
  }
  [[nodiscard]] bool was_stored() const override { return was_stored_; }
  [[nodiscard]] u32 resident_workgroups() const override { return resident_; }

  void launch(u32 workgroups, void** arguments) const {
    context_.driver.check(context_.enter()->launch(function_, workgroups, 1, 1, threads_, 1, 1,
                                                   shared_bytes_, stream_, arguments, nullptr),
                          "launching a kernel");
  }

 private:
  void compile() {
    start([&toolchain = *context_.toolchain, text = std::move(text_)] {
      return toolchain.compile(text);
    });
  }

  void load() {
    constexpr int kMostDynamicSharedBytes = 8;
    const Entered entered = context_.enter();
    const Driver& driver = context_.driver;
    const auto check = [&](Status status) { driver.check(status, "loading a kernel"); };
    if (module_ == nullptr) check(driver.load_module(&module_, built().data()));
    check(driver.get_function(&function_, module_, "sluice_kernel"));
    check(driver.set_function_attribute(function_, kMostDynamicSharedBytes,
                                        static_cast<int>(shared_bytes_)));
    int each = 0;
    check(driver.blocks_per_multiprocessor(&each, function_, static_cast<int>(threads_),
                                           shared_bytes_));
    resident_ = static_cast<u32>(std::max(each, 1)) * context_.attribute(kMultiprocessors);
  }

  const Context& context_;
  Handle stream_;
  u32 threads_;
  u32 shared_bytes_;
  std::string text_;
  bool was_stored_ = false;
  Handle module_ = nullptr;
  Handle function_ = nullptr;
  u32 resident_ = 0;
};

class CudaDevice final : public Device {
 public:
  // The context is never released, because making one takes a second.
  explicit CudaDevice(const Context& context) : context_(context) {
    constexpr unsigned kNonBlocking = 1;
    const Driver& driver = context.driver;
    const auto check = [&](Status status) { driver.check(status, "opening the device"); };
    check(driver.retain_context(&context_.handle, context.device));
    const Entered entered = context_.enter();
    check(driver.create_stream(&stream_, kNonBlocking));
    staging_.emplace([this](size_t bytes) { return pin(bytes); });
  }
  ~CudaDevice() override {
    const Entered driver = context_.enter();
    staging_.reset();
    driver->destroy_stream(stream_);
  }

  std::unique_ptr<DeviceBuffer> allocate(u64 bytes) override {
    Address address = 0;
    const Status status = context_.enter()->allocate(&address, static_cast<size_t>(bytes));
    if (status == kOutOfMemory) return nullptr;
    context_.driver.check(status, "allocating device memory");
    return std::make_unique<CudaBuffer>(context_, stream_, address);
  }
  std::unique_ptr<Kernel> compile(const KernelSource& source) override {
    return std::make_unique<CudaKernel>(context_, stream_, source);
  }
  [[nodiscard]] bool has_stored(const KernelSource& source) const override {
    const KernelCache& cache = context_.toolchain->cache();
    return cache.is_enabled() && cache.may_hold(translate(source));
  }

  void write(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) override {
    if (staging_->upload(to, offset, bytes)) return;
    // The driver has copied pageable memory by the time that it returns.
    const Address address = CudaBuffer::address_of(to) + offset;
    context_.driver.check(context_.enter()->copy_in(address, bytes.data(), bytes.size(), stream_),
                          "uploading");
  }
  void copy(DeviceBuffer& to, u64 offset, const Extent& from) override {
    context_.driver.check(context_.enter()->copy(CudaBuffer::address_of(to) + offset,
                                                 CudaBuffer::address_of(*from.buffer) + from.offset,
                                                 static_cast<size_t>(from.bytes), stream_),
                          "copying");
  }
  void clear(DeviceBuffer& buffer, u64 bytes) override {
    const Address address = CudaBuffer::address_of(buffer);
    context_.driver.check(
        context_.enter()->fill(address, 0, static_cast<size_t>(bytes / 4), stream_),
        "clearing memory");
  }
  void launch(Kernel& kernel, const Launch& launch) override {
    std::vector<Address> addresses(launch.buffers.size());
    std::vector<void*> arguments;
    for (size_t i = 0; i < addresses.size(); ++i) {
      addresses[i] = CudaBuffer::address_of(*launch.buffers[i]);
      arguments.push_back(&addresses[i]);
    }
    arguments.push_back(const_cast<u32*>(launch.parameters.data()));
    static_cast<CudaKernel&>(kernel).launch(launch.workgroups, arguments.data());
  }

  void send(std::span<const Extent> reads) override {
    std::byte* to = staging_->landing();
    for (const auto& [buffer, offset, bytes] : reads) {
      const Address from = CudaBuffer::address_of(*buffer) + offset;
      context_.driver.check(
          context_.enter()->copy_out(to, from, static_cast<size_t>(bytes), stream_),
          "reading results");
      to += bytes;
    }
    status_ = kNotReady;
  }
  bool is_done() noexcept override {
    if (status_ == kNotReady) status_ = context_.enter()->query_stream(stream_);
    return status_ != kNotReady;
  }
  const std::byte* receive() override {
    context_.driver.check(status_, "running a kernel");
    return staging_->landing();
  }
  Staging* staging() override { return &*staging_; }

 private:
  std::unique_ptr<PinnedBlock> pin(size_t bytes) {
    void* memory = nullptr;
    const Status status = context_.enter()->allocate_pinned(&memory, bytes);
    if (status == kOutOfMemory) return nullptr;
    context_.driver.check(status, "pinning memory");
    return std::make_unique<CudaBlock>(context_, stream_, memory);
  }

  Context context_;
  Handle stream_ = nullptr;
  std::optional<Staging> staging_;
  Status status_ = 0;
};

Adapter adapter_for(Context context) {
  const Driver& driver = context.driver;
  std::array<char, 256> name{};
  size_t memory = 0;
  driver.check(driver.device_name(name.data(), name.size(), context.device), "naming the device");
  driver.check(driver.device_memory(&memory, context.device), "reading the device's limits");
  int version = 0;
  driver.check(driver.version(&version), "reading the driver's version");
  std::string problem;
  try {
    context.toolchain.emplace(context.capability(), version);
  } catch (const Error& error) {
    problem = error.what();
  }
  return {name.data(),
          context.attribute(kIntegrated) != 0 ? Adapter::Kind::Integrated : Adapter::Kind::Discrete,
          {.compute_units = context.attribute(kMultiprocessors),
           .workgroup_threads = context.attribute(kMostThreadsPerBlock),
           .workgroup_bytes = context.attribute(kMostSharedBytesPerBlock),
           .bindings = 256,
           .buffer_bytes = std::min<u64>(memory, u64{16} << 30),
           .memory_bytes = memory,
           .f64 = true,
           .wide_atomics = true,
           .subgroups = context.capability() >= 80,
           .match_any = context.capability() >= 70},
          [context] { return std::make_unique<CudaDevice>(context); },
          problem};
}

}  // namespace

std::vector<Adapter> find_adapters() {
  static const Driver kDriver;
  const Driver& driver = kDriver;
  const Status started = driver.init(0);
  try {
    driver.check(started, "starting");
  } catch (const Error& error) {
    if (started == kNoDevice || started == kStubLibrary) throw;
    // As after an upgrade of the driver without a restart.
    return {{.name = "NVIDIA's driver", .problem = error.what()}};
  }
  int count = 0;
  driver.check(driver.count_devices(&count), "looking for a device");
  std::vector<Adapter> adapters;
  for (int index = 0; index < count; ++index) {
    Context context{driver};
    driver.check(driver.get_device(&context.device, index), "looking for a device");
    adapters.push_back(adapter_for(context));
  }
  return adapters;
}

}  // namespace sluice::gpu::cuda
