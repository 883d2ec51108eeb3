// Sorts row numbers, and leaves the rows' other columns where they are:
//
//   SortKeys       makes words of each row's keys
//   sort_rows      sends the rows to buckets, by edges from a sample of the first word
//   BucketSorter   sorts one bucket by radix in a thread's cache, and its ties by the next words
//
// A word that many rows share has a bucket of its own, which all threads sort by the next word.
#pragma once

#include "exec/sort/sort_keys.h"

namespace sluice::exec {

// What a sorted row is the first of.
enum class Start : u8 { None, Group, Partition };

// The first `wanted` of these rows in sorted order. Ties go to the earlier row. If `starts` is
// given, all the rows must be wanted, and it gets an item for each.
Task<Buffer<u32>> sort_rows(const SortKeys& keys, u32 rows, u64 wanted, Workers& workers,
                            Buffer<Start>* starts = nullptr);

}  // namespace sluice::exec
