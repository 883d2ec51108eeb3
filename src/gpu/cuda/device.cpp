#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <future>

#include "gpu/cuda/cuda.h"
#include "gpu/cuda/driver.h"

namespace sluice::gpu::cuda {
namespace {

constexpr size_t kStagingBytes = size_t{8} << 20;

// The process's device. Its context is kept to the end, because making one takes a second.
struct Context {
  Context() {
    driver.check(driver.init(0), "starting");
    driver.check(driver.get_device(&device, 0), "looking for a device");
    driver.check(driver.retain_context(&handle, device), "opening the device");
  }

  // Any thread may be the caller.
  [[nodiscard]] const Driver& enter() const {
    driver.set_context(handle);
    return driver;
  }
  [[nodiscard]] u32 attribute(DeviceAttribute which) const {
    int value = 0;
    driver.check(driver.device_attribute(&value, which, device), "reading the device's limits");
    return static_cast<u32>(value);
  }

  Driver driver;
  Compiler compiler;
  int device = 0;
  Handle handle = nullptr;
};

class CudaBuffer final : public DeviceBuffer {
 public:
  CudaBuffer(const Context& context, Handle stream, u64 bytes)
      : context_(context), stream_(stream) {
    context.driver.check(context.enter().allocate(&address_, static_cast<size_t>(bytes)),
                         "allocating device memory");
  }
  ~CudaBuffer() override {
    context_.enter().await_stream(stream_);
    context_.driver.release(address_);
  }

  static Address address_of(const DeviceBuffer& buffer) {
    return static_cast<const CudaBuffer&>(buffer).address_;
  }

 private:
  const Context& context_;
  Handle stream_;
  Address address_ = 0;
};

class CudaKernel final : public Kernel {
 public:
  CudaKernel(const Context& context, Handle stream, const KernelSource& source)
      : context_(context),
        stream_(stream),
        threads_(source.threads),
        shared_bytes_(4 * source.workgroup_words()) {
    const auto capability = static_cast<int>((10 * context.attribute(kCapabilityMajor)) +
                                             context.attribute(kCapabilityMinor));
    binary_ = std::async(std::launch::async, [&context, text = translate(source), capability] {
      return context.compiler.compile(text, capability);
    });
  }
  ~CudaKernel() override {
    if (module_ == nullptr) return;
    context_.enter().await_stream(stream_);
    context_.driver.unload_module(module_);
  }

