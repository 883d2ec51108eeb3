#pragma once

#include <deque>
#include <functional>

#include "io/io.h"

namespace sluice::io {

using RowsPtr = std::shared_ptr<const Rows>;

// Rows that are written while the rest are still being made.
struct RowSource {
  RowsPtr first;
  // Gives the next rows, or null after the last. It is empty if `first` has them all.
  std::function<RowsPtr()> rest;

  [[nodiscard]] RowsPtr next() const { return rest ? rest() : nullptr; }
};

// Keeps so many rows at each end of those that it is given.
class RowEnds {
 public:
  RowEnds(Schema schema, size_t rows_at_each_end)
      : head_{std::move(schema)}, wanted_(rows_at_each_end) {}

  void add(const Rows& rows);
  [[nodiscard]] u64 count() const { return count_; }
  // In order, without those between the ends.
  [[nodiscard]] Rows rows() const;

 private:
  Rows head_;
  std::deque<Batch> tail_;
  size_t wanted_;
  size_t tail_rows_ = 0;
  u64 count_ = 0;
};

void write_rows(const RowSource& source, Format format, std::ostream& out);

}  // namespace sluice::io
