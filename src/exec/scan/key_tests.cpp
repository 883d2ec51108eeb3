#include "exec/scan/key_tests.h"

#include "base/stretches.h"
#include "function/rewrite.h"
#include "physical/keyed_leaves.h"
#include "storage/bitmap.h"
#include "storage/code_map.h"

namespace sluice::exec {

bool can_apply(const KeyTest& test, const Chunk& chunk) {
  constexpr u64 kAlwaysFewCodes = u64{1} << 20;
  constexpr u64 kCodesForEachRow = 64;
  const Column& column = *chunk.column(test.column).column;
  // -0.0 equals 0.0, but has a code of its own.
  if (column.exponents().negative_zero || test.keys->exponents().negative_zero) return false;
  const u64 most = std::clamp<u64>(kCodesForEachRow * chunk.rows, kAlwaysFewCodes, u64{1} << 31);
  // Each chunk makes its own bitmap, so many small ones had better share an index of the keys.
  const bool has_few_keys = test.keys->rows() <= std::max(chunk.rows, kRowGroupRows);
  return column.encoding().last_code() < most &&
         (has_few_keys || (chunk.is_last && test.kind != KeyTest::Kind::Hint));
}

void add_hints(Chunk& chunk, std::span<const KeyTest> hints) {
  for (const KeyTest& hint : hints) {
    if (!std::ranges::binary_search(chunk.columns, hint.column, {}, &ChunkColumn::id)) continue;
    if (hint.index || can_apply(hint, chunk)) {
      chunk.key_tests.push_back(hint);
    } else if (const ExprPtr range =
                   range_of_keys(hint, chunk.column(hint.column).column->encoding().type)) {
      std::ranges::move(conjuncts_of(range), std::back_inserter(chunk.filters));
    }
  }
}

ExprPtr range_of_keys(const KeyTest& hint, Type type) {
  if (hint.index) return nullptr;
  const Column& keys = *hint.keys;
  if (passes_null(hint) || keys.nulls() == keys.rows() || type.is_bytes()) return nullptr;
  Zone all;
  for (const Zone& zone : keys.zones())
    all = {std::min(all.min, zone.min), std::max(all.max, zone.max)};
  const Vector ends = keys.encoding().decode(std::array{all.min, all.max});
  const auto compare = [&](Op op, size_t end) {
    Vector value = ends.slice(end, 1);
    if (!type.is_real())
      value = Vector::of_integer(
          type, std::clamp(ends.integer(end), type.range().low, type.range().high));
    return make_call(op, TypeId::Boolean,
                     {make_input(hint.column, type), make_constant(std::move(value))});
  };
  return conjunction_of({compare(Op::GreaterEqual, 0), compare(Op::LessEqual, 1)});
}

Task<std::optional<physical::Leaf>> leaf_of(KeyTest test, ColumnPtr column, Workers& workers) {
  constexpr double kMostlyPassing = 0.9;
  const Encoding& encoding = column->encoding();
  const ColumnPtr keys = co_await with_short_dictionary(test.keys, workers);
  const CodeMap map = co_await CodeMap::between(keys->encoding(), encoding, false, workers);
  Bitmap members = co_await Bitmap::empty(encoding.last_code() + 1, workers);
  const Stretches::Body add = [&](size_t first, size_t count) {
    Buffer<u64> codes(count);
    Buffer<u8> found(count, 1);
    keys->codes().read(static_cast<u32>(first), codes);
    map.apply(codes, found.data());
    size_t kept = 0;
    for (size_t at = 0; at < count; ++at) {
      codes[kept] = codes[at];
      kept += found[at];
    }
    members.add(std::span(codes).first(kept));
  };
  co_await Stretches(keys->rows()).run(add, workers);
  co_await members.count_members(workers);
  const Distribution* const known = column->known_distribution();
  const double values =
      static_cast<double>(known != nullptr ? known->distinct : encoding.max_code + 1);
  if (test.kind == KeyTest::Kind::Hint && members.count() >= kMostlyPassing * values)
    co_return std::nullopt;
  co_return physical::leaf_of_members(column, members.set(), test.kind >= KeyTest::Kind::NotAmong);
}

bool passes_null(const KeyTest& test) {
  const bool has_match = test.nulls_are_equal && test.keys->nulls() != 0;
  return test.kind == KeyTest::Kind::Unmatched ? !has_match : has_match;
}

}  // namespace sluice::exec
