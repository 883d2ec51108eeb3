#include "physical/merge/statistics.h"

#include "base/error.h"

namespace sluice::physical {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

struct GroupSums {
  std::span<const Accumulator> sums;
  size_t group;

  [[nodiscard]] u64 count() const { return sums[SumOfX].count(group); }
  [[nodiscard]] bool is_finite() const {
    return sums[SumOfX].is_finite(group) &&
           (sums.size() <= SumOfY || sums[SumOfY].is_finite(group));
  }
  // The population's covariance, times the square of its count.
  [[nodiscard]] LongNumber scatter(size_t products, size_t a, size_t b) const {
    return (LongNumber::of(false, std::array{count()}, 0) * sums[products].exact_sum(group)) -
           (sums[a].exact_sum(group) * sums[b].exact_sum(group));
  }
};

// The same three for short sums.
struct ShortGroupSums {
  const ShortSums& own;

  [[nodiscard]] u64 count() const { return own.count; }
  [[nodiscard]] bool is_finite() const { return own.is_finite; }
  [[nodiscard]] LongNumber scatter(size_t products, size_t a, size_t b) const {
    if (own.count == 1) return ShortSum().times_two_to(0);
    ShortSum first = ShortSum::of(own.count) * own.sums[products];
    ShortSum second = own.sums[a] * own.sums[b];
    // The units differ only where integers are summed as they are, and their products as floats.
    const int finer = own.exponents[products] - own.exponents[a] - own.exponents[b];
    if (finer != 0) {
      ShortSum& coarse = finer > 0 ? first : second;
      coarse = coarse * ShortSum::of(i128{1} << std::min(std::abs(finer), 126));
    }
    return (first - second).times_two_to(own.exponents[products] - std::max(finer, 0));
  }
};

[[noreturn]] void fail_out_of_range(std::string_view what) {
  fail(ErrorKind::Data, "overflow: a {} is out of range, or of values that are not finite", what);
}

template <typename Sums>
double variance(const Sums& sums, u64 divisor) {
  if (sums.count() == 1) return 0;
  const double result =
      sums.is_finite() ? sums.scatter(SumOfProducts, SumOfX, SumOfX).over(sums.count(), divisor)
                       : kNaN;
  if (!std::isfinite(result)) fail_out_of_range("variance");
  return result;
}

// As the root of its exact square, so it is exactly 1 on a line and never more.
template <typename Sums>
double correlation(const Sums& sums) {
  if (sums.count() == 1) return kNaN;
  if (!sums.is_finite()) fail_out_of_range("correlation");
  const LongNumber spreads =
      sums.scatter(SquaresOfX, SumOfX, SumOfX) * sums.scatter(SquaresOfY, SumOfY, SumOfY);
  if (spreads.is_zero()) return kNaN;
  const LongNumber together = sums.scatter(SumOfProducts, SumOfX, SumOfY);
  if (together.is_zero()) return 0;
  // Both are scaled to about 1, by even powers of two.
  const int above = together.top_exponent();
  const int below = floor_div(spreads.top_exponent(), 2);
  const double square =
      (together * together).over(1, 1, -2 * above) / spreads.over(1, 1, -2 * below);
  const double size = std::ldexp(std::sqrt(square), above - below);
  return together.negative ? -size : size;
}

template <typename Sums>
double value_of(AggregateKind kind, const Sums& sums, u64 divisor) {
  switch (kind) {
    case AggregateKind::Variance: return variance(sums, divisor);
    case AggregateKind::Deviation: return std::sqrt(variance(sums, divisor));
    case AggregateKind::Correlation: return correlation(sums);
    default:
      return sums.is_finite()
                 ? sums.scatter(SumOfProducts, SumOfX, SumOfY).over(sums.count(), divisor)
                 : kNaN;
  }
}

template <typename SumsOf>
Vector for_each_group(const AggregateCall& statistic, size_t groups, SumsOf sums_of) {
  Vector result = Vector::nulls(TypeId::Double, groups);
  const std::span<double> values = result.values<double>();
  const std::span<State> states = result.writable_states();
  const u64 lost = statistic.of_sample ? 1 : 0;
  for (size_t group = 0; group < groups; ++group) {
    const auto own = sums_of(group);
    if (own.count() <= lost) continue;
    values[group] = value_of(statistic.kind, own, own.count() - lost);
    states[group] = State::Valid;
  }
  return result;
}

}  // namespace

std::vector<AggregateCall> sums_for(const AggregateCall& statistic) {
  const auto sum = [&](AggregateKind kind, const ExprPtr& of, const ExprPtr& with) {
    return AggregateCall{kind, TypeId::Double, of, statistic.filter, statistic.distinct, with};
  };
  const ExprPtr& x = statistic.argument;
  const ExprPtr& y = statistic.second;
  if (!y) return {sum(AggregateKind::Sum, x, y), sum(AggregateKind::Squares, x, y)};
  std::vector sums = {sum(AggregateKind::Sum, x, y), sum(AggregateKind::Products, x, y),
                      sum(AggregateKind::Sum, y, x)};
  if (statistic.kind == AggregateKind::Correlation)
    sums.insert(sums.end(), {sum(AggregateKind::Squares, x, y), sum(AggregateKind::Squares, y, x)});
  return sums;
}

Vector compute_statistic(const AggregateCall& statistic, size_t groups,
                         const std::function<const ShortSums&(size_t)>& sums_of) {
  return for_each_group(statistic, groups,
                        [&](size_t group) { return ShortGroupSums{sums_of(group)}; });
}

Vector compute_statistic(const AggregateCall& statistic, std::span<const Accumulator> sums,
                         size_t groups) {
  return for_each_group(statistic, groups, [&](size_t group) { return GroupSums{sums, group}; });
}

}  // namespace sluice::physical
