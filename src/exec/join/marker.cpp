#include "exec/join/marker.h"

#include <cstring>

#include "base/stretches.h"
#include "exec/scan/select.h"
#include "logical/columns.h"

namespace sluice::exec::join {
namespace {

std::vector<ExprPtr> with_test(const logical::Join& join) {
  std::vector<ExprPtr> conditions = join.conditions;
  if (join.test) conditions.push_back(as_condition(*join.test));
  return conditions;
}

// Nothing if that is every row.
Task<std::optional<Buffer<u32>>> rows_with_null(Chunk chunk, ExprPtr expr, Execution& execution) {
  const ExprPtr plain = logical::without_widening(expr);
  if (chunk.rows == 0 ||
      (plain->op == Op::Input && chunk.column(plain->index).column->nulls() == 0 &&
       !chunk.column(plain->index).pads))
    co_return Buffer<u32>();
  chunk.filters.push_back(make_call(Op::IsNull, TypeId::Boolean, {expr}));
  co_return co_await find_rows(chunk, {}, {}, execution);
}

// Gives the mark to rows that have a match and no mark yet. They are `rows`, or else all.
Task<Done> mark_matches(BuildSide& side, const Chunk& probe, const Buffer<u32>* rows, u8 mark,
                        Buffer<u8>& marks, Workers& workers) {
  const Buffer<u32> matches = (co_await side.find_matches(probe)).value();
  const Stretches::Body note = [&](size_t first, size_t count) {
    for (size_t at = first; at < first + count; ++at) {
      u8& own = marks[rows != nullptr ? (*rows)[at] : at];
      own = own == Marker::kFalse && matches[at] != kNoRow ? mark : own;
    }
  };
  co_return co_await Stretches(matches.size()).run(note, workers);
}

}  // namespace

Marker::Marker(Chunk build, const logical::Node& join, Execution& execution)
    : node_(join),
      join_(*join.as<logical::Join>()),
      execution_(execution),
      matching_(build, with_test(join_), BuildSide::Wanted::AnyMatch, join, execution),
      any_row_(std::move(build), join_.conditions, BuildSide::Wanted::AnyMatch, join, execution) {}

Task<Done> Marker::add_nulls(const Chunk& probe, Buffer<u8>& marks) {
  Workers& workers = execution_.workers;
  const logical::Comparison& test = join_.test.value();
  if (!null_rows_) {
    Chunk nulls = any_row_.rows();
    std::optional<Buffer<u32>> rows = co_await rows_with_null(nulls, test.right, execution_);
    if (rows) nulls = co_await take(std::move(nulls), std::move(*rows), workers);
    null_rows_.emplace(std::move(nulls), join_.conditions, BuildSide::Wanted::AnyMatch, node_,
                       execution_);
  }
  if (null_rows_->rows().rows != 0)
    co_await mark_matches(*null_rows_, probe, nullptr, kNull, marks, workers);
  const std::optional<Buffer<u32>> rows = co_await rows_with_null(probe, test.left, execution_);
  if (rows && rows->empty()) co_return Done{};
  Chunk nulls = probe;
  if (rows) nulls = co_await take(std::move(nulls), *rows, workers);
  co_return co_await mark_matches(any_row_, nulls, rows ? &*rows : nullptr, kNull, marks, workers);
}

Task<Buffer<u8>> Marker::marks_of(const Chunk& probe) {
  Buffer<u8> marks(probe.rows, kFalse);
  co_await mark_matches(matching_, probe, nullptr, kTrue, marks, execution_.workers);
  if (join_.test) co_await add_nulls(probe, marks);
  co_return marks;
}

Task<ColumnPtr> Marker::as_column(std::span<const u8> marks, Workers& workers) {
  Encoding encoding{.type = TypeId::Boolean, .max_code = kTrue};
  if (std::memchr(marks.data(), kNull, marks.size()) != nullptr) encoding.null_code = kNull;
  const CodeWriter copy = [marks](u32 first, std::span<u64> codes) {
    std::copy_n(&marks[first], codes.size(), codes.begin());
  };
  return write_column(std::move(encoding), static_cast<u32>(marks.size()), {}, copy, workers);
}

}  // namespace sluice::exec::join
