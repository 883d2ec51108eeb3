#pragma once

#include <functional>

#include "cpu/row_packing.h"

namespace sluice::cpu {

// One thread's rows that wait to be totalled, in partitions whose groups each fit the cache.
class Partitions {
 public:
  Partitions(size_t count, size_t row_words);

  // Appends row `chosen[i]`, or row i if none are chosen, to the partition that `homes` gives it.
  void add_rows(const PackedRows& rows, const u32* homes, const u32* chosen, u32 count);
  // A key, and a state that already totals some rows. They may come apart.
  void add_entry(size_t partition, std::span<const u64> start, std::span<const u64> rest = {});

  // Forgets a partition's rows and entries. Their memory is not used again.
  void clear(size_t partition) {
    tails_[partition] = {};
    lists_[partition] = {};
  }

  [[nodiscard]] size_t words() const { return words_; }
  [[nodiscard]] size_t rows_in(size_t partition) const;
  [[nodiscard]] std::span<const u64> entries_in(size_t partition) const {
    return lists_[partition].entries;
  }
  // Calls `body(count)` each time that it has filled `batch` with some of the partition's rows.
  void for_batches(size_t partition, PackedRows& batch, const std::function<void(u32)>& body) const;

 private:
  struct Tail {
    u64* next = nullptr;
    u64* end = nullptr;
  };
  struct List {
    std::vector<const u64*> chunks;
    Buffer<u64> entries;
  };

  void add_chunk(size_t partition);

  size_t row_words_;
  size_t chunk_rows_;
  std::vector<Tail> tails_;
  std::vector<List> lists_;
  // Chunks are cut from large slabs, so that writing to every partition needs few pages.
  std::vector<Buffer<u64>> slabs_;
  size_t slab_used_ = 0;
  size_t words_ = 0;
};

}  // namespace sluice::cpu
