#pragma once

#include <map>
#include <memory>

#include "gpu/device.h"
#include "gpu/device_strings.h"
#include "physical/program.h"

namespace sluice::gpu {

// Keeps columns on a device, in pieces that each fit a buffer. A piece uploads once, and stays
// until its table goes or a later statement needs the room. A statement never evicts its own
// pieces for more of them, so a table that is too large keeps its start resident.
class Residency {
 public:
  using BufferPtr = std::shared_ptr<DeviceBuffer>;

  Residency(Device& device, u64 limit, u64 buffer_bytes);

  [[nodiscard]] u64 piece_bytes() const { return piece_bytes_; }
  // A whole number of row groups.
  [[nodiscard]] u32 piece_rows(const Column& column) const;

  // What the scan would upload now, and about how much of that it would upload every time.
  struct Absent {
    u64 bytes = 0;
    u64 streamed_bytes = 0;
  };
  [[nodiscard]] Absent absent_from(const physical::Scan& scan) const;
  [[nodiscard]] Absent absent_from(const DeviceStrings& strings) const;

  // Marks what is resident of a column, or of the owner of strings, as the statement's own.
  void claim(const void* owner);
  // The piece that starts at this row. Null if there is no room for it.
  Task<BufferPtr> piece(ColumnPtr column, u32 first_row);
  // The buffer that holds it: its own, or if there is no room for that, the transfer buffer.
  Task<BufferPtr> chunk(const Chunk& chunk);
  // A buffer of at least this size for rows that pass through. It counts towards the limit.
  [[nodiscard]] BufferPtr transfer_buffer(u64 bytes);
  // Memory outside the limit. Pieces give way to it if the device is full.
  [[nodiscard]] std::unique_ptr<DeviceBuffer> allocate(u64 bytes);

  // Also frees the columns of tables that are gone.
  void end_statement();

 private:
  using Key = std::pair<const void*, u32>;  // The transfer buffer's is empty.
  struct Entry {
    std::weak_ptr<const void> owner;
    BufferPtr buffer;
    u64 bytes;
    u64 statement;  // The last to use it.
    u64 arrival;
    u64 filled = 0;  // An upload that was abandoned goes on from here.
  };
  enum class Victims : u8 { OfEarlierStatements, Any };

  [[nodiscard]] u64 used() const;
  [[nodiscard]] u64 filled(const Key& key) const;
  [[nodiscard]] Absent absent(u64 total, u64 present) const;
  // Null if there is no room.
  [[nodiscard]] Entry* entry_for(const std::shared_ptr<const void>& owner, u32 first, u64 bytes);
  bool evict_one(Victims victims);
  [[nodiscard]] BufferPtr allocate_within_limit(u64 bytes, Victims victims);
  void drop_unreachable();

  Device& device_;
  u64 limit_;
  u64 piece_bytes_;
  u64 statement_ = 0;
  u64 arrivals_ = 0;
  std::map<Key, Entry> entries_;
};

// A column's codes for some rows, from the start of a row group, with their padding.
[[nodiscard]] std::span<const std::byte> bytes_of(const Column& column, u32 first_row, u32 rows);

}  // namespace sluice::gpu
