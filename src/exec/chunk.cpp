#include "exec/chunk.h"

#include <map>

#include "base/error.h"
#include "base/stretches.h"
#include "function/rewrite.h"
#include "logical/columns.h"
#include "storage/encode/encode.h"

namespace sluice::exec {
namespace {

// The entries that these rows have, where `rows` may be null for all.
Task<Buffer<u32>> codes_of_key(const Column& key, const Buffer<u32>* rows, Workers& workers) {
  Buffer<u32> entries(rows != nullptr ? rows->size() : key.rows());
  const Stretches::Body read = [&](size_t first, size_t count) {
    key.codes().visit([&](const auto* codes) {
      for (size_t at = first; at < first + count; ++at) {
        const size_t row = rows != nullptr ? (*rows)[at] : at;
        entries[at] = row == kNoRow ? kNoRow : static_cast<u32>(codes[row]);
      }
    });
  };
  co_await Stretches(entries.size()).run(read, workers);
  co_return entries;
}

}  // namespace

const ChunkColumn& Chunk::column(ColumnId id) const {
  const auto found = std::ranges::lower_bound(columns, id, {}, &ChunkColumn::id);
  if (found == columns.end() || found->id != id)
    throw std::logic_error(fmt::format("column {} of the plan is missing", id));
  return *found;
}

void Chunk::add(std::vector<ChunkColumn> more) {
  std::ranges::move(more, std::back_inserter(columns));
  if (!std::ranges::is_sorted(columns, {}, &ChunkColumn::id))
    std::ranges::sort(columns, {}, &ChunkColumn::id);
}

void Chunk::keep(const ColumnSet& wanted) {
  const ColumnSet tested = logical::columns_in(filters);
  std::erase_if(columns, [&](const ChunkColumn& column) {
    return !logical::contains(wanted, column.id) && !logical::contains(tested, column.id) &&
           std::ranges::count(key_tests, column.id, &KeyTest::column) == 0;
  });
}

// Each column has one NULL, so that padding has a row to read.
Chunk empty_chunk(const logical::Node& node, Workers& workers) {
  std::vector<ChunkColumn> columns;
  for (const auto& [id, type] : logical::needed_columns(node))
    columns.push_back({id, encode_column(Vector::nulls(type, 1), workers)});
  Chunk chunk{.origin = {&node}};
  chunk.add(std::move(columns));
  return chunk;
}

Task<Chunk> take(Chunk chunk, RowNumbers rows, bool pads, Workers& workers) {
  // Columns of one source share their row numbers. The first of the pair keeps its address taken.
  std::map<std::shared_ptr<const void>, RowNumbers> taken;
  for (ChunkColumn& column : chunk.columns) {
    const RowNumbers before = std::exchange(column.rows, rows);
    const ColumnPtr key = std::exchange(column.key, nullptr);
    column.pads |= pads;
    if (!before && !key) continue;
    RowNumbers& after = key ? taken[key] : taken[before];
    if (!after) {
      Task<Buffer<u32>> entries =
          key ? codes_of_key(*key, rows.get(), workers) : items_at(*before, *rows, workers);
      after = std::make_shared<Buffer<u32>>(co_await entries);
    }
    column.rows = after;
  }
  chunk.rows = static_cast<u32>(rows->size());
  chunk.origin = {.node = chunk.origin.node, .streamed = chunk.origin.streamed};
  co_return chunk;
}

Task<Chunk> take(Chunk chunk, Buffer<u32> rows, Workers& workers) {
  return take(std::move(chunk), std::make_shared<Buffer<u32>>(std::move(rows)), false, workers);
}

Task<Chunk> slice(Chunk chunk, u32 first, u32 count, Workers& workers) {
  if (count == chunk.rows) co_return chunk;
  Buffer<u32> rows = co_await places_from(first, count, workers);
  co_return co_await take(std::move(chunk), std::move(rows), workers);
}

Task<ColumnPtr> fetch(ChunkColumn column, Workers& workers) {
  if (column.key)
    column.rows =
        std::make_shared<Buffer<u32>>(co_await codes_of_key(*column.key, nullptr, workers));
  if (!column.rows) co_return column.column;
  co_return co_await gather(*column.column, *column.rows, column.pads, workers);
}

// Putting chunks together holds them twice, and their codes may widen.
u64 weight_of(const Chunk& chunk) {
  constexpr double kIndexBytes = 24;
  double row_bytes = kIndexBytes;
  for (const ChunkColumn& own : chunk.columns) {
    const Column& column = *own.column;
    row_bytes +=
        2 * std::max(4.0, static_cast<double>(column.bytes()) / std::max(column.rows(), 1U));
  }
  return static_cast<u64>(row_bytes * chunk.rows);
}

Task<Chunk> detach(Chunk chunk, Workers& workers) {
  for (ChunkColumn& column : chunk.columns) {
    if (!column.rows || chunk.rows == 0 || chunk.rows > column.column->rows() / 4) continue;
    ColumnPtr own = co_await fetch(column, workers);
    if (own->encoding().dictionary && chunk.origin.streamed) {
      own = encode_column(own->decode(0, own->rows()), workers);
    }
    column = {column.id, std::move(own)};
  }
  co_return chunk;
}

Task<Chunk> concatenate(std::vector<Chunk> chunks, Workers& workers) {
  if (chunks.size() == 1) co_return std::move(chunks.front());
  u64 rows = 0;
  for (const Chunk& chunk : chunks) rows += chunk.rows;
  if (rows > kSegmentRows) {
    fail(ErrorKind::Unsupported,
         "a sort, a window function or the smaller side of a join may have {} rows at most; filter "
         "or group them first",
         kSegmentRows);
  }
  Chunk whole{.rows = static_cast<u32>(rows), .origin = {chunks.front().origin.node}};
  for (size_t place = 0; place < chunks.front().columns.size(); ++place) {
    const ColumnId id = chunks.front().columns[place].id;
    const auto dictionary = chunks.front().columns[place].column->encoding().dictionary;
    const bool shares_dictionary = std::ranges::all_of(chunks, [&](const Chunk& chunk) {
      return chunk.columns[place].column->encoding().dictionary == dictionary;
    });
    std::vector<ColumnPtr> pieces;
    for (Chunk& chunk : chunks) {
      ColumnPtr piece = co_await fetch(std::move(chunk.columns[place]), workers);
      if (!shares_dictionary) piece = co_await with_short_dictionary(std::move(piece), workers);
      pieces.push_back(std::move(piece));
    }
    whole.columns.push_back({id, concatenate(pieces, workers)});
  }
  co_return whole;
}

ExprPtr by_position(const ExprPtr& expr, const ColumnSet& columns) {
  return replace_inputs(expr, [&](const Expr& input) {
    const auto place = std::ranges::lower_bound(columns, input.index) - columns.begin();
    return make_input(static_cast<size_t>(place), input.type);
  });
}

Encoding as_codes(const Encoding& encoding) {
  return {.type = TypeId::BigInt, .max_code = encoding.max_code, .null_code = encoding.null_code};
}

}  // namespace sluice::exec
