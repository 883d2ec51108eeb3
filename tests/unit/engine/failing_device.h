#pragma once

#include <atomic>
#include <climits>
#include <list>

#include "base/error.h"
#include "gpu/adapters.h"

namespace sluice::gpu {

// One real device that any number of connections open, and that fails at a chosen call. It keeps
// its kernels, so that opening it again is quick.
class FailingGpu {
 public:
  enum class Fault : u8 { Lost, OutOfMemory, DropsALaunch, DropsLaunches };

  FailingGpu() : adapter_(choose_adapter(Backend::Cuda)), inner_(adapter_.open()) {}

  // Counts calls from here. From that one on each fails, or each allocation does. Or else that
  // launch is skipped without an error, alone or with all that follow.
  void fail_from(int call, Fault fault = Fault::Lost) {
    fault_ = fault;
    calls_left_ = call;
    first_failure_ = "";
  }
  void repair() { fail_from(INT_MAX); }
  [[nodiscard]] std::string first_failure() const { return first_failure_.load(); }

  [[nodiscard]] std::vector<Adapter> find(Backend backend) {
    if (backend != Backend::Cuda) fail(ErrorKind::Backend, "it is not under test");
    Adapter adapter = adapter_;
    adapter.limits.bindings = 4;  // So that columns share one, and are copied.
    adapter.open = [this] {
      enter("open");
      return std::make_unique<Proxy>(*this);
    };
    return {adapter};
  }

 private:
  struct KernelProxy final : Kernel {
    KernelProxy(FailingGpu& owner, Kernel& kept) : owner(owner), kept(kept) {}
    bool poll() override {
      if (!kept.poll()) return false;
      owner.enter("load");
      return true;
    }
    void wait() override { kept.wait(); }
    [[nodiscard]] u32 resident_workgroups() const override { return kept.resident_workgroups(); }

    FailingGpu& owner;
    Kernel& kept;
  };

  struct Proxy final : Device {
    explicit Proxy(FailingGpu& owner) : owner(owner) {}
    std::unique_ptr<DeviceBuffer> allocate(u64 bytes) override {
      if (owner.fault_ == Fault::OutOfMemory && owner.is_due("allocate")) return nullptr;
      return owner.enter("allocate").allocate(bytes);
    }
    std::unique_ptr<Kernel> compile(const KernelSource& source) override {
      owner.enter("compile");
      return std::make_unique<KernelProxy>(owner, owner.kernel_for(source));
    }
    void write(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) override {
      owner.enter("write").write(to, offset, bytes);
    }
    void copy(DeviceBuffer& to, u64 offset, const Extent& from) override {
      owner.enter("copy").copy(to, offset, from);
    }
    void clear(DeviceBuffer& buffer, u64 bytes) override {
      owner.enter("clear").clear(buffer, bytes);
    }
    void launch(Kernel& kernel, const Launch& launch) override {
      if (owner.fault_ == Fault::DropsALaunch && owner.calls_left_-- == 0) {
        owner.first_failure_ = "launch";
        return;
      }
      if (owner.fault_ == Fault::DropsLaunches && owner.is_due("launch")) return;
      owner.enter("launch").launch(static_cast<KernelProxy&>(kernel).kept, launch);
    }
    void send(std::span<const Extent> reads) override { owner.enter("send").send(reads); }
    bool is_done() noexcept override { return owner.inner_->is_done(); }
    const std::byte* receive() override { return owner.enter("receive").receive(); }

    FailingGpu& owner;
  };

  bool is_due(const char* call) {
    const int left = calls_left_--;
    if (left == 0) first_failure_ = call;
    return left <= 0;
  }
  Device& enter(const char* call) {
    if (fault_ == Fault::Lost && is_due(call))
      fail(ErrorKind::Backend, "the device was lost in {}", call);
    return *inner_;
  }
  Kernel& kernel_for(const KernelSource& source) {
    for (const auto& [known, kernel] : kernels_) {
      if (known == source) return *kernel;
    }
    return *kernels_.emplace_back(source, inner_->compile(source)).second;
  }

  Adapter adapter_;
  std::unique_ptr<Device> inner_;
  std::list<std::pair<KernelSource, std::unique_ptr<Kernel>>> kernels_;
  std::atomic<Fault> fault_ = Fault::Lost;
  std::atomic<int> calls_left_ = INT_MAX;
  std::atomic<const char*> first_failure_ = "";
};

}  // namespace sluice::gpu
