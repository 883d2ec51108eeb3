#include "exec/join/condition.h"

#include <algorithm>
#include <numeric>

#include "function/evaluate.h"
#include "function/inspect.h"

namespace sluice::exec::join {
namespace {

Buffer<u32> rows_without_nulls(const Batch& batch) {
  Buffer<u32> rows;
  for (u32 row = 0; row < batch.rows; ++row) {
    if (std::ranges::all_of(batch.columns, [row](const Vector& key) { return key.valid(row); }))
      rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::vector<size_t> inputs_of(std::span<const ExprPtr> exprs) {
  std::vector<size_t> inputs;
  for (const ExprPtr& expr : exprs) collect_inputs(expr, inputs);
  return inputs;
}

Batch read_rows(const Segment& segment, std::span<const u32> rows, std::span<const ExprPtr> exprs) {
  Batch batch{rows.size(), std::vector<Vector>(segment.columns.size())};
  for (const size_t column : inputs_of(exprs)) batch.columns[column] = segment.decode(column, rows);
  return batch;
}

Buffer<u32> passing(const ExprPtr& test, const Batch& batch, bool throws) {
  const Vector truths = throws ? evaluate_or_throw(*test, batch) : evaluate(*test, batch);
  const auto values = truths.values<i64>();
  Buffer<u32> places;
  for (u32 place = 0; place < batch.rows; ++place) {
    if (truths.valid(place) ? values[place] != 0 : truths.state(place) == sluice::State::Error)
      places.push_back(place);
  }
  return places;
}

void keep_passing(const ExprPtr& test, const Segment& segment, bool throws, Buffer<u32>& rows) {
  if (!test || rows.empty()) return;
  Buffer<u32> kept = passing(test, read_rows(segment, rows, {&test, 1}), throws);
  for (u32& place : kept) place = rows[place];
  rows = std::move(kept);
}

Batch evaluate_keys(std::span<const ExprPtr> keys, const Batch& inputs) {
  Batch values{.rows = inputs.rows};
  for (const ExprPtr& key : keys) values.columns.push_back(evaluate_or_throw(*key, inputs));
  return values;
}

RowsByKey::RowsByKey(const OtherSide& other, const Condition& condition)
    : index_(types_of(condition.other_keys)) {
  Buffer<u32> rows(other.rows);
  std::iota(rows.begin(), rows.end(), 0);
  keep_passing(condition.other_test, other.segment, condition.is_left, rows);
  if (rows.empty()) return;
  const Batch keys =
      evaluate_keys(condition.other_keys, read_rows(other.segment, rows, condition.other_keys));
  const Buffer<u32> places = rows_without_nulls(keys);
  const Buffer<u32> numbers = index_.insert(keys.take(places), false);

  starts_.resize(index_.size() + 1);
  for (const u32 number : numbers) ++starts_[number];
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  rows_.resize(numbers.size());
  for (size_t at = numbers.size(); at-- > 0;) rows_[--starts_[numbers[at]]] = rows[places[at]];
}

}  // namespace sluice::exec::join
