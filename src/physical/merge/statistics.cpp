#include "physical/merge/statistics.h"

#include "base/error.h"

namespace sluice::physical {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// The places of the sums. With one argument there are just two: those of x and of its squares.
constexpr size_t kSumX = 0;
constexpr size_t kProducts = 1;
constexpr size_t kSumY = 2;
constexpr size_t kSquaresX = 3;
constexpr size_t kSquaresY = 4;

struct GroupSums {
  std::span<const Accumulator> sums;
  size_t group;

  [[nodiscard]] u64 count() const { return sums[kSumX].count(group); }
  [[nodiscard]] bool is_finite() const {
    return sums[kSumX].is_finite(group) && (sums.size() <= kSumY || sums[kSumY].is_finite(group));
  }
  // The population's covariance, times the square of its count.
  [[nodiscard]] LongNumber scatter(size_t products, size_t a, size_t b) const {
    return (LongNumber::of(false, std::array{count()}, 0) * sums[products].exact_sum(group)) -
           (sums[a].exact_sum(group) * sums[b].exact_sum(group));
  }
};

[[noreturn]] void fail_out_of_range(std::string_view what) {
  fail(ErrorKind::Data, "overflow: a {} is out of range, or of values that are not finite", what);
}

double variance(const GroupSums& sums, u64 divisor) {
  if (sums.count() == 1) return 0;
  const double result =
      sums.is_finite() ? sums.scatter(kProducts, kSumX, kSumX).over(sums.count(), divisor) : kNaN;
  if (!std::isfinite(result)) fail_out_of_range("variance");
  return result;
}

// As the root of its exact square, so it is exactly 1 on a line and never more.
double correlation(const GroupSums& sums) {
  if (sums.count() == 1) return kNaN;
  if (!sums.is_finite()) fail_out_of_range("correlation");
  const LongNumber spreads =
      sums.scatter(kSquaresX, kSumX, kSumX) * sums.scatter(kSquaresY, kSumY, kSumY);
  if (spreads.is_zero()) return kNaN;
  const LongNumber together = sums.scatter(kProducts, kSumX, kSumY);
  if (together.is_zero()) return 0;
  // Both are scaled to about 1, by even powers of two.
  const int above = together.top_exponent();
  const int below = floor_div(spreads.top_exponent(), 2);
  const double square =
      (together * together).over(1, 1, -2 * above) / spreads.over(1, 1, -2 * below);
  const double size = std::ldexp(std::sqrt(square), above - below);
  return together.negative ? -size : size;
}

double value_of(AggregateKind kind, const GroupSums& sums, u64 divisor) {
  switch (kind) {
    case AggregateKind::Variance: return variance(sums, divisor);
    case AggregateKind::Deviation: return std::sqrt(variance(sums, divisor));
    case AggregateKind::Correlation: return correlation(sums);
    default:
      return sums.is_finite() ? sums.scatter(kProducts, kSumX, kSumY).over(sums.count(), divisor)
                              : kNaN;
  }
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

Vector compute_statistic(const AggregateCall& statistic, std::span<const Accumulator> sums,
                         size_t groups) {
  Vector result = Vector::nulls(TypeId::Double, groups);
  const u64 lost = statistic.of_sample ? 1 : 0;
  for (size_t group = 0; group < groups; ++group) {
    const GroupSums own{sums, group};
    if (own.count() <= lost) continue;
    result.values<double>()[group] = value_of(statistic.kind, own, own.count() - lost);
    result.set_state(group, State::Valid);
  }
  return result;
}

}  // namespace sluice::physical
