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

// The first `wanted` of these rows in sorted order. Ties go to the earlier row.
Task<Buffer<u32>> sort_rows(const SortKeys& keys, u32 rows, u64 wanted, Workers& workers);

// A row's number in sorted order is its place.
struct Partitioned {
  Buffer<u32> rows;  // At each place.
  // The places where each partition starts, and each group of rows that tie; then their count.
  Buffer<u32> partition_starts;
  Buffer<u32> group_starts;
};

// Of one row or more. Groups are found only if asked for.
Task<Partitioned> sort_into_partitions(const SortKeys& keys, u32 rows, bool with_groups,
                                       Workers& workers);

}  // namespace sluice::exec
