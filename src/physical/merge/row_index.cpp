#include "physical/merge/row_index.h"

#include <numeric>

#include "base/cancellation.h"
#include "base/error.h"
#include "types/hashing.h"
#include "types/ordinal.h"

namespace sluice::physical {
namespace {

template <typename T>
u64 hash_value(T value) {
  if constexpr (std::is_same_v<T, double>) {
    return hash_value(ordinal_of(value));
  } else {
    return Hash<T>{}(value);
  }
}

bool same_row(const Batch& a, size_t a_row, const Batch& b, size_t b_row) {
  for (size_t column = 0; column < a.columns.size(); ++column) {
    if (!identical(a.columns[column], a_row, b.columns[column], b_row)) return false;
  }
  return true;
}

Buffer<u64> hash_rows(const Batch& batch) {
  Buffer<u64> hashes(batch.rows, 0);
  for (const Vector& column : batch.columns) {
    with_storage(column.type().storage(), [&]<typename T>(T) {
      const auto values = column.values<T>();
      for (size_t row = 0; row < batch.rows; ++row) {
        hashes[row] = hash_value(hashes[row] + (column.valid(row) ? hash_value(values[row]) : 1));
      }
    });
  }
  return hashes;
}

}  // namespace

bool clear_negative_zeros(Batch& batch) {
  bool found = false;
  for (Vector& column : batch.columns) {
    if (!column.type().is_real()) continue;
    for (double& value : column.values<double>()) {
      if (value != 0 || !std::signbit(value)) continue;
      value = 0;
      found = true;
    }
  }
  return found;
}

Buffer<u32> buckets_by_hash(const Batch& batch, u32 buckets) {
  // By the high bits, because the merge that follows places rows by the low ones.
  Buffer<u32> own(batch.rows);
  std::ranges::transform(hash_rows(batch), own.begin(), [buckets](u64 hash) {
    return static_cast<u32>(((hash >> 32) * buckets) >> 32);
  });
  return own;
}

std::vector<Buffer<u32>> rows_by_hash(const Batch& batch, u32 buckets) {
  std::vector<Buffer<u32>> rows(buckets);
  for (u32 row = 0; const u32 bucket : buckets_by_hash(batch, buckets))
    rows[bucket].push_back(row++);
  return rows;
}

RowIndex::RowIndex(std::span<const Type> types) {
  for (const Type type : types) rows_.columns.emplace_back(type, 0);
}

void RowIndex::make_room(size_t rows) {
  constexpr size_t kMostRows = size_t{1} << 30;
  if (rows > kMostRows) fail(ErrorKind::Unsupported, "more than {} groups", kMostRows);
  if (2 * rows <= slots_.size()) return;
  if (hashes_.size() < size()) hashes_ = hash_rows(rows_);
  slots_.assign(std::bit_ceil(2 * rows), 0);
  const size_t mask = slots_.size() - 1;
  for (u32 row = 0; row < size(); ++row) {
    size_t slot = hashes_[row] & mask;
    while (slots_[slot] != 0) slot = (slot + 1) & mask;
    slots_[slot] = row + 1;
  }
}

Buffer<u32> RowIndex::find(Batch rows) const {
  Buffer<u32> numbers(rows.rows, kNoRow);
  if (slots_.empty()) return numbers;
  clear_negative_zeros(rows);
  const Buffer<u64> hashes = hash_rows(rows);
  const size_t mask = slots_.size() - 1;
  for (u32 row = 0; row < rows.rows; ++row) {
    for (size_t slot = hashes[row] & mask; slots_[slot] != 0; slot = (slot + 1) & mask) {
      const u32 number = slots_[slot] - 1;
      if (hashes_[number] != hashes[row] || !same_row(rows_, number, rows, row)) continue;
      numbers[row] = number;
      break;
    }
  }
  return numbers;
}

Buffer<u32> RowIndex::insert(Batch rows, bool distinct) {
  Buffer<u32> numbers(rows.rows);
  if (clear_negative_zeros(rows)) distinct = false;
  if (distinct && size() == 0) {
    rows_ = std::move(rows);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  make_room(size() + rows.rows);
  const Buffer<u64> hashes = hash_rows(rows);
  const size_t mask = slots_.size() - 1;
  constexpr u32 kAhead = 16;
  Buffer<u32> added;
  const Cancellation cancellation;
  for (u32 row = 0; row < rows.rows; ++row) {
    cancellation.check();
    __builtin_prefetch(&slots_[hashes[std::min<size_t>(row + kAhead, rows.rows - 1)] & mask]);
    const auto matches = [&](u32 number) {
      if (hashes_[number] != hashes[row]) return false;
      return number < size() ? same_row(rows_, number, rows, row)
                             : same_row(rows, added[number - size()], rows, row);
    };
    size_t slot = hashes[row] & mask;
    while (slots_[slot] != 0 && !matches(slots_[slot] - 1)) slot = (slot + 1) & mask;
    if (slots_[slot] == 0) {
      added.push_back(row);
      hashes_.push_back(hashes[row]);
      slots_[slot] = static_cast<u32>(hashes_.size());
    }
    numbers[row] = slots_[slot] - 1;
  }
  for (size_t column = 0; column < rows.columns.size(); ++column) {
    rows_.columns[column].append(rows.columns[column].take(added));
  }
  rows_.rows += added.size();
  return numbers;
}

}  // namespace sluice::physical
