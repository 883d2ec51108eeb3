#include <algorithm>

#include "base/stretches.h"
#include "base/vectorised.h"
#include "cpu/cpu.h"
#include "cpu/cursor.h"
#include "cpu/morsels.h"
#include "storage/bitmap.h"

namespace sluice::cpu {
namespace {

// A rank above a row number, so that one comparison orders rows and breaks their ties.
using Standing = u64;

std::vector<physical::Operand> keys_of(const physical::SelectProgram& program) {
  std::vector<physical::Operand> keys;
  for (const physical::RankPart& part : program.rank) keys.push_back(part.operand);
  return keys;
}

// One thread's best rows. Any thread that has `limit` rows knows a standing which no winner is
// worse than, and shares it.
class Ranker {
 public:
  Ranker(const physical::SelectProgram& program, SharedMinimum<Standing>& cutoff)
      : program_(program),
        keys_(keys_of(program)),
        cursor_(program.scan, {keys_}),
        cutoff_(cutoff),
        prune_at_(program.limit.value_or(1)) {}

  void add_batch(u32 first, u32 count, RangeCache* ranges) {
    const u32 live = cursor_.seek(first, count, ranges);
    if (live == 0) return;
    compute_ranks(live);
    const Standing cutoff = cutoff_.or_largest();
    for (u32 i = 0; i < live; ++i) parts_[i] = ~ranks_[i];
    if (((Standing{~simd::max(parts_.data(), live)} << 32) | first) > cutoff) return;
    const auto rows = cursor_.rows();
    for (u32 i = 0; i < live; ++i) {
      const Standing standing = (Standing{ranks_[i]} << 32) | rows[i];
      if (standing <= cutoff) best_.push_back(standing);
    }
    if (best_.size() >= prune_at_) prune();
  }

  [[nodiscard]] std::span<const Standing> best() const { return best_; }
  // So many of its rows are no worse than this. It has at least that many.
  [[nodiscard]] Standing nth_best(size_t count) {
    const auto last = best_.begin() + static_cast<std::ptrdiff_t>(count - 1);
    std::ranges::nth_element(best_, last);
    return program_.rank_is_complete ? *last : *last | 0xffffffff;
  }
  [[nodiscard]] std::optional<u32> failed_row() const { return cursor_.failed_row(); }

 private:
  void compute_ranks(u32 live) {
    for (const physical::RankPart& part : program_.rank) {
      cursor_.read(part.operand, codes_);
      u32* const out = &part == &program_.rank.front() ? ranks_.data() : parts_.data();
      codes_.visit([&]<typename Code>(const Code* codes) {
        // Descending is max_code - code, which is ~code + max_code + 1.
        const Code flip = part.descending ? ~Code{0} : 0;
        const auto offset =
            static_cast<Code>(part.descending ? part.operand.encoding.max_code + 1 : 0);
        const auto rank_of = [=, first = part.first, shift = part.shift](Code code) {
          return first + static_cast<u32>(((code ^ flip) + offset) >> shift);
        };
        transform_each(live, out, rank_of, codes);
      });
      const auto or_null = [null = part.null](u32 rank, State state) {
        return state == State::Null ? null : rank;
      };
      if (part.operand.bounds.nullable)
        transform_each(live, out, or_null, out, codes_.states.data());
      if (out != ranks_.data())
        simd::append_digit(ranks_.data(), part.radix, out, live, ranks_.data());
    }
  }

  void prune() {
    cutoff_.offer(nth_best(program_.limit.value_or(1)));
    std::erase_if(best_, [cutoff = cutoff_.or_largest()](Standing row) { return row > cutoff; });
    prune_at_ = 2 * std::max<size_t>(best_.size(), program_.limit.value_or(1));
  }

