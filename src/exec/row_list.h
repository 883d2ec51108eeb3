#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/workers.h"
#include "function/narrowing.h"
#include "storage/encode/column_builder.h"
#include "storage/table.h"

namespace sluice::exec {

// Rows in some order whose values are read only when they are needed, a chunk at a time. So a
// query decodes just the columns and rows that survive its sort and its limit.
class RowList {
 public:
  // So many from `first` on, unless they are listed.
  struct Rows {
    u32 first;
    u32 count;
    std::span<const u32> listed;

    // In `scratch`, if need be.
    [[nodiscard]] std::span<const u32> list(Buffer<u32>& scratch) const;
  };
  // Reads one column at these rows.
  using Fetch = std::function<Vector(const Rows& rows, size_t column)>;

  // `inputs` has an item for each column, or none.
  RowList(u64 rows, Fetch fetch, std::vector<NarrowInput> inputs = {})
      : fetch_(std::move(fetch)), inputs_(std::move(inputs)), count_(rows) {}
  explicit RowList(Batch batch);
  explicit RowList(Segment segment);

  [[nodiscard]] u64 size() const { return count_; }
  // Keeps the rows at these places, in this order.
  void reorder(Buffer<u32> places);
  void slice(u64 offset, std::optional<u64> limit);

  [[nodiscard]] static u64 chunk_rows(std::span<const ExprPtr> exprs);
  [[nodiscard]] size_t chunk_count(std::span<const ExprPtr> exprs) const;
  using Take = std::function<void(size_t chunk, unsigned thread, Batch values)>;
  // Evaluates the expressions on each chunk, in parallel. Throws for the first row that fails.
  Task<Done> evaluate(std::span<const ExprPtr> exprs, Take take, Workers& workers) const;

 private:
  Fetch fetch_;
  std::vector<NarrowInput> inputs_;
  std::optional<Buffer<u32>> order_;
  u64 first_ = 0;
  u64 count_ = 0;
};

template <typename Items>
std::vector<ExprPtr> exprs_of(const Items& items) {
  std::vector<ExprPtr> exprs;
  exprs.reserve(items.size());
  for (const auto& item : items) exprs.push_back(item.expr);
  return exprs;
}

// At least one piece, all with the same columns.
Task<Batch> concatenate_batches(std::vector<Batch> pieces, Workers& workers);
// Calls `body` for each piece, on one thread if they have few rows.
Task<Done> for_pieces(std::span<const Batch> pieces, Workers::Body body, Workers& workers);
// Each piece becomes the expressions' values for its rows. Empty ones are dropped.
Task<Done> evaluate_in_place(std::vector<Batch>& pieces, std::span<const ExprPtr> exprs,
                             Workers& workers);

// Each expression's values for all the rows.
Task<Batch> evaluate_whole(const RowList& rows, std::span<const ExprPtr> exprs, Workers& workers);
Task<std::vector<Batch>> evaluate_to_batches(const RowList& rows, std::span<const ExprPtr> exprs,
                                             Workers& workers);
// For one to `kSegmentRows` rows. `edit` may change each chunk's values, given its first row.
using ValueEditor = std::function<void(u32 first, Vector& values)>;
Task<ColumnPtr> evaluate_to_column(const RowList& rows, ExprPtr expr, Workers& workers,
                                   TextOrder order = TextOrder::Sorted, ValueEditor edit = {});
Task<std::vector<Segment>> evaluate_to_segments(const RowList& rows, std::span<const ExprPtr> exprs,
                                                Workers& workers);

}  // namespace sluice::exec
