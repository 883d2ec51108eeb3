#pragma once

#include <utility>

#include "cpu/row_packing.h"

namespace sluice::cpu {

void hash_keys(const RowPacking& packing, const PackedRows& rows, u32 count, u64* hashes);
[[nodiscard]] u64 hash_key(std::span<const u64> key);

// Entries of a key and a state, stored densely, under an open-addressed index.
class Entries {
 public:
  Entries(const RowPacking& packing, size_t state_words)
      : packing_(packing), stride_(packing.key_words() + state_words) {}

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] std::span<const u64> at(size_t entry) const {
    return std::span(words_).subspan(entry * stride_, stride_);
  }
  // What the offsets below count from.
  [[nodiscard]] u64* states() { return words_.data() + packing_.key_words(); }

  void reserve(size_t more);
  // Finds the state of each row's key, or adds one.
  void find_or_add(const PackedRows& rows, u32 count, u32* offsets);

 private:
  const RowPacking& packing_;
  size_t stride_;
  size_t size_ = 0;
  Buffer<u64> words_;
  // An entry's number plus one, under as many bits of its hash as are left; 0 is free.
  Buffer<u32> index_;
};

// The keys that a thread meets often, whatever their values and whatever the filter. A key gets an
// entry when it misses twice with no other key at its place between, as in a run or when it is hot.
class FrequentKeys {
 public:
  FrequentKeys(const RowPacking& packing, size_t state_words, size_t places);

  // Lists the rows that miss, and returns how many. Those get a state that nothing reads.
  u32 find(const PackedRows& rows, const u64* hashes, u32 count, u32* offsets, u32* misses);

  [[nodiscard]] u64* states() { return words_.data() + packing_.key_words(); }
  [[nodiscard]] size_t size() const { return size_ - kIdleEntries; }
  // It must then be drained before the next batch.
  [[nodiscard]] bool is_full() const { return (size_ + kBatchRows) * stride_ > words_.size(); }
  // Calls `body(entry)` for each, and forgets them. A key may have several.
  template <typename Body>
  void drain(Body body) {
    for (size_t entry = kIdleEntries; entry < size_; ++entry)
      body(std::span(words_).subspan(entry * stride_, stride_));
    if (std::exchange(size_, kIdleEntries) != kIdleEntries) std::ranges::fill(places_, Place{});
  }

 private:
  // Misses take these in turn, so that none waits for the one before.
  static constexpr u32 kIdleEntries = 8;

  struct Place {
    u32 offset;  // 0 if it has no entry.
    u32 last_miss;
  };

  const RowPacking& packing_;
  size_t stride_;
  size_t size_ = kIdleEntries;
  Buffer<u64> words_;
  Buffer<Place> places_;
};

}  // namespace sluice::cpu