  const physical::SelectProgram& program_;
  std::vector<physical::Operand> keys_;
  Cursor cursor_;
  SharedMinimum<Standing>& cutoff_;
  size_t prune_at_;
  std::vector<Standing> best_;
  OperandCodes codes_;
  BatchArray<u32> ranks_{};
  BatchArray<u32> parts_{};
};

// Each thread has kept as many rows as are wanted of them all. Its share of those gives a cutoff
// that leaves few to spare.
Task<Buffer<u32>> many_best_rows(const physical::SelectProgram& program,
                                 std::span<const std::unique_ptr<Ranker>> rankers, u64 kept,
                                 Workers& workers) {
  std::vector<Standing> cutoffs(rankers.size());
  const Workers::Body cut = [&](size_t index, unsigned) {
    const u64 own = rankers[index]->best().size();
    const u64 share = std::min(own, ceil_div(own * program.limit.value(), kept));
    if (share != 0) cutoffs[index] = rankers[index]->nth_best(static_cast<size_t>(share));
  };
  co_await workers.run(rankers.size(), cut);
  Bitmap rows = co_await Bitmap::empty(program.scan.rows, workers);
  const Workers::Body mark = [&, cutoff = std::ranges::max(cutoffs)](size_t index, unsigned) {
    Buffer<u64> own;
    for (const Standing standing : rankers[index]->best()) {
      if (standing <= cutoff) own.push_back(static_cast<u32>(standing));
    }
    rows.add(own);
  };
  co_await workers.run(rankers.size(), mark);
  co_return co_await rows.members(workers);
}

Task<physical::Selected> top_rows(const physical::SelectProgram& program, Workers& workers,
                                  ScanMember* member) {
  const bool filters_can_fail = std::ranges::any_of(
      program.scan.filters,
      [&](const ExprPtr& filter) { return program.scan.bounds_of(*filter).can_fail; });
  SharedMinimum<Standing> cutoff;
  std::vector<std::unique_ptr<Ranker>> rankers(workers.size());
  const auto add_row_group = [&](u32 row_group, unsigned thread, RangeCache* ranges) {
    const Standing bound =
        (Standing{program.rank_bound(row_group)} << 32) | (u64{row_group} * kRowGroupRows);
    // Whether an error is found must not depend on how far the other threads have come.
    if (bound > cutoff.or_largest() && !filters_can_fail) return;
    auto& ranker = rankers[thread];
    if (!ranker) ranker = std::make_unique<Ranker>(program, cutoff);
    for_batches(program.scan, row_group,
                [&](u32 first, u32 count) { ranker->add_batch(first, count, ranges); });
  };
  const Visit visit{program.scan, add_row_group};
  co_await sweep(visit, workers, member);

  std::erase(rankers, nullptr);
  SharedMinimum<u32> failed_row;
  u64 kept = 0;
  for (const auto& ranker : rankers) {
    failed_row.offer(ranker->failed_row());
    kept += ranker->best().size();
  }
  physical::Selected selected{.failed_row = failed_row.get()};
  // Sorting these would take longer than reading a bit for each row.
  if (program.limit >= kBatchRows && kept > program.scan.rows / 512) {
    selected.rows = co_await many_best_rows(program, rankers, kept, workers);
    co_return selected;
  }
  for (const auto& ranker : rankers) {
    for (const Standing standing : ranker->best()) {
      if (standing <= cutoff.or_largest()) selected.rows.push_back(static_cast<u32>(standing));
    }
  }
  std::ranges::sort(selected.rows);
  co_return selected;
}

Task<physical::Selected> first_rows(const physical::SelectProgram& program, Workers& workers) {
  const Morsels morsels(program.scan, workers.size());
  const u32 limit = program.limit.value_or(program.scan.rows);
  std::vector<Buffer<u32>> found(morsels.count());
  SharedMinimum<u32> failed_row;
  size_t done = 0;
  std::vector<std::unique_ptr<Cursor>> cursors(workers.size());
  const Workers::Body scan_morsel = [&](size_t index, unsigned thread) {
    std::unique_ptr<Cursor>& cursor = cursors[thread];
    if (!cursor) cursor = std::make_unique<Cursor>(program.scan, Cursor::Wanted{});
    Buffer<u32>& rows = found[done + index];
    morsels.for_row_groups(done + index, [&](u32 row_group) {
      for_batches(program.scan, row_group, [&](u32 first, u32 count) {
        if (rows.size() >= limit || cursor->seek(first, count) == 0) return;
        rows.insert(rows.end(), cursor->rows().begin(), cursor->rows().end());
      });
    });
    failed_row.offer(cursor->failed_row());
  };

  // With a limit, morsels go out in growing waves, so the scan can stop early.
  size_t wave = program.limit ? 1 : found.size();
  for (size_t rows = 0; done < found.size() && rows < limit;
       done += std::exchange(wave, 4 * wave)) {
    wave = std::min(wave, found.size() - done);
    co_await workers.run(wave, scan_morsel);
    for (const Buffer<u32>& own : std::span(found).subspan(done, wave)) rows += own.size();
  }
  physical::Selected selected;
  selected.rows = co_await concatenate(found, workers);
  selected.rows.resize(std::min<size_t>(selected.rows.size(), limit));
  selected.failed_row = failed_row.get();
  co_return selected;
}

}  // namespace

std::string_view strategy_of(const physical::SelectProgram& program, unsigned /*threads*/) {
  return program.rank.empty() ? "selection" : "top-k";
}

Task<physical::Selected> run(const physical::SelectProgram& program, Workers& workers,
                             ScanMember* member) {
  return program.rank.empty() ? first_rows(program, workers) : top_rows(program, workers, member);
}

}  // namespace sluice::cpu
