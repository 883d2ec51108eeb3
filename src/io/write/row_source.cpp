#include "io/write/row_source.h"

#include <algorithm>

namespace sluice::io {
namespace {

Batch rows_between(const Batch& batch, size_t first, size_t end) {
  Batch some{end - first};
  for (const Vector& values : batch.columns) some.columns.push_back(values.slice(first, some.rows));
  return some;
}

}  // namespace

void RowEnds::add(const Rows& rows) {
  for (const Batch& batch : rows.batches) {
    const size_t head = count_ < wanted_ ? std::min<size_t>(batch.rows, wanted_ - count_) : 0;
    const size_t tail = std::min(batch.rows - head, wanted_);
    count_ += batch.rows;
    if (head != 0) head_.batches.push_back(rows_between(batch, 0, head));
    if (tail != 0) tail_.push_back(rows_between(batch, batch.rows - tail, batch.rows));
    for (tail_rows_ += tail; !tail_.empty() && tail_rows_ - tail_.front().rows >= wanted_;) {
      tail_rows_ -= tail_.front().rows;
      tail_.pop_front();
    }
  }
}

Rows RowEnds::rows() const {
  Rows both = head_;
  size_t extra = tail_rows_ - std::min(tail_rows_, wanted_);
  for (const Batch& batch : tail_)
    both.batches.push_back(rows_between(batch, std::exchange(extra, 0), batch.rows));
  return both;
}

}  // namespace sluice::io
