#include "exec/device/pairs.h"

#include "exec/device/chunks.h"
#include "function/binding/build.h"
#include "logical/columns.h"

namespace sluice::exec::device {

Task<PairedRows> PairedRows::list(std::array<Chunk, 2> sides, ColumnId entries,
                                  const gpu::KeyIndex& index, Execution& execution) {
  PairedRows paired(std::move(sides), execution);
  const Chunk& probe = paired.sides_[0];
  paired.pairs_ = co_await gpu::list_pairs(index, gpu::own_codes(*probe.column(entries).column),
                                           probe.rows, execution.gpu());
  co_return paired;
}

Chunk PairedRows::combine(const ColumnSet& columns, std::array<bool, 2> pads) const {
  std::vector<ChunkColumn> both;
  for (size_t side = 0; side < sides_.size(); ++side) {
    for (const ChunkColumn& column : sides_[side].columns) {
      if (!logical::contains(columns, column.id)) continue;
      both.push_back({column.id, gpu::mapped_column(column.column, {pairs_.rows[side]},
                                                    pairs_.count, pads[side])});
    }
  }
  Chunk chunk{.rows = pairs_.count, .origin = {sides_[0].origin.node}};
  chunk.add(std::move(both));
  return chunk;
}

Task<Done> PairedRows::keep_where(std::vector<ExprPtr> conditions) {
  if (conditions.empty() || pairs_.count == 0) co_return Done{};
  Chunk chunk = combine(logical::columns_in(conditions), {});
  chunk.filters = std::move(conditions);
  ColumnSet ids;
  for (const gpu::HeapArray& rows : pairs_.rows) {
    ids.push_back(execution_->new_column());
    chunk.add({{ids.back(), gpu::entry_column({rows}, pairs_.count)}});
  }
  std::vector<logical::Computed> columns = as_they_are(chunk, ids);
  chunk = co_await compact(std::move(chunk), std::move(columns), *execution_);
  pairs_.count = chunk.rows;
  for (size_t side = 0; side < ids.size(); ++side)
    pairs_.rows[side] = gpu::own_codes(*chunk.column(ids[side]).column);
  co_return Done{};
}

Task<ColumnPtr> PairedRows::matched(size_t side) {
  const u32 rows = sides_[side].rows;
  gpu::HeapArray flags = co_await gpu::flag_rows(pairs_, side, rows, execution_->gpu());
  co_return gpu::flag_column(std::move(flags), rows);
}

Task<Done> PairedRows::add_unmatched(std::array<bool, 2> sides) {
  constexpr ColumnId kMatched = 0;
  constexpr ColumnId kNumber = 1;
  std::vector<gpu::Pairs> parts(1, pairs_);
  for (size_t side = 0; side < sides.size(); ++side) {
    if (!sides[side] || sides_[side].rows == 0) continue;
    Chunk rows{.rows = sides_[side].rows, .origin = {sides_[side].origin.node}};
    ColumnPtr flags = co_await matched(side);
    rows.columns = {{kMatched, std::move(flags)}, {kNumber, row_numbers(rows.rows)}};
    rows.filters.push_back(binding::negation(make_input(kMatched, TypeId::Boolean)));
    std::vector<logical::Computed> number = as_they_are(rows, {kNumber});
    rows = co_await compact(std::move(rows), std::move(number), *execution_);
    gpu::Pairs& own = parts.emplace_back();
    own.count = rows.rows;
    own.rows[side] = gpu::own_codes(*rows.column(kNumber).column);
  }
  pairs_ = co_await gpu::concatenate(std::move(parts), execution_->gpu());
  co_return Done{};
}

}  // namespace sluice::exec::device
