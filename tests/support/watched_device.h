#pragma once

#include <algorithm>

#include "gpu/device.h"

namespace sluice::gpu {

struct Usage {
  u64 capacity = ~u64{0};
  u64 held = 0;
  u64 peak = 0;
  u64 largest_buffer = 0;
  u64 written = 0;
  u64 launches = 0;
  u64 dropped_launch = 0;  // Counting from 1, this one is skipped silently.
};

// Passes everything on to another device, counting bytes, and is full past a capacity.
class WatchedDevice final : public Device {
 public:
  WatchedDevice(std::unique_ptr<Device> inner, Usage& usage)
      : inner_(std::move(inner)), usage_(usage) {}

  std::unique_ptr<DeviceBuffer> allocate(u64 bytes) override {
    if (usage_.held + bytes > usage_.capacity) return nullptr;
    usage_.peak = std::max(usage_.peak, usage_.held + bytes);
    usage_.largest_buffer = std::max(usage_.largest_buffer, bytes);
    return std::make_unique<Counted>(inner_->allocate(bytes), bytes, usage_);
  }
  std::unique_ptr<Kernel> compile(const KernelSource& source) override {
    return inner_->compile(source);
  }
  void write(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) override {
    usage_.written += bytes.size();
    inner_->write(inner_of(to), offset, bytes);
  }
  void copy(DeviceBuffer& to, u64 offset, const Extent& from) override {
    inner_->copy(inner_of(to), offset, {&inner_of(*from.buffer), from.offset, from.bytes});
  }
  void clear(DeviceBuffer& buffer, u64 bytes) override { inner_->clear(inner_of(buffer), bytes); }
  void launch(Kernel& kernel, const Launch& launch) override {
    if (++usage_.launches == usage_.dropped_launch) return;
    std::vector<DeviceBuffer*> buffers;
    for (const DeviceBuffer* buffer : launch.buffers) buffers.push_back(&inner_of(*buffer));
    inner_->launch(kernel, {launch.workgroups, buffers, launch.parameters});
  }
  void send(std::span<const Extent> reads) override {
    std::vector<Extent> extents(reads.begin(), reads.end());
    for (Extent& extent : extents) extent.buffer = &inner_of(*extent.buffer);
    inner_->send(extents);
  }
  bool is_done() noexcept override { return inner_->is_done(); }
  const std::byte* receive() override { return inner_->receive(); }
  Staging* staging() override { return inner_->staging(); }

 private:
  struct Counted final : DeviceBuffer {
    Counted(std::unique_ptr<DeviceBuffer> buffer, u64 size, Usage& total)
        : inner(std::move(buffer)), bytes(size), usage(total) {
      usage.held += bytes;
    }
    ~Counted() override { usage.held -= bytes; }

    std::unique_ptr<DeviceBuffer> inner;
    u64 bytes;
    Usage& usage;
  };

  static DeviceBuffer& inner_of(const DeviceBuffer& buffer) {
    return *static_cast<const Counted&>(buffer).inner;
  }

  std::unique_ptr<Device> inner_;
  Usage& usage_;
};

}  // namespace sluice::gpu
