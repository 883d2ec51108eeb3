#include "engine/change.h"

#include <algorithm>

#include "base/error.h"
#include "base/stretches.h"
#include "exec/row_list.h"
#include "function/binding/build.h"
#include "storage/gather.h"

namespace sluice::engine {
namespace {

// For each row of the table, the first found row that has its number, or `kNoRow`.
Buffer<u32> changes_by_row(std::span<const Segment> found, u64 rows, const Workers& workers) {
  if (found.size() > 1) {
    fail(ErrorKind::Unsupported, "changing more than {} rows in one statement is not supported",
         kSegmentRows);
  }
  Buffer<u32> changes(static_cast<size_t>(rows), kNoRow);
  for (u32 row = 0; !found.empty() && row < found[0].rows;) {
    workers.throw_if_cancelled();
    const Vector numbers =
        found[0].columns.back()->decode(row, std::min(kRowGroupRows, found[0].rows - row));
    for (const i64 number : numbers.values<i64>()) {
      u32& change = changes[static_cast<size_t>(number)];
      change = std::min(change, row++);
    }
  }
  return changes;
}

// `old` may be null if every row changes.
Task<ColumnPtr> with_new_values(ColumnPtr old, const Column& values, std::span<const u32> changes,
                                Workers& workers) {
  const Type type = values.encoding().type;
  const exec::ValueEditor edit = [&](u32 first, Vector& chunk) {
    const std::span<const u32> own = changes.subspan(first, chunk.size());
    Buffer<u32> wanted;
    std::ranges::remove_copy(own, std::back_inserter(wanted), kNoRow);
    if (wanted.empty()) return;
    const Vector fresh = values.decode(wanted);
    chunk.keep_alive(fresh);
    with_storage(type.storage(), [&]<typename T>(T) {
      for (size_t row = 0, next = 0; row < own.size(); ++row) {
        if (own[row] == kNoRow) continue;
        chunk.values<T>()[row] = fresh.values<T>()[next];
        chunk.set_state(row, fresh.state(next++));
      }
    });
  };
  Segment base{.rows = static_cast<u32>(changes.size())};
  if (old) base.columns.push_back(old);
  const exec::RowList rows(std::move(base));
  const ExprPtr kept = old ? make_input(0, type) : binding::null_of(type);
  co_return co_await exec::evaluate_to_column(rows, kept, workers, TextOrder::Sorted, edit);
}

// Whether the rows still need the whole encoding: each entry of a dictionary, or both ends of a
// range, and NULL if it has a code.
bool fills_its_encoding(const Column& column, Workers& workers) {
  const Encoding& encoding = column.encoding();
  if (encoding.dictionary) return column.used_codes(workers)->size() == encoding.last_code() + 1;
  return std::ranges::min(column.zones(), {}, &Zone::min).min == 0 &&
         std::ranges::max(column.zones(), {}, &Zone::max).max == encoding.max_code &&
         encoding.null_code.has_value() == (column.nulls() != 0);
}

// A column is encoded again if a code would stand for a value that has gone.
Task<Segment> without_changed_rows(Segment segment, std::span<const u32> changes,
                                   Workers& workers) {
  const auto stays = [changes](size_t row) { return changes[row] == kNoRow; };
  const Buffer<u32> kept = co_await places_where(changes.size(), stays, workers);
  for (ColumnPtr& column : segment.columns) {
    if (!column || kept.empty()) continue;
    ColumnPtr gathered = co_await gather(*column, kept, false, workers);
    if (fills_its_encoding(*gathered, workers)) {
      column = std::move(gathered);
      continue;
    }
    gathered = nullptr;
    Segment alone{.rows = segment.rows};
    alone.columns.push_back(column);
    exec::RowList rows(std::move(alone));
    rows.reorder(kept);
    const ExprPtr same = make_input(0, column->encoding().type);
    column = co_await exec::evaluate_to_column(rows, same, workers);
  }
  segment.rows = static_cast<u32>(kept.size());
  co_return segment;
}

}  // namespace

Task<u64> apply_change(const sql::Change& change, std::vector<Segment> found, exec::Tables& tables,
                       Workers& workers) {
  const std::vector<Segment> old = change.table->scan({}, workers);
  const Buffer<u32> changes = changes_by_row(found, rows_in(old), workers);
  std::span<const u32> rest = changes;
  std::vector<Segment> segments;
  u64 total = 0;
  for (const Segment& before : old) {
    const std::span<const u32> own = rest.first(before.rows);
    rest = rest.subspan(before.rows);
    const u64 changed = before.rows - static_cast<u64>(std::ranges::count(own, kNoRow));
    total += changed;
    Segment after{.rows = before.rows};
    for (const size_t source : change.sources)
      after.columns.push_back(source < before.columns.size() ? before.columns[source] : nullptr);
    if (changed != 0 && change.targets.empty())
      after = co_await without_changed_rows(std::move(after), own, workers);
    for (size_t at = 0; changed != 0 && at < change.targets.size(); ++at) {
      ColumnPtr& column = after.columns[change.targets[at]];
      if (changed == before.rows) column = nullptr;
      column = co_await with_new_values(column, *found[0].columns[at], own, workers);
    }
    if (after.rows != 0) segments.push_back(std::move(after));
  }
  tables.replace(change.name, *change.table, make_table(change.schema, std::move(segments)),
                 change.new_name);
  co_return total;
}

}  // namespace sluice::engine
