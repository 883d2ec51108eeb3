#include "gpu/upload_stream.h"

#include <algorithm>

#include "storage/table.h"

namespace sluice::gpu {
namespace {

// Filling a larger one would keep the host from hearing a cancellation.
constexpr u64 kLargestTransfer = u64{64} << 20;

u64 bytes_for(const KernelCall& call, u32 rows) {
  u64 bytes = 0;
  for (const ScanColumn& input : call.columns) bytes += bytes_of(*input.column, 0, rows).size();
  return bytes;
}

}  // namespace

UploadStream::UploadStream(const KernelCall& call, Device& device, Residency& residency)
    : call_(call), scan_(*call.scan), device_(device), residency_(residency) {
  for (const ScanColumn& input : call.columns) residency.claim(input.column.get());
}

u64 UploadStream::least_bytes(const KernelCall& call) { return bytes_for(call, kRowGroupRows); }

bool UploadStream::needs_transfer(size_t column) const {
  return !pieces_[column] || call_.columns[column].packed;
}

u32 UploadStream::items_before(u64 row) const {
  const auto group = static_cast<u32>(row / kRowGroupRows);
  if (!scan_.row_groups) return std::min(group, scan_.group_count());
  return static_cast<u32>(std::ranges::lower_bound(*scan_.row_groups, group) -
                          scan_.row_groups->begin());
}

Task<u32> UploadStream::find_pieces(u32 first_row) {
  pieces_.clear();
  u32 row_bytes = 0;
  for (const ScanColumn& input : call_.columns) {
    const u32 start = first_row - (first_row % residency_.piece_rows(*input.column));
    pieces_.push_back(co_await residency_.piece(input.column, start));
    if (needs_transfer(pieces_.size() - 1)) row_bytes += input.column->codes().width();
  }
  co_return row_bytes;
}

Task<UploadStream::Slice> UploadStream::next(u32 most_row_groups, std::span<DeviceBuffer*> buffers,
                                             std::span<u32> parameters) {
  const u32 first_row = scan_.group_at(item_) * kRowGroupRows;
  u32 row_bytes = co_await find_pieces(first_row);
  if (row_bytes != 0 && !transfer_) {
    // Making room for it may evict the pieces just found.
    pieces_.clear();
    const u64 wanted = std::min({std::bit_floor(residency_.piece_bytes()), kLargestTransfer,
                                 bytes_for(call_, kSegmentRows)});
    transfer_bytes_ = std::max(wanted, least_bytes(call_));
    transfer_ = residency_.transfer_buffer(transfer_bytes_);
    row_bytes = co_await find_pieces(first_row);
  }

  u32 end_item = std::min(scan_.group_count(), item_ + most_row_groups);
  if (row_bytes != 0) {
    end_item =
        std::clamp(items_before(first_row + (transfer_bytes_ / row_bytes)), item_ + 1, end_item);
  }
  for (const ScanColumn& input : call_.columns) {
    const u32 piece_rows = residency_.piece_rows(*input.column);
    end_item = std::min(end_item, items_before(u64{(first_row / piece_rows) + 1} * piece_rows));
  }
  const u32 rows = ((scan_.group_at(end_item - 1) + 1) * kRowGroupRows) - first_row;

  Slice slice{end_item - item_, false};
  parameters[call_.slice_parameters] = item_;
  parameters[call_.slice_parameters + 1] = slice.row_groups;
  u64 filled = 0;
  for (size_t index = 0; index < pieces_.size(); ++index) {
    const auto& [column, binding, packed] = call_.columns[index];
    const u64 width = column->codes().width();
    u64 place = width * (first_row % residency_.piece_rows(*column));
    buffers[binding] = pieces_[index].get();
    if (needs_transfer(index)) {
      const std::span<const std::byte> bytes = bytes_of(*column, first_row, rows);
      if (pieces_[index]) {
        device_.copy(*transfer_, filled, {pieces_[index].get(), place, bytes.size()});
      } else {
        device_.write(*transfer_, filled, bytes);
        slice.streamed = true;
      }
      buffers[binding] = transfer_.get();
      place = std::exchange(filled, filled + bytes.size());
    }
    // Where row 0 would be. It wraps around, as the kernel's index then does.
    const u64 element_bytes = 4 * call_.source.bindings[binding].element_words;
    parameters[call_.slice_parameters + 2 + index] =
        static_cast<u32>((place - (width * first_row)) / element_bytes);
  }
  item_ = end_item;
  co_return slice;
}

}  // namespace sluice::gpu
