// What an API must provide. Commands run in the order they are given, and only a large `write`
// blocks on the device: completion is a `Pending`. Failures throw `ErrorKind::Backend`.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/workers.h"
#include "gpu/dialect.h"
#include "sluice/error.h"

namespace sluice::gpu {

class Staging;

class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  // Commands already given may still use it.
  virtual ~DeviceBuffer() = default;
};

// Bytes of a buffer, in whole words.
struct Extent {
  const DeviceBuffer* buffer;
  u64 offset;
  u64 bytes;
};

// Pending until it has compiled.
class Kernel : public Pending {
 public:
  // How many of its workgroups keep the device busy.
  [[nodiscard]] virtual u32 resident_workgroups() const = 0;
  // Whether it was found in the `KernelCache`, and so only has to be loaded.
  [[nodiscard]] virtual bool was_stored() const { return false; }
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
  // The most that one `send` reads back.
  static constexpr size_t kStagingBytes = size_t{8} << 20;

  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  // Null when the device's memory is full.
  [[nodiscard]] virtual std::unique_ptr<DeviceBuffer> allocate(u64 bytes) = 0;
  [[nodiscard]] virtual std::unique_ptr<Kernel> compile(const KernelSource& source) = 0;
  // Whether `compile` would probably find it in the `KernelCache`.
  [[nodiscard]] virtual bool has_stored(const KernelSource& /*source*/) const { return false; }

  // `bytes` may be reused as soon as this returns.
  virtual void write(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes) = 0;
  virtual void copy(DeviceBuffer& to, u64 offset, const Extent& from) = 0;
  virtual void clear(DeviceBuffer& buffer, u64 bytes) = 0;
  virtual void launch(Kernel& kernel, const Launch& launch) = 0;

  // Starts the commands so far, followed by copies of these extents to staging memory, back to
  // back. An earlier `send` may not have been waited for.
  virtual void send(std::span<const Extent> reads) = 0;
  // Whether the last `send` has ended, well or badly.
  [[nodiscard]] virtual bool is_done() noexcept = 0;
  // Once it has: the staging memory, unless a command failed.
  [[nodiscard]] virtual const std::byte* receive() = 0;
  // Null if the API has no pinned memory.
  [[nodiscard]] virtual Staging* staging() { return nullptr; }

  // Made of those above. Pending until every command so far is done and the reads have arrived.
  // Destroying it first abandons the reads. One is in flight at a time.
  [[nodiscard]] std::unique_ptr<Pending> submit(std::vector<Readback> reads,
                                                Workers* copiers = nullptr);
};

// Unlike other failures, this says nothing against the device.
struct DeviceFull : Error {
  explicit DeviceFull(const std::string& message) : Error(ErrorKind::Backend, message) {}
};

// A device that an API has found, before it is opened.
struct Adapter {
  enum class Kind : u8 { Discrete, Integrated, Software };  // The likely fastest first.

  std::string name;
  Kind kind = Kind::Discrete;
  Limits limits;
  std::function<std::unique_ptr<Device>()> open;
  std::string problem;  // Why it must not be opened, if that is known.
};

}  // namespace sluice::gpu
