#include "function/bounds.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "function/float_bounds.h"
#include "function/infinities.h"
#include "function/text_tests.h"
#include "types/calendar.h"
#include "types/infinite_time.h"

namespace sluice {
namespace {

// Absent when even 128 bits cannot hold it.
using Bounds = std::optional<Interval>;

Interval hull(const Interval& a, const Interval& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

// Sums, differences and products take their extremes at the corners.
template <typename Overflows>
Bounds corners(const Interval& a, const Interval& b, Overflows overflows) {
  Interval result{kMaxI128, kMinI128};
  for (const i128 x : {a.low, a.high}) {
    for (const i128 y : {b.low, b.high}) {
      i128 corner = 0;
      if (overflows(x, y, &corner)) return std::nullopt;
      result = hull(result, {corner, corner});
    }
  }
  return result;
}

Bounds sum(const Interval& a, const Interval& b) {
  return corners(a, b, [](i128 x, i128 y, i128* out) { return __builtin_add_overflow(x, y, out); });
}

Bounds difference(const Interval& a, const Interval& b) {
  return corners(a, b, [](i128 x, i128 y, i128* out) { return __builtin_sub_overflow(x, y, out); });
}

Bounds product(const Interval& a, const Interval& b) {
  return corners(a, b, [](i128 x, i128 y, i128* out) { return __builtin_mul_overflow(x, y, out); });
}

Bounds with_negatives(const Interval& a) {
  const Bounds negated = difference({0, 0}, a);
  return negated ? Bounds(hull(a, *negated)) : std::nullopt;
}

// Multiplies or divides by a whole ratio, with room for any rounding.
Bounds rescaled(const Interval& a, i128 from_unit, i128 to_unit) {
  if (to_unit >= from_unit) return product(a, {to_unit / from_unit, to_unit / from_unit});
  const i128 divisor = from_unit / to_unit;
  return Interval{floor_div(a.low, divisor), floor_div(a.high, divisor) + 1};
}

Bounds cast_bounds(Type from, Type to, const ValueBounds& arg) {
  if (from.id == TypeId::Null) return Interval{};
  if (from.id == TypeId::Text || from.is_temporal() != to.is_temporal()) return std::nullopt;
  if (to.id == TypeId::Boolean) return Interval{0, 1};
  if (from.is_temporal()) return rescaled(arg.range, from.units_per_day(), to.units_per_day());
  if (!from.is_real()) return rescaled(arg.range, power_of_ten(from.scale), power_of_ten(to.scale));
  if (arg.window.non_finite || arg.window.high > 120) return std::nullopt;
  const i128 limit = i128{2} << std::max(arg.window.high, 0);
  return rescaled({-limit, limit}, 1, power_of_ten(to.scale));
}

Bounds quotient_bounds(const Interval& a, const Interval& b) {
  if (b.low > 0) return hull({a.low / b.low, a.high / b.low}, {a.low / b.high, a.high / b.high});
  return b.low == 0 ? hull(a, {0, 0}) : with_negatives(a);
}

Bounds remainder_bounds(Type type, const Interval& a, const Interval& b) {
  // The least integer over -1 overflows, for the remainder too.
  if (a.low == type.range().low && a.low < 0 && b.contains({-1, -1})) return std::nullopt;
  const auto limit =
      static_cast<i128>(std::max({magnitude(b.low), magnitude(b.high), u128{1}}) - 1);
  return Interval{std::clamp<i128>(a.low, -limit, 0), std::clamp<i128>(a.high, 0, limit)};
}

Bounds extract_bounds(DatePart part, Type type, const Interval& a) {
  switch (part) {
    case DatePart::Quarter: return Interval{1, 4};
    case DatePart::Month: return Interval{1, 12};
    case DatePart::Week: return Interval{1, 53};
    case DatePart::Day: return Interval{1, 31};
    case DatePart::Hour: return Interval{0, 23};
    case DatePart::Minute:
    case DatePart::Second: return Interval{0, 59};
    case DatePart::Millisecond: return Interval{0, 59'999};
    case DatePart::Microsecond: return Interval{0, 59'999'999};
    case DatePart::DayOfWeek: return Interval{0, 6};
    case DatePart::IsoDayOfWeek: return Interval{1, 7};
    case DatePart::DayOfYear: return Interval{1, 366};
    default: break;
  }
  // Years and longer: no year is shorter than 365 days.
  const i128 year = i128{365} * type.units_per_day();
  return Interval{std::min<i128>(a.low / year, 0) - 2, std::max<i128>(a.high / year, 0) + 1972};
}

// Years are cut towards year 0, which moves an earlier date forwards.
Bounds truncation_bounds(DatePart part, const Interval& a) {
  const i128 year = i128{366} * kMicrosPerDay;
  if (part > DatePart::Decade) return Interval{a.low - year, a.high};
  return Interval{a.low - (1000 * year), std::max<i128>(a.high, 0)};
}

// The shift must fit 64 bits too.
Bounds months_later(const Interval& a, const Interval& months) {
  constexpr i128 kLongestMonth = i128{31} * kMicrosPerDay;
  const Interval shift = hull({months.low * kLongestMonth, months.high * kLongestMonth}, {0, 0});
  const Interval with_last_days{shift.low - kLongestMonth, shift.high};
  return Type(TypeId::BigInt).range().contains(with_last_days) ? sum(a, with_last_days)
                                                               : std::nullopt;
}

// Rounding to tens or beyond moves a value by at most its own size.
Bounds rounding_bounds(const Expr& expr, const Interval& a) {
  const Bounds scaled =
      rescaled(a, power_of_ten(expr.args[0]->type.scale), power_of_ten(expr.type.scale));
  if (!scaled || expr.args.size() == 1) return scaled;
  return product(*scaled, {0, 2});
}

// The hull of the arguments that may be the result.
ValueBounds choice_bounds(const Expr& expr, std::span<const ValueBounds> args) {
  ValueBounds result{.range = {kMaxI128, kMinI128}, .nullable = expr.op != Op::Case};
  for (size_t i = 0; i < args.size(); ++i) {
    result.can_fail |= args[i].can_fail;
    if (is_condition(expr, i)) continue;
    result.range = hull(result.range, args[i].range);
    result.window.include(args[i].window);
    result.nullable = expr.op == Op::Case ? result.nullable || args[i].nullable
                                          : result.nullable && args[i].nullable;
  }
  return result;
}

Bounds integer_bounds(const Expr& expr, std::span<const ValueBounds> args) {
  const Interval& a = args.front().range;
  const Interval& b = args.back().range;
  switch (expr.op) {
    case Op::Cast: return cast_bounds(expr.args[0]->type, expr.type, args[0]);
    case Op::Relabel: return a;
    case Op::Add: return sum(a, b);
    case Op::Subtract: return difference(a, b);
    case Op::Multiply: return product(a, b);
    case Op::IntegerDivide: return quotient_bounds(a, b);
    case Op::Modulo: return remainder_bounds(expr.type, a, b);
    case Op::Negate: return difference({0, 0}, a);
    case Op::Abs: {
      const Bounds both = with_negatives(a);
      return both ? Bounds({0, both->high}) : std::nullopt;
    }
    case Op::Floor:
    case Op::Ceil:
    case Op::Round: return rounding_bounds(expr, a);
    case Op::DateTrunc: return truncation_bounds(expr.part, a);
    case Op::Extract: return extract_bounds(expr.part, expr.args[0]->type, a);
    case Op::DivideDown: return Interval{floor_div(a.low, b.low), floor_div(a.high, b.low)};
    case Op::AddMonths: return months_later(a, b);
    case Op::ShiftZone: return sum(a, {-kMicrosPerDay, kMicrosPerDay});
    case Op::ReadTime:
    case Op::TryReadTime: return expr.type.range();
    case Op::Levenshtein:
    case Op::Length:
    case Op::Strlen: return Interval{0, i128{1} << 48};
    case Op::Band: return band_bounds(args[0].window);
    default: return Interval{0, 1};
  }
}

bool nulls_on_zero(const Expr& expr, const ValueBounds& divisor) {
  if (expr.type.is_real()) return expr.op == Op::IntegerDivide;
  return (expr.op == Op::IntegerDivide || expr.op == Op::Modulo) && divisor.range.contains({0, 0});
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

bool may_be_infinite(Type type, const ValueBounds& bounds, int sign) {
  const i64 infinity = sign * infinity_of(type);
  return type.is_temporal() && bounds.range.contains({infinity, infinity});
}

ValueBounds bounds_of(const Vector& values) {
  ValueBounds bounds;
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
        bounds.window.include(all[row]);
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
  ValueBounds bounds{.window = column.window(), .nullable = encoding.null_code.has_value()};
  if (!encoding.dictionary) {
    bounds.range = {encoding.base, encoding.ordinal(encoding.max_code)};
  } else if (encoding.type.id != TypeId::Text) {
    const Vector& entries = *encoding.dictionary;
    bounds.range = {entries.integer(0), entries.integer(entries.size() - 1)};
  }
  return bounds;
}

ValueBounds derive(const Expr& expr, std::span<const ValueBounds> args) {
  if (expr.op == Op::Constant) return bounds_of(*expr.values);
  if (expr.op == Op::MayHold) return {.range = {0, 1}};
  if (is_choice(expr)) return choice_bounds(expr, args);

  ValueBounds result;
  if (expr.type.is_real()) {
    result = real_bounds(expr, args);
  } else if (expr.type.id != TypeId::Text) {
    const Interval whole = expr.type.range();
    const Bounds bounds = integer_bounds(expr, args);
    result.fails_itself = !bounds || !whole.contains(*bounds);
    result.range = !bounds ? whole
                           : Interval{std::clamp(bounds->low, whole.low, whole.high),
                                      std::clamp(bounds->high, whole.low, whole.high)};
  }
  if (is_text_test(expr.op)) result.fails_itself = pattern_can_fail(expr);
  if (expr.op == Op::Substring)
    result.fails_itself = !kSubstringReach.contains(hull(args[1].range, args[2].range));
  result.fails_itself |= expr.op == Op::ReadTime;
  result.can_fail = result.fails_itself || std::ranges::any_of(args, &ValueBounds::can_fail);
  result.nullable = expr.op != Op::IsNull && expr.op != Op::NotDistinct &&
                    (std::ranges::any_of(args, &ValueBounds::nullable) ||
                     nulls_on_zero(expr, args.back()) || expr.op == Op::TryReadTime);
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
