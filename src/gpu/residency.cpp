#include "gpu/residency.h"

#include <algorithm>

#include "base/error.h"
#include "gpu/staging.h"
#include "storage/table.h"

namespace sluice::gpu {
namespace {

// A query that wants the device waits for one such write of a warm-up. Each costs a round trip,
// which in a browser takes milliseconds.
constexpr u64 kWriteBytes = u64{16} << 20;

[[noreturn]] void fail_for_memory(u64 bytes) {
  throw DeviceFull(fmt::format("the device has no room for a buffer of {} bytes", bytes));
}

bool reads_any(const physical::Scan& scan, u32 first_group, u32 groups) {
  if (!scan.row_groups) return true;
  const auto next = std::ranges::lower_bound(*scan.row_groups, first_group);
  return next != scan.row_groups->end() && *next < first_group + groups;
}

}  // namespace

std::span<const std::byte> bytes_of(const Column& column, u32 first_row, u32 rows) {
  const size_t width = column.codes().width();
  const std::span<const std::byte> rest = column.codes().padded_bytes().subspan(first_row * width);
  return rest.first(static_cast<size_t>(std::min<u64>(rest.size(), u64{rows} * width)));
}

// Several pieces must fit the limit, and each that a scan crosses costs it a launch.
Residency::Residency(Device& device, u64 limit, u64 buffer_bytes)
    : device_(device), limit_(limit), piece_bytes_(std::min(limit / 8, buffer_bytes)) {}

u32 Residency::piece_rows(const Column& column) const {
  const u64 rows = std::bit_floor(piece_bytes_ / column.codes().width());
  return static_cast<u32>(std::clamp<u64>(rows, kRowGroupRows, kSegmentRows));
}

u64 Residency::used() const {
  u64 bytes = 0;
  for (const auto& [key, entry] : entries_) bytes += entry.bytes;
  return bytes;
}

// Of one statement's pieces the last to arrive goes first, because a repeat needs it last.
bool Residency::evict_one(Victims victims) {
  const auto victim = std::ranges::min_element(entries_, {}, [](const auto& entry) {
    return std::pair(entry.second.statement, ~entry.second.arrival);
  });
  if (victim == entries_.end()) return false;
  if (victims != Victims::Any && victim->second.statement == statement_) return false;
  entries_.erase(victim);
  return true;
}

Residency::BufferPtr Residency::allocate_within_limit(u64 bytes, Victims victims) {
  while (true) {
    if (used() + bytes <= limit_) {
      if (BufferPtr buffer = device_.allocate(bytes)) return buffer;
    }
    if (!evict_one(victims)) return nullptr;
  }
}

std::unique_ptr<DeviceBuffer> Residency::allocate(u64 bytes) {
  while (true) {
    if (auto buffer = device_.allocate(bytes)) return buffer;
    if (!evict_one(Victims::Any)) fail_for_memory(bytes);
  }
}

u64 Residency::filled(const Key& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() && !found->second.owner.expired() ? found->second.filled : 0;
}

// The transfer buffer and a piece that does not fit may each cost an eighth of the limit.
Residency::Absent Residency::absent(u64 total, u64 present) const {
  return {total - present, total > limit_ ? total - (limit_ / 4 * 3) : 0};
}

Residency::Absent Residency::absent_from(const physical::Scan& scan) const {
  u64 total = 0;
  u64 present = 0;
  for (auto leaf = scan.leaves.begin(); leaf != scan.leaves.end(); ++leaf) {
    const Column& column = *leaf->column;
    if (column.remote() != nullptr) continue;
    if (std::ranges::find(scan.leaves.begin(), leaf, leaf->column, &physical::Leaf::column) != leaf)
      continue;
    const u32 rows = piece_rows(column);
    for (u32 first = 0; first < scan.rows; first += rows) {
      if (!reads_any(scan, first / kRowGroupRows, rows / kRowGroupRows)) continue;
      total += bytes_of(column, first, rows).size();
      present += filled({&column, first});
    }
  }
  return absent(total, present);
}

Residency::Absent Residency::absent_from(const DeviceStrings& strings) const {
  u64 total = 0;
  u64 present = 0;
  for (const Chunk& chunk : strings.chunks(piece_bytes_)) {
    total += chunk.bytes();
    present += filled({strings.owner.get(), chunk.first});
  }
  return absent(total, present);
}

void Residency::claim(const void* owner) {
  // A new owner may have the address of one that is gone.
  drop_unreachable();
  for (auto at = entries_.lower_bound({owner, 0}); at != entries_.end() && at->first.first == owner;
       ++at)
    at->second.statement = statement_;
}

Residency::Entry* Residency::entry_for(const std::shared_ptr<const void>& owner, u32 first,
                                       u64 bytes) {
  const Key key{owner.get(), first};
  if (const auto found = entries_.find(key); found != entries_.end()) return &found->second;
  BufferPtr buffer = allocate_within_limit(bytes, Victims::OfEarlierStatements);
  if (!buffer) return nullptr;
  const Entry entry{owner, std::move(buffer), bytes, statement_, ++arrivals_};
  return &entries_.emplace(key, entry).first->second;
}

Task<Residency::BufferPtr> Residency::chunk(const Chunk& chunk) {
  claim(chunk.strings.owner.get());
  Entry* const resident = entry_for(chunk.strings.owner, chunk.first, chunk.bytes());
  const BufferPtr buffer = resident != nullptr ? resident->buffer : transfer_buffer(chunk.bytes());
  u64 streamed = 0;
  u64& done = resident != nullptr ? resident->filled : streamed;
  Buffer<std::byte> part;
  while (done < chunk.bytes()) {
    chunk.read(done, kWriteBytes, part);
    device_.write(*buffer, done, part);
    done += part.size();
    const std::unique_ptr<Pending> written = device_.submit({});
    co_await Until{*written};
  }
  co_return buffer;
}

Task<Residency::BufferPtr> Residency::piece(ColumnPtr column, u32 first_row) {
  const std::span<const std::byte> bytes = bytes_of(*column, first_row, piece_rows(*column));
  Entry* const resident = entry_for(column, first_row, bytes.size());
  if (resident == nullptr) co_return nullptr;
  Entry& entry = *resident;
  const Staging* const staging = device_.staging();
  const u64 step = staging != nullptr ? staging->bytes_per_step() : kWriteBytes;
  while (entry.filled < entry.bytes) {
    const auto part = bytes.subspan(entry.filled, std::min(step, entry.bytes - entry.filled));
    device_.write(*entry.buffer, entry.filled, part);
    entry.filled += part.size();
    const std::unique_ptr<Pending> written = device_.submit({});
    co_await Until{*written};
  }
  co_return entry.buffer;
}

Residency::BufferPtr Residency::transfer_buffer(u64 bytes) {
  if (const auto found = entries_.find({});
      found != entries_.end() && found->second.bytes >= bytes) {
    found->second.statement = statement_;
    return found->second.buffer;
  }
  entries_.erase(Key{});
  BufferPtr buffer = allocate_within_limit(bytes, Victims::Any);
  if (!buffer) fail_for_memory(bytes);
  entries_.emplace(Key{}, Entry{{}, buffer, bytes, statement_, 0});
  return buffer;
}

void Residency::drop_unreachable() {
  std::erase_if(entries_, [](const auto& entry) {
    return entry.first != Key{} && entry.second.owner.expired();
  });
}

void Residency::end_statement() {
  drop_unreachable();
  ++statement_;
}

}  // namespace sluice::gpu