  bool poll() override {
    if (resident_ != 0) return true;
    if (binary_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
    load();
    return true;
  }
  void wait() override { binary_.wait_for(std::chrono::milliseconds(2)); }
  [[nodiscard]] u32 resident_workgroups() const override { return resident_; }

  void launch(u32 workgroups, void** arguments) const {
    context_.driver.check(context_.enter().launch(function_, workgroups, 1, 1, threads_, 1, 1,
                                                  shared_bytes_, stream_, arguments, nullptr),
                          "launching a kernel");
  }

 private:
  void load() {
    constexpr int kMostDynamicSharedBytes = 8;
    const Driver& driver = context_.enter();
    const auto check = [&](Status status) { driver.check(status, "loading a kernel"); };
    if (module_ == nullptr) check(driver.load_module(&module_, binary_.get().data()));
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
  std::shared_future<std::vector<char>> binary_;
  Handle module_ = nullptr;
  Handle function_ = nullptr;
  u32 resident_ = 0;
};

// Reads arrive in pinned memory, a bufferful at a time, and reach their destinations only in
// `poll`. So an abandoned read writes nothing to memory that its owner has freed.
class Submission final : public Pending {
 public:
  Submission(const Context& context, Handle stream, std::byte* staging, std::vector<Readback> reads)
      : context_(context), stream_(stream), staging_(staging), reads_(std::move(reads)) {
    request_more();
  }

  bool poll() override {
    const Status now = status();
    if (now == kNotReady) return false;
    context_.driver.check(now, "running a kernel");
    const std::byte* arrived = staging_;
    for (const std::span<std::byte> to : std::exchange(requested_, {})) {
      std::memcpy(to.data(), arrived, to.size());
      arrived += to.size();
    }
    request_more();
    return requested_.empty();
  }

  // Most queries end sooner than a sleeping thread would wake.
  void wait() override {
    const auto now = std::chrono::steady_clock::now;
    const auto deadline = now() + std::chrono::milliseconds(2);
    while (status() == kNotReady && now() < deadline) {
    }
  }

 private:
  [[nodiscard]] Status status() const { return context_.enter().query_stream(stream_); }

  void request_more() {
    size_t used = 0;
    for (Readback& read : reads_) {
      const size_t bytes = std::min(read.to.size(), kStagingBytes - used);
      if (bytes == 0) continue;
      const Address from = CudaBuffer::address_of(*read.from) + read.offset;
      context_.driver.check(context_.enter().copy_out(staging_ + used, from, bytes, stream_),
                            "reading results");
      requested_.push_back(read.to.first(bytes));
      read = {read.from, read.offset + bytes, read.to.subspan(bytes)};
      used += bytes;
    }
  }

  const Context& context_;
  Handle stream_;
  std::byte* staging_;
  std::vector<Readback> reads_;  // What has yet to be requested.
  std::vector<std::span<std::byte>> requested_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(const Context& context) : context_(context) {
    constexpr unsigned kNonBlocking = 1;
    const Driver& driver = context.enter();
    const auto check = [&](Status status) { driver.check(status, "opening the device"); };
    std::array<char, 256> name{};
    check(driver.device_name(name.data(), name.size(), context.device));
    name_ = name.data();
    size_t memory = 0;
    check(driver.device_memory(&memory, context.device));
    limits_ = {.compute_units = context.attribute(kMultiprocessors),
               .workgroup_threads = context.attribute(kMostThreadsPerBlock),
               .workgroup_bytes = context.attribute(kMostSharedBytesPerBlock),
               .argument_bytes = 4096,
               .memory_bytes = memory,
               .f64 = true,
               .wide_atomics = true};
    check(driver.create_stream(&stream_, kNonBlocking));
    check(driver.allocate_pinned(&staging_, kStagingBytes));
  }
  ~CudaDevice() override {
    const Driver& driver = context_.enter();
    driver.await_stream(stream_);
    driver.release_pinned(staging_);
    driver.destroy_stream(stream_);
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const Limits& limits() const override { return limits_; }

  std::unique_ptr<DeviceBuffer> allocate(u64 bytes) override {
    return std::make_unique<CudaBuffer>(context_, stream_, bytes);
  }
  std::unique_ptr<Kernel> compile(const KernelSource& source) override {
    return std::make_unique<CudaKernel>(context_, stream_, source);
  }

  // The driver has copied pageable memory by the time that it returns.
  void write(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) override {
    const Address address = CudaBuffer::address_of(to) + offset;
    context_.driver.check(context_.enter().copy_in(address, bytes.data(), bytes.size(), stream_),
                          "uploading");
  }
  void clear(DeviceBuffer& buffer, u64 bytes) override {
    const Address address = CudaBuffer::address_of(buffer);
    context_.driver.check(
        context_.enter().fill(address, 0, static_cast<size_t>(bytes / 4), stream_),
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
  std::unique_ptr<Pending> submit(std::vector<Readback> reads) override {
    return std::make_unique<Submission>(context_, stream_, static_cast<std::byte*>(staging_),
                                        std::move(reads));
  }

 private:
  const Context& context_;
  std::string name_;
  Limits limits_;
  Handle stream_ = nullptr;
  void* staging_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_device() {
  static const Context kContext;
  return std::make_unique<CudaDevice>(kContext);
}

}  // namespace sluice::gpu::cuda
