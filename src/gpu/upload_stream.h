// Brings a scan's columns to its kernel, a slice of row groups for each launch.
//
// A slice ends where a piece of any column does. A column is bound where it is resident. If it
// found no room, or the kernel has too few bindings, the slice's codes go through one shared
// transfer buffer: from the host in the first case, and within the device in the second.
#pragma once

#include "gpu/kernels/kernel_writer.h"
#include "gpu/residency.h"

namespace sluice::gpu {

class UploadStream {
 public:
  struct Slice {
    u32 row_groups;
    bool streamed;  // Whether some of it came from the host.
  };

  // The call must be a scan's.
  UploadStream(const KernelCall& call, Device& device, Residency& residency);

  // The least memory that the call's columns can pass through.
  [[nodiscard]] static u64 least_bytes(const KernelCall& call);

  [[nodiscard]] bool done() const { return item_ == scan_.group_count(); }
  // Sets the next slice's part of a launch's buffers and parameters.
  Task<Slice> next(u32 most_row_groups, std::span<DeviceBuffer*> buffers,
                   std::span<u32> parameters);

 private:
  // Returns the bytes that a row takes in the transfer buffer.
  Task<u32> find_pieces(u32 first_row);
  [[nodiscard]] bool needs_transfer(size_t column) const;
  [[nodiscard]] u32 items_before(u64 row) const;

  const KernelCall& call_;
  const physical::Scan& scan_;
  Device& device_;
  Residency& residency_;
  u32 item_ = 0;
  std::vector<Residency::BufferPtr> pieces_;  // One for each column; null if it is not resident.
  Residency::BufferPtr transfer_;
  u64 transfer_bytes_ = 0;
};

}  // namespace sluice::gpu
