#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/workers.h"
#include "function/expr.h"
#include "storage/table.h"

namespace sluice::exec {

// Some rows of a segment. All of them when `rows` is absent.
struct SegmentRows {
  Segment segment;
  std::optional<Buffer<u32>> rows;

  [[nodiscard]] size_t size() const { return rows ? rows->size() : segment.rows; }
};

// Rows in some order whose values are read only when they are needed, a chunk at a time. So a
// query decodes just the columns and rows that survive its sort and its limit.
class RowList {
 public:
  explicit RowList(Batch batch);
  explicit RowList(std::vector<SegmentRows> parts);

  [[nodiscard]] u64 size() const { return count_; }
  // Keeps the rows at these places, in this order.
  void reorder(Buffer<u32> places);
  void slice(u64 offset, std::optional<u64> limit);

  [[nodiscard]] size_t chunk_count(std::span<const ExprPtr> exprs) const;
  using Take = std::function<void(size_t chunk, Batch values)>;
  // Evaluates the expressions on each chunk, in parallel. Throws for the first row that fails.
  Task<Done> evaluate(std::span<const ExprPtr> exprs, Take take, Workers& workers) const;

 private:
  // Only the listed columns of the batch are filled.
  using Fetch = std::function<Batch(std::span<const u64> rows, std::span<const size_t> columns)>;

  Fetch fetch_;
  std::optional<Buffer<u32>> order_;
  u64 first_ = 0;
  u64 count_ = 0;
};

// At least one piece, all with the same columns.
Task<Batch> join_batches(std::vector<Batch> pieces, Workers& workers);
// Each piece becomes the expressions' values for its rows. Empty ones are dropped.
Task<Done> evaluate_in_place(std::vector<Batch>& pieces, std::span<const ExprPtr> exprs,
                             Workers& workers);

// Each expression's values for all the rows.
Task<Batch> evaluate_whole(const RowList& rows, std::span<const ExprPtr> exprs, Workers& workers);
Task<std::vector<Batch>> evaluate_to_batches(const RowList& rows, std::span<const ExprPtr> exprs,
                                             Workers& workers);
Task<std::vector<Segment>> evaluate_to_segments(const RowList& rows, std::span<const ExprPtr> exprs,
                                                Workers& workers);

}  // namespace sluice::exec
