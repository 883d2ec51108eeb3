#include "exec/join/matcher.h"

#include <cmath>
#include <unordered_map>

#include "base/stretches.h"
#include "exec/compute.h"
#include "exec/sort/radix_sort.h"
#include "logical/columns.h"

namespace sluice::exec::join {
namespace {

// With no more rows than this to a key, testing each pair is quicker than sorting them.
constexpr u32 kFewRepeats = 8;

// Whether a row shares its key with many, as a mean over the rows. A sample finds a hot key.
bool repeats_often(std::span<const u32> numbers, u32 distinct) {
  if (numbers.size() / kFewRepeats > distinct) return true;
  const auto stride = static_cast<size_t>(std::sqrt(numbers.size()) / 4) + 1;
  std::unordered_map<u32, u64> seen;
  u64 equal_pairs = 0;
  for (size_t row = 0; row < numbers.size(); row += stride) {
    if (numbers[row] != kNoRow) equal_pairs += seen[numbers[row]]++;
  }
  return 2 * equal_pairs * stride * stride > kFewRepeats * numbers.size();
}

// Equal values must have equal codes, and adding zero removes -0.0.
Task<ColumnPtr> key_column(const Chunk& chunk, ExprPtr key, Workers& workers) {
  ColumnPtr column = co_await compute(chunk, logical::without_widening(key), workers);
  if (!column->exponents().negative_zero) co_return column;
  const ExprPtr zero = make_constant(Vector::of_real(key->type, 0));
  const ExprPtr unsigned_zero = make_call(Op::Add, key->type, {key, zero});
  co_return co_await compute(chunk, unsigned_zero, workers);
}

// Whether it holds for the build side's values from some point up.
bool is_lower_bound(const logical::Comparison& test) {
  return test.op == Op::Less || test.op == Op::LessEqual;
}

// Takes out the comparisons of whichever expression of the build side has the most.
std::vector<logical::Comparison> take_tightest(std::vector<logical::Comparison>& ranges) {
  const auto count = [&](const logical::Comparison& range) {
    return std::ranges::count_if(
        ranges, [&](const auto& other) { return same_expr(other.right, range.right); });
  };
  const ExprPtr chosen = std::ranges::max_element(ranges, {}, count)->right;
  std::vector<logical::Comparison> taken;
  std::erase_if(ranges, [&](const logical::Comparison& range) {
    if (same_expr(range.right, chosen)) taken.push_back(range);
    return same_expr(range.right, chosen);
  });
  return taken;
}

Task<Buffer<u64>> numbers_at(std::span<const u64> numbers, std::span<const u32> rows,
                             Workers& workers) {
  Buffer<u64> picked(rows.size());
  const Stretches::Body copy = [&](size_t first, size_t count) {
    for (size_t at = first; at < first + count; ++at) picked[at] = numbers[rows[at]];
  };
  co_await Stretches(rows.size()).run(copy, workers);
  co_return picked;
}

// Many searches take each step together, so that their cache misses overlap.
void count_below(const u64* sorted, std::span<const u64> bounds, bool or_equal, const u32* first,
                 const u32* count, u32* below) {
  constexpr size_t kTogether = 32;
  for (size_t start = 0; start < bounds.size(); start += kTogether) {
    const size_t end = std::min(start + kTogether, bounds.size());
    std::fill(below + start, below + end, 0);
    for (u32 step = std::bit_floor(*std::max_element(count + start, count + end)); step != 0;
         step /= 2) {
      for (size_t at = start; at < end; ++at) {
        const bool is_inside = below[at] + step <= count[at];
        const u64 value = sorted[is_inside ? first[at] + below[at] + step - 1 : 0];
        const bool is_below = or_equal ? value <= bounds[at] : value < bounds[at];
        below[at] += step & (0 - (static_cast<u32>(is_inside) & static_cast<u32>(is_below)));
      }
    }
  }
}

}  // namespace

Task<Done> Matcher::index_keys(const Chunk& build, Workers& workers) {
  std::vector<KeyIndex::Key> keys;
  for (const logical::Comparison& equality : conditions_.equalities) {
    ColumnPtr column = co_await key_column(build, equality.right, workers);
    keys.push_back({std::move(column), equality.op == Op::NotDistinct});
  }
  keys_ = co_await KeyIndex::build(std::move(keys), build.rows, workers);
  co_return Done{};
}

// A table that is stored in the order of its key needs no array.
Task<Done> Matcher::place_unique(Buffer<u32> numbers, Workers& workers) {
  std::atomic<bool> is_in_order = true;
  const Stretches::Body check = [&](size_t first, size_t count) {
    u32 differences = 0;
    for (size_t row = first; row < first + count; ++row)
      differences |= numbers[row] ^ static_cast<u32>(row);
    if (differences != 0) is_in_order = false;
  };
  co_await Stretches(numbers.size()).run(check, workers);
  if (is_in_order) co_return Done{};
  rows_.resize(keys_.numbers());
  const Stretches::Body place = [&](size_t first, size_t count) {
    for (size_t row = first; row < first + count; ++row) {
      if (numbers[row] != kNoRow) rows_[numbers[row]] = static_cast<u32>(row);
    }
  };
  co_return co_await Stretches(numbers.size()).run(place, workers);
}

// A row with NULL there matches nothing, and loses its number.
Task<Done> Matcher::sort_by_range(const Chunk& build, Buffer<u32>& numbers, Workers& workers) {
  std::vector<logical::Comparison> tests = take_tightest(conditions_.ranges);
  OrderKeys order = co_await OrderKeys::for_build_side(build, tests.front().right, workers);
  OrderKeys::Keys keys = co_await order.of(build, tests.front().right, workers);
  range_ = {std::move(order), std::move(tests)};
  const auto may_match = [is_null = keys.is_null.data(), numbers = numbers.data()](size_t row) {
    return is_null[row] == 0 && numbers[row] != kNoRow;
  };
  rows_ = co_await places_where(build.rows, may_match, workers);
  sorted_ = std::move(keys.numbers);
  if (rows_.empty()) co_return Done{};
  Buffer<u64> values = co_await numbers_at(sorted_, rows_, workers);
  const auto [least, greatest] = std::ranges::minmax(values);
  for (u64& value : values) value -= least;
  co_return co_await radix_sort(values, rows_, bits_in(greatest - least), workers);
}

Task<Done> Matcher::place_repeated(const Chunk& build, Buffer<u32> numbers, Workers& workers) {
  if (picks_nearest_ || (!conditions_.ranges.empty() && repeats_often(numbers, keys_.distinct()))) {
    co_await sort_by_range(build, numbers, workers);
  } else {
    const auto has_key = [numbers = numbers.data()](size_t row) { return numbers[row] != kNoRow; };
    rows_ = co_await places_where(build.rows, has_key, workers);
  }
  if (range_ || rows_.size() != numbers.size())
    numbers = co_await items_at(numbers, rows_, workers);
  co_await radix_sort(numbers, rows_, bits_in(keys_.numbers()), workers);
  if (range_) sorted_ = co_await numbers_at(sorted_, rows_, workers);
  starts_.resize(size_t{keys_.numbers()} + 1);
  const Stretches::Body mark = [&](size_t first, size_t count) {
    for (size_t place = first; place < first + count; ++place) {
      const size_t end = place == numbers.size() ? starts_.size() : numbers[place] + 1;
      for (size_t key = place == 0 ? 0 : numbers[place - 1] + 1; key < end; ++key)
        starts_[key] = static_cast<u32>(place);
    }
  };
  co_return co_await Stretches(numbers.size() + 1).run(mark, workers);
}

// Upper bounds are turned over. No key is below 1 then, so a NULL is 0, which no search accepts.
Task<Done> Matcher::add_second_range(const Chunk& build, Workers& workers) {
  const logical::Comparison test = conditions_.ranges.back();
  OrderKeys order = co_await OrderKeys::for_build_side(build, test.right, workers);
  OrderKeys::Keys keys = co_await order.of(build, test.right, workers);
  const u64 flip = is_lower_bound(test) ? 0 : ~u64{0};
  Buffer<u64> values(rows_.size());
  for (size_t place = 0; place < values.size(); ++place) {
    const bool is_null = keys.is_null[rows_[place]] != 0;
    values[place] = is_null ? 0 : keys.numbers[rows_[place]] ^ flip;
    if (!is_null && values[place] == 0) co_return Done{};
  }
  conditions_.ranges.pop_back();
  second_ = {std::move(order), {test}};
  maxima_ = Maxima(std::move(values));
  co_return Done{};
}

Task<Matcher> Matcher::build(const Chunk& build, Conditions conditions,
                             std::optional<logical::Comparison> nearest, bool whether,
                             Workers& workers) {
  Matcher matcher;
  matcher.conditions_ = std::move(conditions);
  matcher.picks_nearest_ = nearest.has_value();
  std::vector<logical::Comparison>& ranges = matcher.conditions_.ranges;
  if (nearest) ranges.push_back(*nearest);
  co_await matcher.index_keys(build, workers);
  matcher.has_only_keys_ = whether && ranges.empty() && matcher.untested().empty();
  if (matcher.has_only_keys_) co_return matcher;
  Buffer<u32> numbers = co_await matcher.keys_.find_own(workers);
  // A row with a NULL key has no number.
  const u32 distinct = matcher.keys_.distinct();
  const bool is_unique =
      distinct == build.rows ||
      (matcher.keys_.may_drop_rows() &&
       distinct + static_cast<size_t>(std::ranges::count(numbers, kNoRow)) == build.rows);
  if (!nearest && is_unique) {
    co_await matcher.place_unique(std::move(numbers), workers);
  } else {
    co_await matcher.place_repeated(build, std::move(numbers), workers);
  }
  if (matcher.range_ && !ranges.empty()) co_await matcher.add_second_range(build, workers);
  for (const logical::Comparison& range : ranges)
    matcher.conditions_.others.push_back(as_condition(range));
  co_return matcher;
}

std::string_view Matcher::method() const {
  if (range_) return "sorted and searched";
  if (conditions_.equalities.empty()) return "every pair";
  if (has_only_keys_) return keys_.is_hashed() ? "a set of keys, hashed" : "a bitmap of keys";
  if (starts_.empty())
    return keys_.is_hashed() ? "unique keys, hashed" : "unique keys, in a bitmap";
  return keys_.is_hashed() ? "repeated keys, hashed" : "repeated keys, in a bitmap";
}

Task<Done> Matcher::narrow(const Chunk& probe, logical::Comparison test, Candidates& found,
                           Workers& workers) const {
  const OrderKeys::Keys bounds = co_await range_.value().order.of(probe, test.left, workers);
  const bool or_equal = test.op == Op::Less || test.op == Op::GreaterEqual;
  const Stretches::Body search = [&](size_t first, size_t count) {
    Buffer<u32> below(count);
    count_below(sorted_.data(), std::span(bounds.numbers).subspan(first, count), or_equal,
                &found.first[first], &found.count[first], below.data());
    for (size_t at = 0; at < count; ++at) {
      u32& own = found.count[first + at];
      if (is_lower_bound(test)) found.first[first + at] += below[at];
      own = is_lower_bound(test) ? own - below[at] : below[at];
      if (bounds.is_null[first + at] != 0) own = 0;
    }
  };
  co_return co_await Stretches(probe.rows, Stretches::kUsual / 4).run(search, workers);
}

Task<Done> Matcher::count_in_second_range(const Chunk& probe, u32 enough, Candidates& found,
                                          Workers& workers) const {
  constexpr size_t kStretchRows = 256;  // Each may have very many.
  const logical::Comparison& test = second_.value().tests.front();
  OrderKeys::Keys bounds = co_await second_.value().order.of(probe, test.left, workers);
  found.least = std::move(bounds.numbers);
  const u64 flip = is_lower_bound(test) ? 0 : ~u64{0};
  const u64 step = test.op == Op::Less || test.op == Op::Greater ? 1 : 0;
  const Stretches::Body count_row = [&](size_t first, size_t count) {
    const Cancellation cancellation;
    for (size_t row = first; row < first + count; ++row) {
      cancellation.check();
      const u64 bound = found.least[row] ^ flip;
      const u64 least = found.least[row] = std::max<u64>(bound + step, 1);
      const bool is_empty = bounds.is_null[row] != 0 || bound + step < bound;
      const size_t end = found.first[row] + (is_empty ? 0 : found.count[row]);
      size_t place = maxima_.next(found.first[row], end, least);
      found.first[row] = static_cast<u32>(place);
      for (found.count[row] = 0; place < end && found.count[row] < enough; ++found.count[row])
        place = maxima_.next(place + 1, end, least);
    }
  };
  co_return co_await Stretches(probe.rows, kStretchRows).run(count_row, workers);
}

Task<Candidates> Matcher::find(const Chunk& probe, u32 enough, Workers& workers) const {
  std::vector<ColumnPtr> columns;
  for (const logical::Comparison& equality : conditions_.equalities)
    columns.push_back(co_await key_column(probe, equality.left, workers));
  Candidates found;
  found.first = co_await keys_.find(std::move(columns), probe.rows, workers);
  if (starts_.empty()) {
    if (!rows_.empty()) found.first = co_await items_at(rows_, found.first, workers);
    co_return found;
  }
  found.count.resize(probe.rows);
  const Stretches::Body locate = [&](size_t first, size_t count) {
    // Whether a row has a match is often a toss-up, so this does not branch on it.
    const u32* const starts = starts_.data();
    for (size_t row = first; row < first + count; ++row) {
      const u32 matches = found.first[row] != kNoRow ? 1 : 0;
      const u32 number = found.first[row] & -matches;
      found.first[row] = starts[number];
      found.count[row] = starts[number + matches] - starts[number];
    }
  };
  co_await Stretches(probe.rows).run(locate, workers);
  if (!range_) co_return found;
  for (const logical::Comparison& test : range_->tests)
    co_await narrow(probe, test, found, workers);
  if (second_) co_await count_in_second_range(probe, enough, found, workers);
  if (!picks_nearest_) co_return found;
  const bool takes_first = is_lower_bound(range_->tests.front());
  if (!untested().empty()) {
    for (u32 row = 0; !takes_first && row < probe.rows; ++row) found.first[row] += found.count[row];
    co_return found;
  }
  const Stretches::Body pick = [&](size_t first, size_t count) {
    for (size_t row = first; row < first + count; ++row) {
      const u32 own = found.count[row];
      found.first[row] = own == 0 ? kNoRow : rows_[found.first[row] + (takes_first ? 0 : own - 1)];
    }
  };
  co_await Stretches(probe.rows).run(pick, workers);
  found.count = {};
  co_return found;
}

void Matcher::list(const Candidates& candidates, u32 row, u32 skip, std::span<u32> out) const {
  if (picks_nearest_ && !is_lower_bound(range_.value().tests.front())) {
    const auto end = rows_.begin() + (candidates.first[row] - skip);
    std::reverse_copy(end - std::ssize(out), end, out.begin());
    return;
  }
  if (!second_) {
    const u32* const own = &rows_[candidates.first[row] + skip];
    for (size_t at = 0; at < out.size(); ++at) out[at] = own[at];
    return;
  }
  size_t place = candidates.first[row];
  for (size_t at = 0; at < skip + out.size(); ++at, ++place) {
    place = maxima_.next(place, rows_.size(), candidates.least[row]);
    if (at >= skip) out[at - skip] = rows_[place];
  }
}

}  // namespace sluice::exec::join
