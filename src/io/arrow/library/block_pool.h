#pragma once

#include <arrow/memory_pool.h>

#include <algorithm>
#include <cstring>

#include "base/recycler.h"
#include "io/arrow/library.h"

namespace sluice::io::library {

// Gives Arrow its large buffers from the recycler, so that they count against the memory limit.
class BlockPool final : public arrow::MemoryPool {
 public:
  explicit BlockPool(BlockSource blocks) : blocks_(blocks) {}

  using MemoryPool::Allocate;
  using MemoryPool::Free;
  using MemoryPool::Reallocate;

  arrow::Status Allocate(i64 size, i64 alignment, u8** out) override {
    constexpr i64 kBeyondAnyBatch = i64{1} << 38;
    if (size > kBeyondAnyBatch) return arrow::Status::Invalid("a buffer has an impossible size");
    if (!is_block(size, alignment))
      return arrow::system_memory_pool()->Allocate(size, alignment, out);
    *out = static_cast<u8*>(blocks_.take(static_cast<size_t>(size)));
    return arrow::Status::OK();
  }

  arrow::Status Reallocate(i64 old_size, i64 new_size, i64 alignment, u8** buffer) override {
    u8* moved = nullptr;
    ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, &moved));
    std::memcpy(moved, *buffer, static_cast<size_t>(std::min(old_size, new_size)));
    Free(*buffer, old_size, alignment);
    *buffer = moved;
    return arrow::Status::OK();
  }

  void Free(u8* buffer, i64 size, i64 alignment) override {
    is_block(size, alignment) ? blocks_.give_back(buffer, static_cast<size_t>(size))
                              : arrow::system_memory_pool()->Free(buffer, size, alignment);
  }

  // The budget does the counting.
  [[nodiscard]] i64 bytes_allocated() const override { return 0; }
  [[nodiscard]] i64 total_bytes_allocated() const override { return 0; }
  [[nodiscard]] i64 num_allocations() const override { return 0; }
  [[nodiscard]] std::string backend_name() const override { return "sluice"; }

 private:
  static bool is_block(i64 size, i64 alignment) {
    return size >= i64{recycler::kLeastKept} && alignment <= i64{recycler::kAlignment};
  }

  BlockSource blocks_;
};

}  // namespace sluice::io::library
