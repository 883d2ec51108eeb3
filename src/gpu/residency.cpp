#include "gpu/residency.h"

#include <algorithm>

namespace sluice::gpu {

void Residency::drop_unreachable() {
  std::erase_if(entries_, [](const auto& entry) { return entry.second.column.expired(); });
}

void Residency::make_room(u64 bytes) {
  for (const auto& [column, entry] : entries_) bytes += entry.bytes;
  while (bytes > limit_ && !entries_.empty()) {
    const auto oldest = std::ranges::min_element(
        entries_, {}, [](const auto& entry) { return entry.second.last_use; });
    bytes -= oldest->second.bytes;
    entries_.erase(oldest);
  }
}

Task<Done> Residency::upload(std::span<const ColumnPtr> columns) {
  // Small enough that the host hears a cancellation between two of them.
  constexpr size_t kChunkBytes = size_t{64} << 20;
  drop_unreachable();
  ++uses_;
  for (const ColumnPtr& column : columns) {
    if (const auto found = entries_.find(column.get()); found != entries_.end())
      found->second.last_use = uses_;
  }
  for (const ColumnPtr& column : columns) {
    if (entries_.contains(column.get())) continue;
    const std::span<const std::byte> bytes = column->codes().padded_bytes();
    make_room(bytes.size());
    Entry entry{column, device_.allocate(bytes.size()), bytes.size(), uses_};
    for (size_t done = 0; done < bytes.size(); done += kChunkBytes) {
      device_.write(*entry.buffer, done,
                    bytes.subspan(done, std::min(kChunkBytes, bytes.size() - done)));
      const std::unique_ptr<Pending> written = device_.submit({});
      co_await Until{*written};
    }
    entries_.emplace(column.get(), std::move(entry));
  }
  co_return Done{};
}

}  // namespace sluice::gpu
