#include "function/bounds.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "function/infinities.h"
#include "function/ranges.h"
#include "function/registry.h"
#include "types/infinite_time.h"

namespace sluice {
namespace {

// These two also set `in.overflows`.
ExponentRange exponents_within_type(const ScalarFunction& function, BoundsArgs& in) {
  const int type_high = in.expr.type.id == TypeId::Float ? 128 : 1024;
  ExponentRange exponents = function.exponents != nullptr ? function.exponents(in) : kAnyFloat;
  in.overflows = exponents.high > type_high;
  exponents.non_finite |= in.overflows || std::ranges::any_of(in.args, [](const ValueBounds& arg) {
                            return arg.exponents.non_finite;
                          });
  const int least = std::clamp(exponents.least(), kLeastExponent, type_high);
  exponents.low =
      std::clamp(std::max(exponents.low, least + 1 - kSignificandBits), kLeastExponent, type_high);
  exponents.high = std::clamp(exponents.high, exponents.low, type_high);
  exponents.gap = least - exponents.low;
  exponents.negative_zero = true;
  return exponents;
}

Interval range_within_type(const ScalarFunction& function, BoundsArgs& in) {
  const Interval whole = in.expr.type.range();
  const MaybeInterval range = function.range != nullptr ? function.range(in) : std::nullopt;
  in.overflows = !range || !whole.contains(*range);
  if (!range) return whole;
  return {std::clamp(range->low, whole.low, whole.high),
          std::clamp(range->high, whole.low, whole.high)};
}

bool may_be_null(const ScalarFunction& function, const BoundsArgs& in) {
  if (function.nulls == Nulls::Never) return false;
  return function.nulls == Nulls::Unknown || std::ranges::any_of(in.args, &ValueBounds::nullable) ||
         (function.adds_nulls != nullptr && function.adds_nulls(in));
}

void allow_for_infinities(const Expr& expr, std::span<const ValueBounds> args,
                          ValueBounds& result) {
  const OnInfinity rule = on_infinity(expr);
  for (size_t at = 0; rule != OnInfinity::Ordinary && at < args.size(); ++at) {
    for (const int sign : {-1, 1}) {
      if (!may_be_infinite(expr.args[at]->type, args[at], sign)) continue;
      const i64 kept = sign * infinity_of(expr.type);
      if (rule == OnInfinity::Keep) result.range = hull(result.range, {kept, kept});
      result.nullable |= rule == OnInfinity::Null;
      result.fails_itself |= rule == OnInfinity::Fail;
    }
  }
  result.can_fail |= result.fails_itself;
}

}  // namespace

// If every value is zero the ends are sentinels, which arithmetic must not see.
ExponentRange BoundsArgs::exponents(size_t index) const {
  ExponentRange usable = args[index].exponents;
  if (usable.low > usable.high) usable.low = usable.high = usable.gap = 0;
  return usable;
}

bool may_be_infinite(Type type, const ValueBounds& bounds, int sign) {
  const i64 infinity = sign * infinity_of(type);
  return type.is_temporal() && bounds.range.contains({infinity, infinity});
}

ValueBounds bounds_of_type(Type type) {
  constexpr int kMostExponent = 1024;
  ValueBounds bounds{.nullable = true};
  if (type.is_real()) {
    bounds.exponents = {kLeastExponent, kMostExponent, true, true};
  } else if (type.id != TypeId::Text) {
    bounds.range = type.range();
  }
  return bounds;
}

ValueBounds bounds_of(const Vector& values) {
  ValueBounds bounds;
  if (values.type().id >= TypeId::Blob) bounds.range = values.type().range();
  for (const State state : values.states()) {
    bounds.nullable |= state == State::Null;
    bounds.can_fail |= state == State::Error;
  }
  with_storage(values.type().storage(), [&]<typename T>(T) {
    const auto all = values.values<T>();
    std::optional<std::pair<T, T>> ends;
    for (size_t row = 0; row < all.size(); ++row) {
      if (!values.valid(row)) continue;
      if constexpr (std::is_same_v<T, double>) {
        bounds.exponents.include(all[row]);
      } else if constexpr (!std::is_same_v<T, std::string_view>) {
        if (!ends) ends = {all[row], all[row]};
        ends = {std::min(ends->first, all[row]), std::max(ends->second, all[row])};
      }
    }
    if constexpr (std::is_same_v<T, i64> || std::is_same_v<T, i128>) {
      if (ends) bounds.range = {ends->first, ends->second};
    }
  });
  return bounds;
}

ValueBounds bounds_of(const Column& column) {
  const Encoding& encoding = column.encoding();
  ValueBounds bounds{.exponents = column.exponents(), .nullable = encoding.null_code.has_value()};
  if (!encoding.dictionary) {
    bounds.range = {encoding.base, encoding.ordinal(encoding.max_code)};
  } else if (encoding.type.id >= TypeId::Blob) {
    bounds.range = encoding.type.range();
  } else if (encoding.type.id != TypeId::Text) {
    const Vector& entries = *encoding.dictionary;
    bounds.range = {entries.integer(0), entries.integer(entries.size() - 1)};
  }
  return bounds;
}

ValueBounds derive(const Expr& expr, std::span<const ValueBounds> args) {
  if (expr.op == Op::Constant) return bounds_of(*expr.values);
  const ScalarFunction& function = function_of(expr);
  BoundsArgs in{expr, args};
  if (function.bounds != nullptr) return function.bounds(in);

  ValueBounds result{.nullable = may_be_null(function, in)};
  if (expr.type.is_real()) {
    result.exponents = exponents_within_type(function, in);
  } else if (expr.type.id != TypeId::Text) {
    result.range = range_within_type(function, in);
  }
  result.fails_itself = function.fails == nullptr || function.fails(in);
  result.can_fail = result.fails_itself || std::ranges::any_of(args, &ValueBounds::can_fail);
  allow_for_infinities(expr, args, result);
  return result;
}

ValueBounds analyse(const Expr& expr, const std::function<ValueBounds(size_t input)>& input) {
  if (expr.op == Op::Input) return input(expr.index);
  std::vector<ValueBounds> args;
  args.reserve(expr.args.size());
  for (const ExprPtr& arg : expr.args) args.push_back(analyse(*arg, input));
  return derive(expr, args);
}

}  // namespace sluice
