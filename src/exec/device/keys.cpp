#include "exec/device/keys.h"

#include <numeric>

#include "base/stopwatch.h"
#include "base/stretches.h"
#include "exec/device/chunks.h"
#include "gpu/relations/build.h"
#include "gpu/relations/probe.h"
#include "logical/columns.h"
#include "storage/code_map.h"

namespace sluice::exec::device {

ExprPtr comparable(const ExprPtr& key, const Chunk& chunk) {
  ExprPtr plain = logical::without_widening(key);
  const bool has_one_zero =
      !plain->type.is_real() ||
      (plain->op == Op::Input && !chunk.column(plain->index).column->exponents().negative_zero);
  if (has_one_zero) return plain;
  return make_call(Op::Add, plain->type, {plain, make_constant(Vector::of_real(plain->type, 0))});
}

Task<IndexPtr> index_of(const Chunk& chunk, std::vector<ExprPtr> keys,
                        std::vector<bool> nulls_are_equal, bool finds_rows, Execution& execution) {
  gpu::RowProgram program = co_await plan_rows(chunk, keys, execution);
  const auto has_own_codes = [&](const ExprPtr& key) {
    return key->op == Op::Input && gpu::own_codes(*chunk.column(key->index).column);
  };
  // A hash table compares a probe's keys with those of a row.
  if (!gpu::fits_bitmap(program) &&
      (chunk.is_filtered() || !std::ranges::all_of(keys, has_own_codes))) {
    std::vector<logical::Computed> columns;
    for (ExprPtr& key : keys)
      key = columns.emplace_back(logical::Computed{columns.size(), key}).input();
    const Chunk own = co_await compact(chunk, std::move(columns), execution);
    program = co_await plan_rows(own, keys, execution);
  }
  const Stopwatch watch;
  gpu::Indexing wanted{std::move(nulls_are_equal), finds_rows};
  IndexPtr index = co_await gpu::build_index(program, std::move(wanted), execution.gpu());
  execution.dispatcher.record_on_device(
      index->kind == gpu::KeyIndex::Kind::HashTable ? "hash-build" : "bitmap-build",
      {program.scan, program.operands}, program.scan.rows, watch.ms(),
      index->ranges ? "A key repeats, so the rows are sorted by it, which no skew slows."
                    : "A key that is already there is only read, so no skew can contend.");
  co_return index;
}

Task<std::optional<gpu::ProbeKey>> probe_key(ChunkColumn column, const gpu::KeyIndex::Key& key,
                                             Workers& workers) {
  const Encoding& from = column.column->encoding();
  if (!column.key && gpu::translates(from, key.encoding)) co_return gpu::ProbeKey{column.column};
  if ((!column.key && !from.dictionary) || key.encoding.last_code() >= gpu::kNoEntry - 1)
    co_return std::nullopt;
  const u32 size = column.key ? column.column->rows() : static_cast<u32>(from.last_code()) + 1;
  const auto table = std::make_shared<Codes>(width_for(key.encoding.last_code() + 1), size);
  const CodeMap map = co_await CodeMap::between(from, key.encoding, key.nulls_are_equal, workers);
  const Stretches::Body translate = [&](size_t first, size_t count) {
    Buffer<u64> codes(count);
    Buffer<u8> found(count, 1);
    std::iota(codes.begin(), codes.end(), first);
    if (column.key) column.column->codes().read(static_cast<u32>(first), codes);
    map.apply(codes, found.data());
    for (size_t at = 0; at < count; ++at) codes[at] += found[at];
    table->write(static_cast<u32>(first), codes);
  };
  co_await Stretches(size).run(translate, workers);
  co_return gpu::ProbeKey{column.key ? column.key : column.column, table};
}

Task<std::optional<physical::Leaf>> leaf_of_hint(IndexPtr index, ChunkColumn column, u32 rows,
                                                 Workers& workers) {
  std::optional<gpu::ProbeKey> key = co_await probe_key(column, index->keys.front(), workers);
  if (!key) co_return std::nullopt;
  gpu::RowMap map{.index = std::move(index)};
  map.keys.push_back(std::move(*key));
  physical::Leaf leaf{.column = gpu::has_entry_column(std::move(map), rows)};
  leaf.range.emplace().low = 1;
  leaf.bounds.range = {0, 1};
  co_return leaf;
}

}  // namespace sluice::exec::device
