#include "exec/row_list.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "function/evaluate.h"
#include "function/inspect.h"

namespace sluice::exec {
namespace {

constexpr u64 kChunkRows = u64{1} << 15;

// Many plain columns are no reason for small chunks, but one long expression is.
u64 chunk_rows(std::span<const ExprPtr> exprs) {
  return count_terms(exprs) - exprs.size() >= kManyTerms ? kChunkRows / 16 : kChunkRows;
}

Batch empty_batch(size_t rows, std::span<const size_t> columns) {
  return {rows, std::vector<Vector>(columns.empty() ? 0 : columns.back() + 1)};
}

// Rows are numbered through the parts in turn.
class SegmentReader {
 public:
  explicit SegmentReader(std::vector<SegmentRows> parts) : parts_(std::move(parts)) {
    for (const SegmentRows& part : parts_) starts_.push_back(starts_.back() + part.size());
  }

  [[nodiscard]] u64 size() const { return starts_.back(); }

  [[nodiscard]] Batch fetch(std::span<const u64> rows, std::span<const size_t> columns) const {
    if (parts_.size() == 1 || std::ranges::is_sorted(rows)) return fetch_by_part(rows, columns);
    std::vector<u32> order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [rows](u32 place) { return rows[place]; });
    std::vector<u64> sorted(rows.size());
    std::vector<u32> back(rows.size());
    for (u32 i = 0; i < order.size(); ++i) {
      sorted[i] = rows[order[i]];
      back[order[i]] = i;
    }
    Batch batch = fetch_by_part(sorted, columns);
    for (const size_t column : columns) batch.columns[column] = batch.columns[column].take(back);
    return batch;
  }

 private:
  // Each part's rows must be together.
  [[nodiscard]] Batch fetch_by_part(std::span<const u64> rows,
                                    std::span<const size_t> columns) const {
    Batch batch = empty_batch(rows.size(), columns);
    Buffer<u32> own;
    for (size_t done = 0; done < rows.size(); done += own.size()) {
      const auto next = std::ranges::upper_bound(starts_, rows[done]);
      const SegmentRows& part = parts_[static_cast<size_t>(next - starts_.begin()) - 1];
      const u64 start = *(next - 1);
      own.clear();
      for (size_t i = done; i < rows.size() && rows[i] < *next; ++i) {
        const auto place = static_cast<u32>(rows[i] - start);
        own.push_back(part.rows ? (*part.rows)[place] : place);
      }
      for (const size_t column : columns) {
        Vector values = part.segment.decode(column, own);
        if (done == 0) {
          batch.columns[column] = std::move(values);
        } else {
          batch.columns[column].append(values);
        }
      }
    }
    return batch;
  }

  std::vector<SegmentRows> parts_;
  std::vector<u64> starts_{0};
};

}  // namespace

RowList::RowList(Batch batch) : count_(batch.rows) {
  fetch_ = [all = std::make_shared<const Batch>(std::move(batch))](
               std::span<const u64> rows, std::span<const size_t> columns) {
    const Buffer<u32> narrow(rows.begin(), rows.end());
    Batch result = empty_batch(rows.size(), columns);
    for (const size_t column : columns) result.columns[column] = all->columns[column].take(narrow);
    return result;
  };
}

RowList::RowList(std::vector<SegmentRows> parts) {
  auto reader = std::make_shared<const SegmentReader>(std::move(parts));
  count_ = reader->size();
  fetch_ = [reader = std::move(reader)](std::span<const u64> rows,
                                        std::span<const size_t> columns) {
    return reader->fetch(rows, columns);
  };
}

void RowList::reorder(Buffer<u32> places) {
  for (u32& place : places) {
    place += static_cast<u32>(first_);
    if (order_) place = (*order_)[place];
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
  const Workers::Body evaluate_chunk = [&](size_t chunk, unsigned) {
    Buffer<u64> rows(static_cast<size_t>(std::min(size, count_ - (chunk * size))));
    std::iota(rows.begin(), rows.end(), first_ + (chunk * size));
    if (order_) {
      for (u64& row : rows) row = (*order_)[static_cast<size_t>(row)];
    }
    const Batch inputs = fetch_(rows, columns);
    Batch values{.rows = inputs.rows};
    for (const ExprPtr& expr : exprs) values.columns.push_back(evaluate_or_throw(*expr, inputs));
    take(chunk, std::move(values));
  };
  co_return co_await workers.run(chunk_count(exprs), evaluate_chunk);
}

Task<Batch> join_batches(std::vector<Batch> pieces, Workers& workers) {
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
  if (whole.rows > kChunkRows) {
    co_await workers.run(pieces.size(), copy);
  } else {
    for (size_t index = 0; index < pieces.size(); ++index) copy(index, 0);
  }
  co_return whole;
}

Task<Done> evaluate_in_place(std::vector<Batch>& pieces, std::span<const ExprPtr> exprs,
                             Workers& workers) {
  std::erase_if(pieces, [](const Batch& piece) { return piece.rows == 0; });
  // A column that is wanted as it is moves, at its last mention.
  std::vector<bool> moves(exprs.size());
  for (size_t index = 0; index < exprs.size(); ++index) {
    const auto same = [&](const ExprPtr& later) { return same_expr(later, exprs[index]); };
    moves[index] =
        exprs[index]->op == Op::Input && std::ranges::none_of(exprs.subspan(index + 1), same);
  }
  const Workers::Body evaluate_piece = [&](size_t index, unsigned) {
    Batch& piece = pieces[index];
    std::vector<Vector> values(exprs.size());
    for (size_t column = 0; column < exprs.size(); ++column) {
      if (!moves[column]) values[column] = evaluate_or_throw(*exprs[column], piece);
    }
    for (size_t column = 0; column < exprs.size(); ++column) {
      if (moves[column]) values[column] = std::move(piece.columns[exprs[column]->index]);
    }
    piece.columns = std::move(values);
  };
  if (rows_in(pieces) > kChunkRows) co_return co_await workers.run(pieces.size(), evaluate_piece);
  for (size_t index = 0; index < pieces.size(); ++index) evaluate_piece(index, 0);
  co_return Done{};
}

Task<std::vector<Batch>> evaluate_to_batches(const RowList& rows, std::span<const ExprPtr> exprs,
                                             Workers& workers) {
  std::vector<Batch> batches(rows.chunk_count(exprs));
  const RowList::Take keep = [&](size_t chunk, Batch values) {
    batches[chunk] = std::move(values);
  };
  co_await rows.evaluate(exprs, keep, workers);
  co_return batches;
}

Task<Batch> evaluate_whole(const RowList& rows, std::span<const ExprPtr> exprs, Workers& workers) {
  if (rows.size() > ~u32{0}) fail(ErrorKind::Unsupported, "sorting more than {} rows", ~u32{0});
  std::vector<Batch> batches = co_await evaluate_to_batches(rows, exprs, workers);
  if (!batches.empty()) co_return co_await join_batches(std::move(batches), workers);
  Batch none;
  for (const ExprPtr& expr : exprs) none.columns.emplace_back(expr->type, 0);
  co_return none;
}

Task<std::vector<Segment>> evaluate_to_segments(const RowList& rows, std::span<const ExprPtr> exprs,
                                                Workers& workers) {
  std::vector<Segment> pieces(rows.chunk_count(exprs));
  const RowList::Take encode = [&](size_t chunk, const Batch& values) {
    pieces[chunk] = encode_segment(values, workers);
  };
  co_await rows.evaluate(exprs, encode, workers);
  co_return join_segments(std::move(pieces), workers);
}

}  // namespace sluice::exec
