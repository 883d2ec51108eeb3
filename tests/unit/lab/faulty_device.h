#pragma once

#include <algorithm>

#include "base/error.h"
#include "gpu/device.h"

namespace sluice::lab {

enum class Fault : u8 { None, DropsLaunches, FlipsABit, IsLost, IsFull };

// Passes commands on to a real device, but for a fault that can change at any time.
class FaultyDevice final : public gpu::Device {
 public:
  FaultyDevice(std::unique_ptr<Device> inner, const Fault& fault)
      : inner_(std::move(inner)), fault_(fault) {}

  std::unique_ptr<gpu::DeviceBuffer> allocate(u64 bytes) override {
    return fault_ == Fault::IsFull ? nullptr : inner_->allocate(bytes);
  }
  std::unique_ptr<gpu::Kernel> compile(const gpu::KernelSource& source) override {
    return inner_->compile(source);
  }
  void write(gpu::DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) override {
    inner_->write(to, offset, bytes);
  }
  void copy(gpu::DeviceBuffer& to, u64 offset, const gpu::Extent& from) override {
    inner_->copy(to, offset, from);
  }
  void clear(gpu::DeviceBuffer& buffer, u64 bytes) override { inner_->clear(buffer, bytes); }
  void launch(gpu::Kernel& kernel, const gpu::Launch& launch) override {
    if (fault_ == Fault::IsLost) fail(ErrorKind::Backend, "the device was lost");
    if (fault_ != Fault::DropsLaunches) inner_->launch(kernel, launch);
  }
  void send(std::span<const gpu::Extent> reads) override {
    reads_.assign(reads.begin(), reads.end());
    inner_->send(reads);
  }
  bool is_done() noexcept override { return inner_->is_done(); }
  const std::byte* receive() override {
    const std::byte* const bytes = inner_->receive();
    if (fault_ != Fault::FlipsABit || reads_.empty()) return bytes;
    received_.clear();
    for (const gpu::Extent& read : reads_) {
      const size_t first = received_.size();
      received_.insert(received_.end(), bytes + first, bytes + first + read.bytes);
      received_[first + 3] ^= std::byte{0x40};
    }
    return received_.data();
  }

 private:
  std::unique_ptr<Device> inner_;
  const Fault& fault_;
  std::vector<gpu::Extent> reads_;
  std::vector<std::byte> received_;
};

}  // namespace sluice::lab
