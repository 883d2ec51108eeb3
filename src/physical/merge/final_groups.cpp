#include "physical/merge/final_groups.h"

#include <numeric>
#include <utility>

#include "physical/merge/fixed_point.h"
#include "physical/merge/merger.h"
#include "physical/merge/statistics.h"

namespace sluice::physical {
namespace {

// One aggregate's share of the groups.
struct Totals {
  const AggregateCall& aggregate;
  const Measure& measure;
  const Encoding& encoding;
  std::span<const u64> counts;
  const Digits& digits;
};

// Each group's digits, plus `each_row` for each of its rows. The arithmetic wraps.
template <typename T, typename Finish>
Vector from_sums(const Totals& totals, u128 each_row, u64 stride, Finish finish) {
  Vector result(totals.aggregate.type, totals.counts.size());
  const auto out = result.values<T>();
  for (size_t group = 0; group < out.size(); ++group) {
    u128 sum = 0;
    for (size_t digit = totals.digits.size(); digit-- > 0;)
      sum = (sum << 32) + totals.digits[digit][group];
    const u64 count = totals.counts[group];
    out[group] =
        finish(static_cast<i128>((sum * stride) + (each_row * count)), std::max<u64>(count, 1));
  }
  return result;
}

// Nothing unless every total fits 128 bits with room to spare.
std::optional<Vector> finish_sums(const Totals& totals, u32 rows) {
  const bool averages = totals.aggregate.kind == AggregateKind::Avg;
  const Encoding& encoding = totals.encoding;
  if (totals.measure.kind == MeasureKind::FloatSum) {
    const int bits = totals.measure.bits;
    if (bits + bits_in(rows) > 128 || std::abs(totals.measure.low) > kSafeExponent)
      return std::nullopt;
    const double unit = power_of_two(totals.measure.low);
    return from_sums<double>(totals, -(u128{1} << (bits - 1)), 1, [=](i128 total, u64 count) {
      return quotient(total, averages ? count : 1) * unit;
    });
  }
  constexpr int kMostScale = 9;  // Ten to this, times a count, fits 64 bits.
  const int scale = encoding.type.scale;
  if (bits_in(magnitude(encoding.base) | magnitude(encoding.ordinal(encoding.max_code))) > 90 ||
      (averages && scale > kMostScale))
    return std::nullopt;
  const auto base = static_cast<u128>(encoding.base);
  if (!totals.aggregate.type.is_real())
    return from_sums<i128>(totals, base, encoding.stride, [](i128 total, u64) { return total; });
  const auto unit = static_cast<u64>(power_of_ten(scale));
  return from_sums<double>(totals, base, encoding.stride, [=](i128 total, u64 count) {
    return quotient(total, averages ? count * unit : 1);
  });
}

Results finish_list(const Totals& totals) {
  Buffer<u64> codes(totals.counts.size() * totals.digits.size());
  Buffer<u32> starts(totals.counts.size() + 1);
  u32 next = starts[0] = 0;
  for (size_t group = 0; group < totals.counts.size(); ++group) {
    for (size_t place = 0; place < totals.digits.size(); ++place)
      codes[next + place] = totals.digits[place][group];
    next += static_cast<u32>(std::min<u64>(totals.counts[group], totals.digits.size()));
    starts[group + 1] = next;
  }
  return {totals.encoding.decode(std::span(codes).first(next)), std::move(starts)};
}

std::optional<Results> finish_directly(const AggregateCall& aggregate,
                                       const AggregateRecipe& recipe, const GroupProgram& program,
                                       const Groups& groups) {
  const std::span<const u64> counts = groups.measures[recipe.count].front();
  if (!recipe.value) {
    Vector result(aggregate.type, counts.size());
    std::ranges::copy(counts, result.values<i64>().begin());
    return Results{std::move(result)};
  }
  if (recipe.non_finite) return std::nullopt;
  const Measure& measure = program.measures[*recipe.value];
  const size_t operand = measure.second.value_or(measure.operand.value_or(0));
  const Totals totals{aggregate, measure, program.operands[operand].encoding, counts,
                      groups.measures[*recipe.value]};
  if (aggregate.is_list()) return finish_list(totals);
  std::optional<Vector> result = measure.is_extreme() ? totals.encoding.decode(totals.digits.back())
                                                      : finish_sums(totals, program.scan.rows);
  if (!result) return std::nullopt;
  if (recipe.count != 0) {
    std::ranges::transform(counts, result->writable_states().begin(),
                           [](u64 count) { return count == 0 ? State::Null : State::Valid; });
  }
  return Results{std::move(*result)};
}

ShortSum short_sum_of(const Measure& measure, const Encoding& encoding, const Digits& digits,
                      size_t group, u64 count) {
  const auto digit = [&](size_t place) -> i128 {
    if (place >= digits.size()) return 0;
    const bool is_biased = measure.is_float_sum() && std::cmp_equal(place + 1, measure.digits());
    return i128{digits[place][group]} - (is_biased ? count << 31 : 0);
  };
  ShortSum sum;
  i128 carry = 0;
  for (size_t word = 0; word < sum.words.size(); ++word, carry >>= 64) {
    carry += digit(2 * word) + (digit((2 * word) + 1) * (i128{1} << 32));
    sum.words[word] = static_cast<u64>(carry);
  }
  if (measure.is_float_sum()) return sum;
  const u128 codes = (u128{sum.words[1]} << 64) | sum.words[0];
  return ShortSum::of(
      static_cast<i128>((codes * encoding.stride) + (static_cast<u128>(encoding.base) * count)));
}

// One pass never has a product too wide for short sums.
Vector finish_statistic(const AggregateCall& statistic, std::span<const AggregateRecipe> recipes,
                        const GroupProgram& program, const Groups& groups) {
  ShortSums own;
  const auto sums_of = [&](size_t group) -> const ShortSums& {
    own.count = groups.measures[recipes[SumOfX].count].front()[group];
    own.is_finite = true;
    for (size_t place = 0; place < recipes.size(); ++place) {
      const AggregateRecipe& recipe = recipes[place];
      if (recipe.non_finite)
        own.is_finite &= groups.measures[*recipe.non_finite].front()[group] == 0;
      if (own.count < 2) continue;
      const Measure& measure = program.measures[recipe.value.value()];
      own.exponents[place] = measure.low;
      own.sums[place] = short_sum_of(measure, program.operands[measure.operand.value()].encoding,
                                     groups.measures[*recipe.value], group, own.count);
    }
    return own;
  };
  return compute_statistic(statistic, groups.count, sums_of);
}

}  // namespace

bool gives_final_groups(const Grouping& grouping, const Pass& pass) {
  return !grouping.keys.empty() && pass.keys.size() == grouping.keys.size() &&
         codes_tell_apart(pass.program.keys);
}

Batch finish_groups(const Grouping& grouping, const Pass& pass, const Groups& groups) {
  const auto accumulate = [&](size_t index) {
    Buffer<u32> targets(groups.count);
    std::iota(targets.begin(), targets.end(), 0);
    Accumulator accumulator(grouping.aggregates[index]);
    accumulator.resize(groups.count);
    accumulator.add(pass.aggregates[index], {pass.program, groups, targets, {}});
    return accumulator;
  };
  const auto take = [&](size_t index) {
    auto results =
        finish_directly(grouping.aggregates[index], pass.aggregates[index], pass.program, groups);
    return results ? std::move(*results) : accumulate(index).finish();
  };
  const auto statistic = [&](const AggregateCall& call, size_t first, size_t count) {
    return finish_statistic(call, std::span(pass.aggregates).subspan(first, count), pass.program,
                            groups);
  };
  Batch keys = decode_keys(pass, groups, pass.keys.size());
  // A key that follows from another may still be -0.0.
  clear_negative_zeros(keys);
  return unnest(std::move(keys), gather_results(grouping.results, take, statistic));
}

}  // namespace sluice::physical
