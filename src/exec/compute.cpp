#include "exec/compute.h"

#include <numeric>

#include "exec/list_rows.h"
#include "function/rewrite.h"
#include "storage/bitmap.h"
#include "storage/encode/encode.h"

namespace sluice::exec {
namespace {

Task<ColumnPtr> compute_by_entry(ColumnPtr key, ExprPtr expr, TextOrder order, ValueEditor edit,
                                 Workers& workers) {
  const ExprPtr of_entry =
      replace_inputs(expr, [](const Expr& input) { return make_input(0, input.type); });
  const RowList entries(key->encoding().last_code() + 1, [&](const RowList::Rows& rows, size_t) {
    Buffer<u64> codes(rows.count);
    std::iota(codes.begin(), codes.end(), rows.first);
    return key->encoding().decode(codes);
  });
  ChunkColumn keyed{.key = key};
  keyed.column = co_await evaluate_to_column(entries, of_entry, workers, order, std::move(edit));
  co_return co_await fetch(std::move(keyed), workers);
}

void keep_contenders(Vector& values, std::span<const u32> slots, size_t slot_count,
                     bool wants_least) {
  const std::span<const std::string_view> texts = values.values<std::string_view>();
  Buffer<u32> bests(slot_count, kNoRow);
  for (u32 row = 0; row < texts.size(); ++row) {
    u32& best = bests[slots[row]];
    if (values.valid(row) && (best == kNoRow || (texts[row] < texts[best]) == wants_least))
      best = row;
  }
  const std::span<State> states = values.writable_states();
  std::ranges::fill(states, State::Null);
  for (const u32 best : bests) {
    if (best != kNoRow) states[best] = State::Valid;
  }
}

}  // namespace

u64 count_slots(std::span<const ColumnPtr> keys, u64 most) {
  u64 slots = 1;
  for (const ColumnPtr& key : keys)
    slots = std::min(slots * (std::min(key->encoding().last_code(), most) + 1), most + 1);
  return slots;
}

Buffer<u32> key_slots(std::span<const ColumnPtr> keys, u32 first, size_t count) {
  Buffer<u32> slots(count, 0);
  Buffer<u64> codes(count);
  for (const ColumnPtr& key : keys) {
    key->codes().read(first, codes);
    const u64 radix = key->encoding().last_code() + 1;
    std::ranges::transform(slots, codes, slots.begin(), [radix](u32 slot, u64 code) {
      return static_cast<u32>((slot * radix) + code);
    });
  }
  return slots;
}

Task<ColumnPtr> compute(const Chunk& chunk, ExprPtr expr, Workers& workers, TextOrder order) {
  if (expr->op == Op::Input) co_return co_await fetch(chunk.column(expr->index), workers);
  if (expr->op == Op::Constant) {
    const ColumnPtr one = encode_column(*expr->values, workers);
    const CodeWriter repeat = [&](u32, std::span<u64> codes) {
      std::ranges::fill(codes, expr->values->valid(0) ? 0 : one->encoding().null_code.value());
    };
    co_return co_await write_column(one->encoding(), chunk.rows, one->exponents(), repeat, workers);
  }
  if (const ChunkColumn* const source = only_dictionary(chunk, expr)) {
    ColumnPtr key = co_await fetch(*source, workers);
    key = co_await with_short_dictionary(std::move(key), workers);
    co_return co_await compute_by_entry(std::move(key), expr, order, {}, workers);
  }
  const RowList rows = list_rows(chunk, {&expr, 1});
  co_return co_await evaluate_to_column(rows, expr, workers, order);
}

Task<ColumnPtr> compute_contenders(const Chunk& chunk, ExprPtr text, bool wants_least,
                                   std::vector<ColumnPtr> keys, Workers& workers) {
  constexpr u64 kMostSlots = u64{1} << 14;
  const u64 slots = count_slots(keys, kMostSlots);
  const ChunkColumn* const source = only_dictionary(chunk, text);
  if (slots > kMostSlots || text->op == Op::Input ||
      (source != nullptr && source->column->encoding().max_code < chunk.rows / 8))
    co_return co_await compute(chunk, text, workers);
  if (source != nullptr && keys.empty()) {
    // Entries lie in order in memory, as the rows' texts do not.
    ColumnPtr key = co_await fetch(*source, workers);
    key = co_await with_short_dictionary(std::move(key), workers);
    const Bitmap used = co_await Bitmap::of(key->codes(), key->encoding().last_code() + 1, workers);
    const ValueEditor prune = [&](u32 first, Vector& values) {
      for (u32 code = first; State& state : values.writable_states())
        state = used.set()->has(code++) ? state : State::Null;
      keep_contenders(values, key_slots({}, first, values.size()), 1, wants_least);
    };
    co_return co_await compute_by_entry(std::move(key), text, TextOrder::Sorted, prune, workers);
  }
  const RowList rows = list_rows(chunk, {&text, 1});
  const ValueEditor prune = [&](u32 first, Vector& values) {
    keep_contenders(values, key_slots(keys, first, values.size()), static_cast<size_t>(slots),
                    wants_least);
  };
  co_return co_await evaluate_to_column(rows, text, workers, TextOrder::Sorted, prune);
}

Task<Done> project(Chunk& chunk, std::span<const logical::Computed> columns, Workers& workers) {
  std::vector<ChunkColumn> added;
  for (const auto& [id, expr] : columns) {
    ChunkColumn column;
    if (expr->op == Op::Input) {
      column = chunk.column(expr->index);
    } else {
      column.column = co_await compute(chunk, expr, workers);
      chunk.origin.kept = false;
    }
    column.id = id;
    added.push_back(std::move(column));
  }
  chunk.add(std::move(added));
  co_return Done{};
}

}  // namespace sluice::exec
