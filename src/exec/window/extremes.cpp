#include <algorithm>

#include "base/stretches.h"
#include "exec/compute.h"
#include "exec/sort/sort_keys.h"
#include "exec/window/functions.h"

namespace sluice::exec::window {
namespace {

// Finds the best place in any frame, from the best of each 16 places, of each 16 of those...
class Contenders {
 public:
  // The best sorts first by the columns, and then by place. A row with a NULL is no contender.
  static Task<Contenders> of(std::vector<SortColumn> columns, Sorted sorted) {
    const std::span<const u32> rows = sorted.layout.rows;
    std::vector<ColumnPtr> nullable;
    for (const SortColumn& own : columns) {
      if (own.column->nulls() != 0) nullable.push_back(own.column);
    }
    const SortKeys keys(std::move(columns));
    Contenders made;
    made.words_.resize(keys.words());
    for (Buffer<u64>& word : made.words_) word.resize(rows.size());
    if (!nullable.empty()) made.is_null_.resize(rows.size());
    const Stretches::Body read = [&](size_t first, size_t count) {
      for (size_t index = 0; Buffer<u64>& word : made.words_)
        keys.gather(index++, rows.subspan(first, count), std::span(word).subspan(first, count));
      if (nullable.empty()) return;
      const std::span<u8> is_null = std::span(made.is_null_).subspan(first, count);
      std::ranges::fill(is_null, 0);
      Buffer<u64> codes(count);
      for (const ColumnPtr& column : nullable) {
        column->codes().gather(rows.subspan(first, count), codes);
        for (size_t i = 0; i < count; ++i)
          is_null[i] |= u8{codes[i] == column->encoding().null_code};
      }
    };
    co_await Stretches(rows.size()).run(read, sorted.workers);
    for (size_t below = rows.size(); below >= kFanOut; below /= kFanOut) {
      const size_t level = made.levels_.size();
      Buffer<u32> bests(below / kFanOut);
      const Stretches::Body find = [&](size_t first, size_t count) {
        for (size_t node = first; node < first + count; ++node)
          bests[node] = made.best_of(kNoRow, level, node * kFanOut, (node + 1) * kFanOut);
      };
      co_await Stretches(bests.size(), 1024).run(find, sorted.workers);
      made.levels_.push_back(std::move(bests));
    }
    co_return made;
  }

  // Either may be `kNoRow`.
  [[nodiscard]] u32 better(u32 a, u32 b) const {
    if (a == kNoRow || b == kNoRow) return std::min(a, b);
    for (const Buffer<u64>& word : words_) {
      if (word[a] != word[b]) return word[a] < word[b] ? a : b;
    }
    return std::min(a, b);
  }

  [[nodiscard]] u32 best_in(Places frame) const {
    u32 best = kNoRow;
    size_t first = frame.first;
    size_t end = frame.end;
    size_t level = 0;
    for (; ceil_div(first, kFanOut) < end / kFanOut; ++level) {
      best = best_of(best, level, first, ceil_div(first, kFanOut) * kFanOut);
      best = best_of(best, level, end - (end % kFanOut), end);
      first = ceil_div(first, kFanOut);
      end /= kFanOut;
    }
    return best_of(best, level, first, end);
  }

 private:
  static constexpr size_t kFanOut = 16;

  [[nodiscard]] u32 best_of(u32 best, size_t level, size_t first, size_t end) const {
    for (size_t node = first; node < end; ++node) {
      if (level != 0) {
        best = better(best, levels_[level - 1][node]);
      } else if (is_null_.empty() || is_null_[node] == 0) {
        best = better(best, static_cast<u32>(node));
      }
    }
    return best;
  }

  std::vector<Buffer<u64>> words_;
  Buffer<u8> is_null_;
  std::vector<Buffer<u32>> levels_;
};

}  // namespace

Task<ChunkColumn> pick_extremes(const WindowCall& window, Sorted sorted) {
  const AggregateCall& call = window.call;
  ColumnPtr values = co_await compute(sorted.chunk, call.argument, sorted.workers);
  ColumnPtr seconds;
  if (call.second) seconds = co_await compute(sorted.chunk, call.second, sorted.workers);
  std::vector<SortColumn> merits = merits_of(call, values, std::move(seconds));
  const Contenders contenders = co_await Contenders::of(std::move(merits), sorted);
  const Frames frames = co_await Frames::of(window, sorted);
  // While the last frame's best stays in the frame, only the places that enter can beat it.
  const Picker pick = [&](const Block& block, std::span<u32> picks) {
    Places last;
    u32 best = kNoRow;
    for (size_t index = 0; const Places frame : frames.in(block)) {
      const bool stays = frame.first >= last.first && frame.first <= last.end &&
                         frame.end >= last.end && best >= frame.first;
      best = stays ? contenders.better(best, contenders.best_in({last.end, frame.end}))
                   : contenders.best_in(frame);
      picks[index++] = best;
      last = frame;
    }
  };
  const Picker pick_in_pieces = [&](const Block& block, std::span<u32> picks) {
    std::ranges::transform(frames.pieces_in(block), picks.begin(), [&](const Pieces& pieces) {
      u32 best = kNoRow;
      for (const Places piece : pieces) best = contenders.better(best, contenders.best_in(piece));
      return best;
    });
  };
  co_return co_await picked_from(std::move(values), frames.excludes() ? pick_in_pieces : pick,
                                 sorted);
}

}  // namespace sluice::exec::window
