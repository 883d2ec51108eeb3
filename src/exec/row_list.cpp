#include "exec/row_list.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "base/error.h"
#include "function/evaluate.h"
#include "function/inspect.h"

namespace sluice::exec {
namespace {

constexpr u64 kChunkRows = u64{1} << 15;

bool has_text_argument(const Expr& expr) {
  return std::ranges::any_of(expr.args, [](const ExprPtr& arg) {
    return arg->op == Op::Input ? arg->type.is_bytes() : has_text_argument(*arg);
  });
}

// A column that is wanted as it is moves, at its last mention.
std::vector<bool> last_mentions(std::span<const ExprPtr> exprs) {
  std::vector<bool> moves(exprs.size());
  std::unordered_set<size_t> moved;
  for (size_t index = exprs.size(); index-- > 0;)
    moves[index] = exprs[index]->op == Op::Input && moved.insert(exprs[index]->index).second;
  return moves;
}

void replace_columns(Batch& batch, std::span<const ExprPtr> exprs, const std::vector<bool>& moves,
                     const InputBounds& bounds = {}) {
  std::vector<Vector> values(exprs.size());
  for (size_t column = 0; column < exprs.size(); ++column) {
    if (!moves[column]) values[column] = evaluate_or_throw(*exprs[column], batch, bounds);
  }
  for (size_t column = 0; column < exprs.size(); ++column) {
    if (moves[column]) values[column] = std::move(batch.columns[exprs[column]->index]);
  }
  batch.columns = std::move(values);
}

}  // namespace

std::span<const u32> RowList::Rows::list(Buffer<u32>& scratch) const {
  if (!listed.empty()) return listed;
  scratch.resize(count);
  std::iota(scratch.begin(), scratch.end(), first);
  return scratch;
}

RowList::RowList(Batch batch) : count_(batch.rows) {
  if (batch.rows > ~u32{0}) fail(ErrorKind::Unsupported, "sorting more than {} rows", ~u32{0});
  fetch_ = [all = std::make_shared<const Batch>(std::move(batch))](const Rows& rows,
                                                                   size_t column) {
    const Vector& values = all->columns[column];
    return rows.listed.empty() ? values.slice(rows.first, rows.count) : values.take(rows.listed);
  };
}

RowList::RowList(Segment segment) : count_(segment.rows) {
  fetch_ = [all = std::move(segment)](const Rows& rows, size_t column) {
    Buffer<u32> scratch;
    return all.decode(column, rows.list(scratch));
  };
}

// Many plain columns are no reason for small chunks, but one long expression is. Texts that are
// computed with must stay in the cache once they have been fetched.
u64 RowList::chunk_rows(std::span<const ExprPtr> exprs) {
  const bool computes_texts =
      std::ranges::any_of(exprs, [](const ExprPtr& expr) { return has_text_argument(*expr); });
  if (computes_texts && count_terms(exprs) < kManyTerms) return kChunkRows / 8;
  return count_terms(exprs) - exprs.size() >= kManyTerms ? kChunkRows / 16 : kChunkRows;
}

void RowList::reorder(Buffer<u32> places) {
  for (size_t index = 0; (first_ != 0 || order_) && index < places.size(); ++index) {
    const u32 place = places[index] + static_cast<u32>(first_);
    places[index] = order_ ? (*order_)[place] : place;
  }
  first_ = 0;
  count_ = places.size();
  order_ = std::move(places);
}

void RowList::slice(u64 offset, std::optional<u64> limit) {
  offset = std::min(offset, count_);
  first_ += offset;
  count_ = std::min(count_ - offset, limit.value_or(count_));
}

size_t RowList::chunk_count(std::span<const ExprPtr> exprs) const {
  return static_cast<size_t>(ceil_div(count_, chunk_rows(exprs)));
}

Task<Done> RowList::evaluate(std::span<const ExprPtr> exprs, Take take, Workers& workers) const {
  std::vector<size_t> columns;
  for (const ExprPtr& expr : exprs) collect_inputs(expr, columns);
  const u64 size = chunk_rows(exprs);
  const std::vector<bool> moves = last_mentions(exprs);
  InputBounds bounds;
  std::vector<ExprPtr> own(exprs.begin(), exprs.end());
  if (!inputs_.empty()) {
    bounds = [this](size_t index) { return inputs_[index].bounds; };
    for (ExprPtr& expr : own) {
      // A message must name the query's own types.
      if (expr->args.empty() || analyse(*expr, bounds).can_fail) continue;
      const ExprPtr narrow = narrowed(expr, [this](size_t index) { return inputs_[index]; });
      expr = narrow->type == expr->type ? narrow : make_call(Op::Cast, expr->type, {narrow});
    }
  }
  const Workers::Body evaluate_chunk = [&](size_t chunk, unsigned thread) {
    Rows rows{static_cast<u32>(first_ + (chunk * size)),
              static_cast<u32>(std::min(size, count_ - (chunk * size)))};
    if (order_) rows.listed = std::span(*order_).subspan(rows.first, rows.count);
    Batch inputs{rows.count, std::vector<Vector>(columns.empty() ? 0 : columns.back() + 1)};
    for (const size_t column : columns) inputs.columns[column] = fetch_(rows, column);
    replace_columns(inputs, own, moves, bounds);
    take(chunk, thread, std::move(inputs));
  };
  co_return co_await workers.run(chunk_count(exprs), evaluate_chunk);
}

Task<Done> for_pieces(std::span<const Batch> pieces, Workers::Body body, Workers& workers) {
  if (rows_in(pieces) > kChunkRows) co_return co_await workers.run(pieces.size(), std::move(body));
  for (size_t index = 0; index < pieces.size(); ++index) body(index, 0);
  co_return Done{};
}

Task<Batch> concatenate_batches(std::vector<Batch> pieces, Workers& workers) {
  if (pieces.size() == 1) co_return std::move(pieces.front());
  Batch whole;
  std::vector<size_t> starts;
  for (const Batch& piece : pieces)
    starts.push_back(std::exchange(whole.rows, whole.rows + piece.rows));
  for (size_t column = 0; column < pieces.front().columns.size(); ++column) {
    Vector& joined = whole.columns.emplace_back(pieces.front().columns[column].type(), whole.rows);
    for (const Batch& piece : pieces) {
      joined.keep_alive(piece.columns[column]);
      if (!piece.columns[column].states().empty()) std::ignore = joined.writable_states();
    }
  }
  const Workers::Body copy = [&](size_t index, unsigned) {
    const Batch piece = std::move(pieces[index]);
    for (size_t column = 0; column < piece.columns.size(); ++column) {
      const Vector& from = piece.columns[column];
      Vector& to = whole.columns[column];
      with_storage(to.type().storage(), [&]<typename T>(T) {
        std::ranges::copy(from.values<T>(), to.values<T>().subspan(starts[index]).begin());
      });
      if (!from.states().empty())
        std::ranges::copy(from.states(), to.writable_states().subspan(starts[index]).begin());
    }
  };
  co_await for_pieces(pieces, copy, workers);
  co_return whole;
}

Task<Done> evaluate_in_place(std::vector<Batch>& pieces, std::span<const ExprPtr> exprs,
                             Workers& workers) {
  std::erase_if(pieces, [](const Batch& piece) { return piece.rows == 0; });
  const std::vector<bool> moves = last_mentions(exprs);
  const Workers::Body evaluate_piece = [&](size_t index, unsigned) {
    replace_columns(pieces[index], exprs, moves);
  };
  co_return co_await for_pieces(pieces, evaluate_piece, workers);
}

Task<std::vector<Batch>> evaluate_to_batches(const RowList& rows, std::span<const ExprPtr> exprs,
                                             Workers& workers) {
  std::vector<Batch> batches(rows.chunk_count(exprs));
  const RowList::Take keep = [&](size_t chunk, unsigned, Batch values) {
    batches[chunk] = std::move(values);
  };
  co_await rows.evaluate(exprs, keep, workers);
  co_return batches;
}

Task<Batch> evaluate_whole(const RowList& rows, std::span<const ExprPtr> exprs, Workers& workers) {
  std::vector<Batch> batches = co_await evaluate_to_batches(rows, exprs, workers);
  if (!batches.empty()) co_return co_await concatenate_batches(std::move(batches), workers);
  Batch none;
  for (const ExprPtr& expr : exprs) none.columns.emplace_back(expr->type, 0);
  co_return none;
}

Task<ColumnPtr> evaluate_to_column(const RowList& rows, ExprPtr expr, Workers& workers,
                                   TextOrder order, ValueEditor edit) {
  const std::span<const ExprPtr> only(&expr, 1);
  const auto each = static_cast<u32>(RowList::chunk_rows(only));
  std::vector<u32> sizes(rows.chunk_count(only), each);
  sizes.back() = static_cast<u32>(rows.size() - (u64{each} * (sizes.size() - 1)));
  const auto builder = make_column_builder(expr->type, sizes, workers, order);
  const RowList::Take add = [&](size_t chunk, unsigned thread, Batch values) {
    if (edit) edit(static_cast<u32>(chunk) * each, values.columns.front());
    builder->add({chunk, thread}, values.columns.front());
  };
  co_await rows.evaluate(only, add, workers);
  co_return builder->finish();
}

Task<std::vector<Segment>> evaluate_to_segments(const RowList& rows, std::span<const ExprPtr> exprs,
                                                Workers& workers) {
  std::vector<Segment> pieces(rows.chunk_count(exprs));
  const RowList::Take encode = [&](size_t chunk, unsigned, const Batch& values) {
    pieces[chunk] = encode_segment(values, workers);
  };
  co_await rows.evaluate(exprs, encode, workers);
  co_return concatenate_segments(std::move(pieces), workers);
}

}  // namespace sluice::exec
