#include "gpu/residency.h"

#include <algorithm>

#include "base/error.h"
#include "table/table.h"

namespace sluice::gpu {
namespace {

[[noreturn]] void fail_for_memory(u64 bytes) {
  fail(ErrorKind::Backend, "the device has no room for a buffer of {} bytes", bytes);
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

void Residency::claim(const Column& column) {
  // A new column may have the address of one that is gone.
  drop_unreachable();
  for (auto at = entries_.lower_bound({&column, 0});
       at != entries_.end() && at->first.first == &column; ++at)
    at->second.statement = statement_;
}

Task<Residency::BufferPtr> Residency::piece(ColumnPtr column, u32 first_row) {
  // Small enough that the host hears a cancellation between two of them.
  constexpr size_t kWriteBytes = size_t{64} << 20;
  const Key key{column.get(), first_row};
  if (const auto found = entries_.find(key); found != entries_.end())
    co_return found->second.buffer;

  const std::span<const std::byte> bytes = bytes_of(*column, first_row, piece_rows(*column));
  BufferPtr buffer = allocate_within_limit(bytes.size(), Victims::OfEarlierStatements);
  if (!buffer) co_return nullptr;
  for (size_t done = 0; done < bytes.size(); done += kWriteBytes) {
    device_.write(*buffer, done, bytes.subspan(done, std::min(kWriteBytes, bytes.size() - done)));
    const std::unique_ptr<Pending> written = device_.submit({});
    co_await Until{*written};
  }
  entries_.emplace(key, Entry{column, buffer, bytes.size(), statement_, ++arrivals_});
  co_return buffer;
}

Residency::BufferPtr Residency::window(u64 bytes) {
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
    return entry.first != Key{} && entry.second.column.expired();
  });
}

void Residency::end_statement() {
  drop_unreachable();
  ++statement_;
}

}  // namespace sluice::gpu
