// One thread's sort of rows that fit its cache.
#pragma once

#include "exec/sort/sort_keys.h"

namespace sluice::exec {

// What a sorted row is the first of.
enum class Start : u8 { None, Group, Partition };

// Those of two threads share no cache line.
class alignas(64) BucketSorter {
 public:
  // Moves `rows` with the numbers. Equal ones keep their order.
  void sort_numbers(std::span<u64> numbers, std::span<u32> rows);

  // Sorts rows that tie on every word before this one. `numbers` has this word of each, and is
  // sorted too. Any `starts` are written, but for the first.
  void sort(const SortKeys& keys, size_t word, std::span<u64> numbers, std::span<u32> rows,
            Start* starts);

 private:
  struct Tie {
    u32 first;
    u32 count;
  };

  void sort_by_high_bits(std::span<u64> numbers, std::span<u32> rows, u64 least, int dropped,
                         int bits, size_t passes);

  Buffer<u64> items_;
  Buffer<u64> next_items_;
  Buffer<u64> old_numbers_;
  Buffer<u32> old_rows_;
  Buffer<u32> places_;
  Buffer<Tie> ties_;
  Buffer<u32> tied_rows_;
  Buffer<u64> tied_numbers_;
};

// What begins at a row, if its word and the last row's differ in these bits.
inline Start start_of(u64 difference, u64 partition_bits) {
  return static_cast<Start>(u8{difference != 0} + u8{(difference & partition_bits) != 0});
}

}  // namespace sluice::exec
