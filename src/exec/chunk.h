// Rows on their way from one operator to the next. Nothing is done to them before it must be:
//
//   a filter   only adds to `filters`, so that the next scan tests and totals in one pass
//   a join     notes the row of each side, and a column's codes are fetched when they are read
//   a lookup   adds columns that have an entry for each code of a key, and touches no row
#pragma once

#include "exec/row_list.h"
#include "gpu/relations/columns.h"
#include "logical/plan.h"
#include "storage/gather.h"

namespace sluice::exec {

using logical::ColumnId;
using logical::ColumnSet;
using RowNumbers = std::shared_ptr<const Buffer<u32>>;

struct ChunkColumn {
  ColumnId id = 0;
  ColumnPtr column;
  // Which of its entries each row has: that of `rows`, that of `key`'s code, or with neither the
  // row's own.
  RowNumbers rows;
  ColumnPtr key;
  bool pads = false;  // Whether `rows` may hold `kNoRow`.
};

// A filter that compares a column with the keys of a join's other side.
struct KeyTest {
  enum class Kind : u8 {
    Hint,  // As `Among`, but it may be left out.
    Among,
    NotAmong,  // As in NOT IN, NULL does not pass.
    Unmatched,
  };

  ColumnId column = 0;
  ColumnPtr keys;
  bool nulls_are_equal = false;
  Kind kind = Kind::Hint;
  std::shared_ptr<const gpu::KeyIndex> index;  // For a hint from the device, in place of `keys`.
};

// Where a chunk came from, which routing and EXPLAIN need.
struct ChunkOrigin {
  const logical::Node* node = nullptr;
  const Table* table = nullptr;  // If its rows are still all those of one of this table's segments.
  bool kept = false;             // As in `route::Situation`.
  bool streamed = false;         // Whether nothing else holds its columns.
  size_t lookups = 0;
};

struct Chunk {
  u32 rows = 0;
  std::vector<ChunkColumn> columns;  // By ascending id.
  // A row is live if it passes all of both.
  std::vector<ExprPtr> filters;
  std::vector<KeyTest> key_tests;
  ChunkOrigin origin;
  bool is_last = false;  // Whether it is known that none follows.

  [[nodiscard]] bool is_filtered() const { return !filters.empty() || !key_tests.empty(); }
  [[nodiscard]] const ChunkColumn& column(ColumnId id) const;
  void add(std::vector<ChunkColumn> more);
  // Drops the other columns, unless a filter reads them.
  void keep(const ColumnSet& wanted);
};

// No rows, with the columns that the node's reader needs.
[[nodiscard]] Chunk empty_chunk(const logical::Node& node, Workers& workers);

// These rows of a chunk that has no filters. If it `pads`, `kNoRow` gives a row of NULLs.
Task<Chunk> take(Chunk chunk, RowNumbers rows, bool pads, Workers& workers);
Task<Chunk> take(Chunk chunk, Buffer<u32> rows, Workers& workers);
Task<Chunk> slice(Chunk chunk, u32 first, u32 count, Workers& workers);

// A column with the row's own entry for each row, of which there is at least one.
Task<ColumnPtr> fetch(ChunkColumn column, Workers& workers);

// About the bytes that sorting or indexing its rows takes, with the rows themselves.
[[nodiscard]] u64 weight_of(const Chunk& chunk);

// So that a few rows do not keep all of their source in memory.
Task<Chunk> detach(Chunk chunk, Workers& workers);
// One or more chunks with the same columns and no filters, as one.
Task<Chunk> concatenate(std::vector<Chunk> chunks, Workers& workers);

// Numbers these columns from 0, as a `Segment` or a `Batch` does.
[[nodiscard]] ExprPtr by_position(const ExprPtr& expr, const ColumnSet& columns);

// A dictionary's codes as BIGINTs, which can be sorted and grouped in place of its values.
[[nodiscard]] Encoding as_codes(const Encoding& encoding);

}  // namespace sluice::exec
