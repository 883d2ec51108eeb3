#pragma once

#include <map>
#include <memory>
#include <span>

#include "gpu/device.h"
#include "table/column.h"

namespace sluice::gpu {

// Columns upload once and stay until their table goes or the least recently used must make room.
class Residency {
 public:
  Residency(Device& device, u64 limit) : device_(device), limit_(limit) {}

  [[nodiscard]] u64 limit() const { return limit_; }
  // The columns must fit the limit together. Their buffers stay valid until the next call.
  Task<Done> upload(std::span<const ColumnPtr> columns);
  [[nodiscard]] DeviceBuffer& buffer_of(const Column& column) {
    return *entries_.at(&column).buffer;
  }
  void drop_unreachable();

 private:
  struct Entry {
    std::weak_ptr<const Column> column;
    std::unique_ptr<DeviceBuffer> buffer;
    u64 bytes;
    u64 last_use;
  };

  void make_room(u64 bytes);

  Device& device_;
  u64 limit_;
  u64 uses_ = 0;
  std::map<const Column*, Entry> entries_;
};

}  // namespace sluice::gpu
