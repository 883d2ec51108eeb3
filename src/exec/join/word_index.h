#pragma once

#include "storage/bitmap.h"

namespace sluice::exec::join {

// Numbers the distinct 64-bit words that threads give it. Words in a modest range are a bitmap and
// its ranks, and others the slots of a table with open addressing.
class WordIndex {
 public:
  static constexpr size_t kBatch = 1024;  // The most words of one call.

  // For words below `range`, of which about `expected` differ.
  static Task<WordIndex> make(u128 range, u64 expected, Workers& workers);
  [[nodiscard]] static bool uses_bitmap(u128 range, u64 expected);

  // Returns false if there were far more than expected. A repeat is only read, so nothing contends.
  [[nodiscard]] bool add(std::span<const u64> words);
  Task<Done> finish(Workers& workers);

  // Every number is below this.
  [[nodiscard]] u32 numbers() const;
  [[nodiscard]] u32 distinct() const { return distinct_; }
  // `kNoRow` for a word that was not added.
  void find(std::span<const u64> words, u32* numbers) const;

 private:
  static constexpr u64 kFree = ~u64{0};

  void first_slots(std::span<const u64> words, u32* slots) const;

  Bitmap bitmap_;
  Buffer<u64>
      slots_;  // The last is for the word that marks a free one, and is 0 if that was added.
  int shift_ = 0;
  u32 distinct_ = 0;
};

}  // namespace sluice::exec::join
