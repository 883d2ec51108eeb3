#pragma once

#include <span>
#include <vector>

#include "storage/gather.h"

namespace sluice::physical {

// Returns whether there was one.
bool clear_negative_zeros(Batch& batch);
// The rows of each bucket. Equal rows go to one bucket in every process.
[[nodiscard]] std::vector<Buffer<u32>> rows_by_hash(const Batch& batch, u32 buckets);
// The same, as each row's bucket.
[[nodiscard]] Buffer<u32> buckets_by_hash(const Batch& batch, u32 buckets);

// Numbers the distinct rows it is given, by value, in order of first appearance.
// NULL equals NULL, NaN equals NaN, and -0.0 is stored as 0.0.
class RowIndex {
 public:
  explicit RowIndex(std::span<const Type> types);

  // Returns each row's number. `distinct` promises that the rows differ from each other, which
  // spares hashing them until more arrive.
  Buffer<u32> insert(Batch rows, bool distinct);

  // Each row's number, or `kNoRow`. Only once `insert` has hashed its rows.
  [[nodiscard]] Buffer<u32> find(Batch rows) const;

  [[nodiscard]] size_t size() const { return rows_.rows; }
  [[nodiscard]] Batch take_rows() && { return std::move(rows_); }

 private:
  void make_room(size_t rows);

  Batch rows_;
  Buffer<u64> hashes_;
  Buffer<u32> slots_;  // A row's number plus one; 0 is free.
};

}  // namespace sluice::physical
