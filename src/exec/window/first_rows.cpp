#include "exec/window/first_rows.h"

#include "base/stretches.h"
#include "exec/compute.h"
#include "exec/window/layout.h"

namespace sluice::exec::window {

Task<std::optional<Buffer<u32>>> find_first_rows(const WindowCall& window, const Chunk& chunk,
                                                 Workers& workers) {
  constexpr size_t kAhead = 16;
  const u64 most_slots = chunk.rows / 2;
  std::vector<ColumnPtr> keys;
  for (const ExprPtr& key : window.partition) {
    // The sort would compute any other again.
    if (key->op != Op::Input || key->type.is_real()) co_return std::nullopt;
    keys.push_back(chunk.column(key->index).column);
  }
  if (count_slots(keys, most_slots) > most_slots) co_return std::nullopt;
  for (size_t key = 0; key < keys.size(); ++key)
    keys[key] = co_await compute(chunk, window.partition[key], workers);
  const SortKeys order(co_await order_columns(window, chunk, workers));

  // Each partition's least first word. It soon stops changing, so a hot one is only read.
  Buffer<u64> least(static_cast<size_t>(count_slots(keys, kSegmentRows)), ~u64{0});
  const auto for_rows = [&](size_t first, size_t count, auto body) {
    const Buffer<u32> slots = key_slots(keys, static_cast<u32>(first), count);
    Buffer<u64> words(count);
    order.read(0, static_cast<u32>(first), words);
    for (size_t at = 0; at < count; ++at) {
      __builtin_prefetch(&least[slots[std::min(at + kAhead, count - 1)]]);
      body(first + at, words[at], least[slots[at]]);
    }
  };
  const Stretches::Body lower = [&](size_t first, size_t count) {
    for_rows(first, count, [](size_t, u64 word, u64& own) { lower_relaxed(own, word); });
  };
  co_await Stretches(chunk.rows).run(lower, workers);
  const PlacePicker pick = [&](size_t first, size_t count, u32* out) {
    size_t kept = 0;
    for_rows(first, count, [&](size_t row, u64 word, u64 own) {
      out[kept] = static_cast<u32>(row);
      kept += word == own ? 1 : 0;
    });
    return kept;
  };
  co_return co_await pick_places(chunk.rows, pick, workers);
}

}  // namespace sluice::exec::window
