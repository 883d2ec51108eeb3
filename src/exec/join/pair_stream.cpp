#include "exec/join/pair_stream.h"

#include <numeric>

#include "base/stretches.h"

namespace sluice::exec::join {

Task<PairStream> PairStream::of(const Matcher& matcher, Candidates& candidates, u32 skip,
                                Workers& workers) {
  PairStream stream(matcher, candidates, skip);
  const size_t rows = candidates.first.size();
  stream.before_.assign(ceil_div(rows, kBlockRows) + 1, 0);
  const Stretches::Body total = [&](size_t first, size_t count) {
    for (size_t start = first; start < first + count; start += kBlockRows) {
      const size_t size = std::min(kBlockRows, rows - start);
      u64& pairs = stream.before_[start / kBlockRows];
      if (candidates.count.empty()) {
        pairs = size - static_cast<size_t>(std::count(&candidates.first[start],
                                                      &candidates.first[start] + size, kNoRow));
      } else {
        pairs = std::accumulate(&candidates.count[start], &candidates.count[start] + size, u64{0});
      }
    }
  };
  co_await Stretches(rows, 4 * Stretches::kUsual).run(total, workers);
  std::exclusive_scan(stream.before_.begin(), stream.before_.end(), stream.before_.begin(), u64{0});
  co_return stream;
}

void PairStream::write(u64 first, std::span<u32> probe, u32* build) const {
  const Buffer<u32>& counts = candidates_->count;
  const auto block =
      static_cast<size_t>(std::ranges::upper_bound(before_, first) - before_.begin()) - 1;
  auto row = static_cast<u32>(block * kBlockRows);
  u64 skip = first - before_[block];
  while (skip >= counts[row]) skip -= counts[row++];
  for (size_t done = 0; done < probe.size(); ++row, skip = 0) {
    if (constexpr size_t kAhead = 16; row + kAhead < counts.size())
      matcher_->prefetch(candidates_->first[row + kAhead]);
    const size_t own = std::min(static_cast<size_t>(counts[row] - skip), probe.size() - done);
    if (own == 0) continue;
    std::fill_n(&probe[done], own, row);
    matcher_->list(*candidates_, row, skip_ + static_cast<u32>(skip), {build + done, own});
    done += own;
  }
}

Task<Pairs> PairStream::next(u64 most, Workers& workers) {
  Buffer<u32> probe;
  Buffer<u32> build;
  if (candidates_->count.empty()) {
    Buffer<u32>& matches = candidates_->first;
    given_ = before_.back();
    if (given_ == matches.size())
      co_return Pairs{nullptr, std::make_shared<Buffer<u32>>(std::move(matches))};
    const auto has_match = [matches = matches.data()](size_t row) {
      return matches[row] != kNoRow;
    };
    probe = co_await places_where(matches.size(), has_match, workers);
    build = co_await items_at(matches, probe, workers);
  } else {
    probe.resize(static_cast<size_t>(std::min(most, left())));
    build.resize(probe.size());
    const Stretches::Body list = [&](size_t first, size_t count) {
      write(given_ + first, std::span(probe).subspan(first, count), &build[first]);
    };
    co_await Stretches(probe.size()).run(list, workers);
    given_ += probe.size();
  }
  co_return Pairs{std::make_shared<Buffer<u32>>(std::move(probe)),
                  std::make_shared<Buffer<u32>>(std::move(build))};
}

}  // namespace sluice::exec::join
