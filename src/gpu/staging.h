// A device copies several times faster to and from pinned memory than ordinary memory. So large
// transfers pass through pinned blocks, and threads fill or empty one while the device has another:
//
//   upload     host memory -> a ring of blocks -> the device
//   read back  the device -> one of two landing blocks -> host memory
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>

#include "base/workers.h"
#include "gpu/device.h"

namespace sluice::gpu {

// What an API provides. Destroying one waits for the commands that use it.
class PinnedBlock {
 public:
  PinnedBlock() = default;
  PinnedBlock(const PinnedBlock&) = delete;
  PinnedBlock& operator=(const PinnedBlock&) = delete;
  virtual ~PinnedBlock() = default;

  [[nodiscard]] virtual std::byte* data() = 0;
  // Starts to copy its first bytes, after the commands so far.
  virtual void upload(DeviceBuffer& to, u64 offset, size_t bytes) = 0;
  // Blocks until the last `upload` has ended, if there was one.
  virtual void await_upload() = 0;
};

class Staging {
 public:
  // Gives null when no more memory can be pinned, which then costs only speed.
  using Pin = std::function<std::unique_ptr<PinnedBlock>(size_t bytes)>;

  // Pinning is slow, so all but the first landing block wait for a transfer that needs them.
  explicit Staging(Pin pin);

  // Before any transfer. Zero stands for every core.
  void limit_threads(unsigned threads);
  [[nodiscard]] Workers& copiers();
  // What `upload` takes about a millisecond over.
  [[nodiscard]] u64 bytes_per_step() const;

  // False if it has done nothing, as for a few bytes, which an API sends sooner by itself.
  // It blocks while the whole ring is in flight.
  [[nodiscard]] bool upload(DeviceBuffer& to, u64 offset, std::span<const std::byte> bytes);

  // Where reads arrive. It has `Device::kStagingBytes`.
  [[nodiscard]] std::byte* landing() const { return landings_[0]->data(); }
  // Moves that to the other block, if there can be one, leaving what has arrived in place.
  [[nodiscard]] bool switch_landing();

 private:
  Pin pin_;
  unsigned threads_ = 1;
  std::unique_ptr<Workers> copiers_;
  std::array<std::unique_ptr<PinnedBlock>, 2> landings_;
  std::array<std::unique_ptr<PinnedBlock>, 3> ring_;
  size_t next_ = 0;  // In the ring.
};

// As memcpy. One thread copies several times slower than the bus delivers, so any copiers share it.
void copy_bytes(std::span<std::byte> to, const std::byte* from, Workers* copiers);

}  // namespace sluice::gpu
