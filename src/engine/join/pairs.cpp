#include "engine/join/pairs.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>

#include "base/error.h"

namespace sluice::engine::join {
namespace {

constexpr u32 kChunkRows = 4096;
constexpr size_t kTestedPairs = size_t{1} << 15;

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
};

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
    if (condition_.pair_test) return probed;
    u64 pairs = 0;
    for (const u32 number : probed.numbers) pairs += rows_by_key_.rows_of(number).size();
    count(pairs);
    return probed;
  }

  [[nodiscard]] Pairs list(const Segment& segment, const Probed& probed) {
    Pairs kept;
    Pairs untested;
    for (size_t at = 0; at < probed.rows.size(); ++at) {
      for (const u32 row : rows_by_key_.rows_of(probed.numbers[at])) {
        (condition_.pair_test ? untested : kept).add(probed.rows[at], row);
        if (untested.size() == kTestedPairs) test(segment, std::exchange(untested, {}), kept);
      }
    }
    if (untested.size() != 0) test(segment, untested, kept);
    if (condition_.is_left) return with_unmatched(kept, probed.live);
    return kept;
  }

 private:
  void count(u64 pairs) {
    if (total_.fetch_add(pairs) + pairs <= kSegmentRows) return;
    fail(ErrorKind::Unsupported, "a join that is no lookup may make {} rows at most", kSegmentRows);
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

Pairs joined(std::vector<Pairs> chunks) {
  size_t size = 0;
  for (const Pairs& chunk : chunks) size += chunk.size();
  Pairs all;
  all.scanned.reserve(size);
  all.other.reserve(size);
  for (Pairs& chunk : chunks) {
    all.scanned.insert(all.scanned.end(), chunk.scanned.begin(), chunk.scanned.end());
    all.other.insert(all.other.end(), chunk.other.begin(), chunk.other.end());
    chunk = {};
  }
  return all;
}

// A keyed column stays as it is, and its key is copied.
Segment take_rows(Segment segment, std::span<const u32> rows, Workers& workers) {
  if (rows.size() == segment.rows && std::ranges::adjacent_find(rows) == rows.end()) return segment;
  std::map<ColumnPtr, ColumnPtr> copies;
  const auto copy = [&](ColumnPtr& column) {
    ColumnPtr& made = copies[column];
    if (!made) made = gather(*column, rows, workers);
    column = made;
  };
  for (ColumnPtr& column : segment.columns) {
    if (column && !segment.key_of(column)) copy(column);
  }
  for (Segment::Keyed& keyed : segment.keyed) copy(keyed.key);
  segment.rows = static_cast<u32>(rows.size());
  return segment;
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
    std::vector<Pairs> chunks(probed.size());
    const Workers::Body list = [&](size_t chunk, unsigned) {
      chunks[chunk] = matcher.list(segment, std::exchange(probed[chunk], {}));
    };
    co_await workers.run(chunks.size(), list);
    const Pairs pairs = joined(std::move(chunks));
    if (pairs.size() == 0) continue;
    Segment& both = segments.emplace_back(take_rows(segment, pairs.scanned, workers));
    for (size_t place = 0; place < other.segment.columns.size(); ++place) {
      if (const ColumnPtr& column = other.segment.columns[place])
        both.columns[place] = gather(*column, pairs.other, workers);
    }
  }
  co_return segments;
}

}  // namespace sluice::engine::join
