#include "exec/join/pairs.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>

#include "base/error.h"

namespace sluice::exec::join {
namespace {

constexpr u32 kChunkRows = 4096;
constexpr size_t kTestedPairs = size_t{1} << 15;
// A job lists about this many pairs at most, so that a statement can stop between two.
constexpr u64 kJobPairs = u64{1} << 18;

struct Pairs {
  Buffer<u32> scanned;
  Buffer<u32> other;

  [[nodiscard]] size_t size() const { return scanned.size(); }
  void add(u32 scanned_row, u32 other_row) {
    scanned.push_back(scanned_row);
    other.push_back(other_row);
  }
};

// Some scanned rows, before their pairs are listed.
struct Probed {
  Buffer<u32> live;
  Buffer<u32> rows;     // Those of them that may match.
  Buffer<u32> numbers;  // Of their keys.
  Buffer<u32> cuts;     // The places in `rows` at which a new job starts.
};

// Some of one chunk's `rows`, and the live rows from the first of them up to the next job's.
struct PairingJob {
  std::span<const u32> live;
  std::span<const u32> rows;
  std::span<const u32> numbers;
};

CountedVector<PairingJob> jobs_of(std::span<const Probed> chunks) {
  CountedVector<PairingJob> jobs;
  for (const Probed& chunk : chunks) {
    PairingJob rest{chunk.live, chunk.rows, chunk.numbers};
    u32 done = 0;
    for (const u32 cut : chunk.cuts) {
      const size_t rows = cut - std::exchange(done, cut);
      const auto live = static_cast<size_t>(std::ranges::lower_bound(rest.live, chunk.rows[cut]) -
                                            rest.live.begin());
      jobs.push_back({rest.live.first(live), rest.rows.first(rows), rest.numbers.first(rows)});
      rest = {rest.live.subspan(live), rest.rows.subspan(rows), rest.numbers.subspan(rows)};
    }
    jobs.push_back(rest);
  }
  return jobs;
}

class Matcher {
 public:
  Matcher(const OtherSide& other, const Condition& condition, Workers& workers)
      : other_(other), condition_(condition), workers_(workers), rows_by_key_(other, condition) {}

  // Any thread may call these two. Too many pairs show in the first, where they take no memory.
  [[nodiscard]] Probed probe(const Segment& segment, u32 first, u32 size) {
    Probed probed{Buffer<u32>(size)};
    std::iota(probed.live.begin(), probed.live.end(), first);
    keep_passing(condition_.live_test, segment, false, probed.live);
    probed.rows = probed.live;
    keep_passing(condition_.scanned_test, segment, true, probed.rows);
    if (probed.rows.empty()) return probed;
    const std::vector<ExprPtr>& keys = condition_.scanned_keys;
    probed.numbers = rows_by_key_.find(evaluate_keys(keys, read_rows(segment, probed.rows, keys)));
    u64 pairs = 0;
    u64 before_job = 0;
    for (u32 at = 0; at < probed.numbers.size(); ++at) {
      if (pairs - before_job >= kJobPairs) {
        probed.cuts.push_back(at);
        before_job = pairs;
      }
      pairs += rows_by_key_.rows_of(probed.numbers[at]).size();
    }
    if (!condition_.pair_test) count(pairs);
    return probed;
  }

  [[nodiscard]] Pairs list(const Segment& segment, const PairingJob& job) {
    Pairs kept;
    Pairs untested;
    for (size_t at = 0; at < job.rows.size(); ++at) {
      for (const u32 row : rows_by_key_.rows_of(job.numbers[at])) {
        (condition_.pair_test ? untested : kept).add(job.rows[at], row);
        if (untested.size() == kTestedPairs) test(segment, std::exchange(untested, {}), kept);
      }
    }
    if (untested.size() != 0) test(segment, untested, kept);
    if (condition_.is_left) return with_unmatched(kept, job.live);
    return kept;
  }

 private:
  void count(u64 pairs) {
    if (total_.fetch_add(pairs) + pairs <= kSegmentRows) return;
    fail(ErrorKind::Unsupported,
         "the join matches more than {} pairs of rows; join on a key that repeats less, or filter "
         "or group its sources first",
         kSegmentRows);
  }

