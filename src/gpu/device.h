// What an API must provide. Commands run in the order they are given, and nothing here blocks on
// the device: completion is a `Pending`. Failures throw `ErrorKind::Backend`.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/task.h"
#include "gpu/dialect.h"

namespace sluice::gpu {

struct Limits {
  u32 compute_units = 1;
  u32 workgroup_threads = 256;
  u32 workgroup_bytes = 16 << 10;
  size_t argument_bytes = 0;  // For a launch's parameters, and 8 for each buffer.
  u64 memory_bytes = 0;
  bool f64 = false;
  bool wide_atomics = false;
};

class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  virtual ~DeviceBuffer() = default;
};

// Pending until it has compiled.
class Kernel : public Pending {
 public:
  // How many of its workgroups the device runs at once.
  [[nodiscard]] virtual u32 resident_workgroups() const = 0;
};

struct Launch {
  u32 workgroups = 1;
  std::span<DeviceBuffer* const> buffers;  // One for each binding.
  std::span<const u32> parameters;
};

struct Readback {
  const DeviceBuffer* from;
  u64 offset;
  std::span<std::byte> to;
};

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual const Limits& limits() const = 0;

  [[nodiscard]] virtual std::unique_ptr<DeviceBuffer> allocate(u64 bytes) = 0;
  [[nodiscard]] virtual std::unique_ptr<Kernel> compile(const KernelSource& source) = 0;

  // `bytes` may be reused as soon as this returns.
  virtual void write(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) = 0;
  virtual void clear(DeviceBuffer& buffer, u64 bytes) = 0;
  virtual void launch(Kernel& kernel, const Launch& launch) = 0;
  // Pending until every command so far is done and the reads have arrived. Destroying it first
  // abandons the reads. One is in flight at a time.
  [[nodiscard]] virtual std::unique_ptr<Pending> submit(std::vector<Readback> reads) = 0;
};

}  // namespace sluice::gpu
