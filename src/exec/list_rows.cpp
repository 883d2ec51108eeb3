#include "exec/list_rows.h"

#include <map>
#include <numeric>

#include "function/bounds.h"
#include "function/evaluator.h"
#include "logical/columns.h"

namespace sluice::exec {
namespace {

constexpr u32 kFewRows = 1024;

const ChunkColumn* only_column(const Chunk& chunk, const ExprPtr& call) {
  if (chunk.rows < kFewRows) return nullptr;
  const ColumnSet read = logical::columns_in({&call, 1});
  return read.size() == 1 ? &chunk.column(read.front()) : nullptr;
}

// A column of the list.
struct Source {
  ChunkColumn column;
  std::optional<Vector> by_code;  // A call's values, and then that for NULL.

  [[nodiscard]] NarrowInput described() const {
    if (by_code) return {by_code->type(), bounds_of(*by_code)};
    NarrowInput own{column.column->encoding().type, bounds_of(*column.column)};
    own.bounds.nullable |= column.pads;
    return own;
  }

  [[nodiscard]] Vector read(const RowList::Rows& rows) const {
    const Encoding& encoding = column.column->encoding();
    Buffer<u64> codes(rows.count);
    Buffer<u32> scratch;
    std::span<const u32> entries;
    if (column.key || column.rows || !rows.listed.empty())
      entries = entries_of(rows, scratch, codes);
    const bool pads = column.pads && std::ranges::count(entries, kNoRow) != 0;
    if (entries.empty()) {
      column.column->codes().read(rows.first, codes);
    } else if (pads) {
      Buffer<u32> present(entries.begin(), entries.end());
      std::ranges::replace(present, kNoRow, 0U);
      column.column->codes().gather(present, codes);
    } else {
      column.column->codes().gather(entries, codes);
    }
    if (by_code) {
      for (size_t at = 0; pads && at < codes.size(); ++at)
        codes[at] = entries[at] == kNoRow ? encoding.max_code + 1 : codes[at];
      return by_code->take(Buffer<u32>(codes.begin(), codes.end()));
    }
    Vector values = encoding.decode(codes);
    const std::span<State> states = pads ? values.writable_states() : std::span<State>();
    for (size_t at = 0; at < states.size(); ++at)
      states[at] = entries[at] == kNoRow ? State::Null : states[at];
    return values;
  }

  [[nodiscard]] std::span<const u32> entries_of(const RowList::Rows& rows, Buffer<u32>& scratch,
                                                std::span<u64> codes) const {
    if (column.key) {
      column.key->codes().gather(rows.list(scratch), codes);
      scratch.assign(codes.begin(), codes.end());
      return scratch;
    }
    if (!column.rows) return rows.listed;
    if (rows.listed.empty()) return std::span(*column.rows).subspan(rows.first, rows.count);
    for (const u32 row : rows.listed) scratch.push_back((*column.rows)[row]);
    return scratch;
  }
};

class Lister {
 public:
  explicit Lister(const Chunk& chunk) : chunk_(chunk) {}

  ExprPtr over_list(const ExprPtr& expr) {
    if (!expr || expr->op == Op::Constant) return expr;
    if (expr->op == Op::Input) {
      const auto [known, is_new] = places_.emplace(expr->index, sources.size());
      if (is_new) sources.push_back({chunk_.column(expr->index)});
      return make_input(known->second, expr->type);
    }
    if (const ChunkColumn* const column = few_entries_in(expr)) {
      // An error is left for its row to raise, with its message.
      if (Vector values = values_by_code(*expr, column->column->encoding());
          !has_errors(values.states())) {
        sources.push_back({*column, std::move(values)});
        return make_input(sources.size() - 1, expr->type);
      }
    }
    std::vector<ExprPtr> args;
    args.reserve(expr->args.size());
    for (const ExprPtr& arg : expr->args) args.push_back(over_list(arg));
    return with_args(*expr, std::move(args));
  }

  std::vector<Source> sources;

 private:
  // One thread evaluates them, so they must be far fewer than the rows.
  [[nodiscard]] const ChunkColumn* few_entries_in(const ExprPtr& call) const {
    const ChunkColumn* const column = has_costly_part(call) ? only_column(chunk_, call) : nullptr;
    const u64 most = std::max(kFewRows / 4, chunk_.rows / 128);
    return column != nullptr && column->column->encoding().max_code < most ? column : nullptr;
  }

  static Vector values_by_code(const Expr& call, Encoding encoding) {
    encoding.null_code = encoding.max_code + 1;
    Buffer<u64> codes(static_cast<size_t>(encoding.max_code) + 2);
    std::iota(codes.begin(), codes.end(), 0);
    const Vector entries = encoding.decode(codes);
    return evaluate(call, codes.size(), [&](size_t) -> const Vector& { return entries; });
  }

  const Chunk& chunk_;
  std::map<ColumnId, size_t> places_;
};

}  // namespace

RowList list_rows(const Chunk& chunk, std::span<ExprPtr> exprs) {
  Lister lister(chunk);
  for (ExprPtr& expr : exprs) expr = lister.over_list(expr);
  std::vector<NarrowInput> inputs;
  for (size_t index = 0; chunk.rows >= kFewRows && index < lister.sources.size(); ++index)
    inputs.push_back(lister.sources[index].described());
  const auto read = [sources = std::move(lister.sources)](const RowList::Rows& rows,
                                                          size_t column) {
    return sources[column].read(rows);
  };
  return {chunk.rows, read, std::move(inputs)};
}

const ChunkColumn* only_dictionary(const Chunk& chunk, const ExprPtr& call) {
  const ChunkColumn* const column = only_column(chunk, call);
  if (column == nullptr || !column->column->encoding().dictionary) return nullptr;
  ValueBounds bounds = bounds_of(*column->column);
  bounds.nullable = true;
  return analyse(*call, [&](size_t) { return bounds; }).can_fail ? nullptr : column;
}

}  // namespace sluice::exec