  void test(const Segment& segment, const Pairs& pairs, Pairs& kept) {
    workers_.throw_if_cancelled();
    Batch batch{pairs.size(), std::vector<Vector>(segment.columns.size())};
    for (const size_t column : inputs_of({&condition_.pair_test, 1})) {
      batch.columns[column] = segment.columns[column] ? segment.decode(column, pairs.scanned)
                                                      : other_.segment.decode(column, pairs.other);
    }
    const Buffer<u32> places = passing(condition_.pair_test, batch, condition_.is_left);
    count(places.size());
    for (const u32 place : places) kept.add(pairs.scanned[place], pairs.other[place]);
  }

  Pairs with_unmatched(const Pairs& pairs, std::span<const u32> rows) {
    Pairs all;
    size_t at = 0;
    for (const u32 row : rows) {
      if (at == pairs.size() || pairs.scanned[at] != row) all.add(row, kNoRow);
      for (; at < pairs.size() && pairs.scanned[at] == row; ++at) all.add(row, pairs.other[at]);
    }
    count(all.size() - pairs.size());
    return all;
  }

  const OtherSide& other_;
  const Condition& condition_;
  Workers& workers_;
  RowsByKey rows_by_key_;
  std::atomic<u64> total_ = 0;
};

Task<Pairs> joined(CountedVector<Pairs> pieces, Workers& workers) {
  Buffer<size_t> starts{0};
  for (const Pairs& piece : pieces) starts.push_back(starts.back() + piece.size());
  Pairs all{Buffer<u32>(starts.back()), Buffer<u32>(starts.back())};
  const Workers::Body copy = [&](size_t index, unsigned) {
    const Pairs piece = std::move(pieces[index]);
    std::ranges::copy(piece.scanned, all.scanned.data() + starts[index]);
    std::ranges::copy(piece.other, all.other.data() + starts[index]);
  };
  co_await workers.run(pieces.size(), copy);
  co_return all;
}

// A keyed column stays as it is, and its key is copied.
Task<Segment> take_rows(Segment segment, std::span<const u32> rows, Workers& workers) {
  if (rows.size() == segment.rows && std::ranges::adjacent_find(rows) == rows.end())
    co_return segment;
  std::vector<ColumnPtr*> places;
  for (ColumnPtr& column : segment.columns) {
    if (column && !segment.key_of(column)) places.push_back(&column);
  }
  for (Segment::Keyed& keyed : segment.keyed) places.push_back(&keyed.key);
  std::map<ColumnPtr, ColumnPtr> copies;
  for (ColumnPtr* const column : places) {
    ColumnPtr& made = copies[*column];
    if (!made) made = co_await gather(**column, rows, workers);
    *column = made;
  }
  segment.rows = static_cast<u32>(rows.size());
  co_return segment;
}

}  // namespace

Task<std::vector<Segment>> pair_rows(std::span<const Segment> scanned, const OtherSide& other,
                                     const Condition& condition, Workers& workers) {
  Matcher matcher(other, condition, workers);
  std::vector<Segment> segments;
  for (const Segment& segment : scanned) {
    std::vector<Probed> probed(ceil_div(segment.rows, kChunkRows));
    const Workers::Body probe = [&](size_t chunk, unsigned) {
      const u32 first = static_cast<u32>(chunk) * kChunkRows;
      probed[chunk] = matcher.probe(segment, first, std::min(kChunkRows, segment.rows - first));
    };
    co_await workers.run(probed.size(), probe);
    const CountedVector<PairingJob> jobs = jobs_of(probed);
    CountedVector<Pairs> pieces(jobs.size());
    const Workers::Body list = [&](size_t job, unsigned) {
      pieces[job] = matcher.list(segment, jobs[job]);
    };
    co_await workers.run(jobs.size(), list);
    probed.clear();
    const Pairs pairs = co_await joined(std::move(pieces), workers);
    if (pairs.size() == 0) continue;
    Segment both = co_await take_rows(segment, pairs.scanned, workers);
    for (size_t place = 0; place < other.segment.columns.size(); ++place) {
      const ColumnPtr& column = other.segment.columns[place];
      if (column) both.columns[place] = co_await gather(*column, pairs.other, workers);
    }
    segments.push_back(std::move(both));
  }
  co_return segments;
}

}  // namespace sluice::exec::join
