#include <cmath>
#include <string>

#include "function/scalar/family.h"
#include "function/scalar/formulas.h"
#include "types/calendar.h"
#include "types/infinite_time.h"
#include "types/text_cursor.h"
#include "types/value_text.h"

namespace sluice::scalar {
namespace {

// The result where no value converts: NULL stays NULL, and anything else fails.
Vector fail_valid_rows(const Vector& values, Type to) {
  Vector result = Vector::nulls(to, values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    if (values.state(row) != State::Null) result.set_state(row, State::Error);
  }
  return result;
}

Vector write_texts(const Vector& values) {
  Vector result(TypeId::Text, values.size());
  inherit_states(result, values);
  std::string text;
  fill_rows(result, [&](size_t row) {
    text.clear();
    if (values.valid(row)) append_text(text, values, row);
    return result.store(text);
  });
  return result;
}

template <typename Out, typename Parse>
Vector read_texts(const Vector& texts, Type to, Parse parse) {
  return map<std::string_view>(to, texts, [=](std::string_view text) {
    const auto value = parse(text, to);
    return Checked<Out>{static_cast<Out>(value.value_or(0)), !value};
  });
}

// Only a cast reads these words, so that they never make a file's column of text a date.
std::optional<i128> parse_time_or_infinity(std::string_view text, Type to) {
  if (equal_ignoring_case(text, "infinity")) return infinity_of(to);
  if (equal_ignoring_case(text, "-infinity")) return -infinity_of(to);
  return parse_integral(text, to);
}

Vector from_text(const Vector& texts, Type to) {
  if (to.is_real()) return read_texts<double>(texts, to, parse_real);
  if (to.is_temporal()) return read_texts<i64>(texts, to, parse_time_or_infinity);
  return with_integer_storage(
      to, [&]<typename T>(T) { return read_texts<T>(texts, to, parse_integral); });
}

template <typename Out>
Vector real_to_exact(const Vector& values, Type to) {
  const Interval range = to.range();
  if (!to.is_integer()) {
    return map<double>(to, values, [bounds = Bounds<i128>(range), scale = to.scale](double x) {
      const std::optional<i128> unscaled = real_to_decimal(x, scale);
      return bounds.check<Out>(unscaled.value_or(0), !unscaled);
    });
  }
  return map<double>(to, values, [range, least = static_cast<double>(range.low)](double x) {
    constexpr double kLimit = std::is_same_v<Out, i64> ? 0x1p63 : 0x1p127;
    const double whole = real_to_integer(x);
    const bool convertible = x >= least && whole < kLimit;
    if (!convertible) return Checked<Out>{0, true};
    return Bounds<Out>(range).check(static_cast<Out>(whole));
  });
}

Vector from_real(const Vector& values, Type to) {
  switch (to.id) {
    case TypeId::Boolean: return map<double>(to, values, [](double x) { return i64{x != 0}; });
    case TypeId::Double: return map<double>(to, values, [](double x) { return x; });
    case TypeId::Float:
      return map<double>(to, values, [](double x) {
        const double rounded = static_cast<float>(x);
        return Checked<double>{rounded, std::isinf(rounded) && !std::isinf(x)};
      });
    default:
      return with_integer_storage(to, [&]<typename T>(T) { return real_to_exact<T>(values, to); });
  }
}

template <typename In, typename Real>
Vector exact_to_real(const Vector& values, Type to) {
  const Type from = values.type();
  const auto each = [&](auto formula) { return map<In>(to, values, formula); };
  if (from.scale == 0) return each([](In x) -> double { return static_cast<Real>(x); });
  return each([scale = from.scale](In x) -> double { return decimal_to_real<Real>(x, scale); });
}

// Multiplies by a positive `factor`, which fits the result's storage.
template <typename In, typename Out>
Vector scale_up(const Vector& values, Type to, i128 factor) {
  using Both = std::common_type_t<In, Out>;
  const Bounds<Both> bounds({to.range().low / factor, to.range().high / factor});
  return map<In>(to, values, [bounds, times = static_cast<Out>(factor)](In x) {
    const auto [value, failed] = bounds.template check<Out>(x);
    return Checked<Out>{failed ? 0 : value * times, failed};
  });
}

template <typename In, typename Out>
Vector rescale(const Vector& values, Type to) {
  const int gained = to.scale - values.type().scale;
  if (gained >= 0) return scale_up<In, Out>(values, to, power_of_ten(gained));
  const Bounds<std::common_type_t<In, Out>> bounds(to.range());
  return map<In>(to, values, [bounds, unit = static_cast<In>(power_of_ten(-gained))](In x) {
    return bounds.template check<Out>(divide_to_nearest(x, unit));
  });
}

template <typename In>
Vector from_exact(const Vector& values, Type to) {
  switch (to.id) {
    case TypeId::Boolean: return map<In>(to, values, [](In x) { return i64{x != 0}; });
    case TypeId::Float: return exact_to_real<In, float>(values, to);
    case TypeId::Double: return exact_to_real<In, double>(values, to);
    default:
      return with_integer_storage(to, [&]<typename T>(T) { return rescale<In, T>(values, to); });
  }
}

// Nanoseconds are cut towards 1970 on the way to any coarser type. Days are floored.
Vector between_temporals(const Vector& values, Type to) {
  const auto each = [&](auto formula) { return map<i64>(to, values, formula); };
  const i64 per_day = values.type().units_per_day();
  if (to.units_per_day() >= per_day)
    return scale_up<i64, i64>(values, to, to.units_per_day() / per_day);
  if (per_day == kMicrosPerDay)
    return each([](i64 micros) { return floor_div(micros, kMicrosPerDay); });
  if (to.id != TypeId::Date) return each([](i64 nanos) { return nanos / kNanosPerMicro; });
  return each([](i64 nanos) { return floor_div(nanos / kNanosPerMicro, kMicrosPerDay); });
}

Vector cast(const KernelArgs& in) {
  const Vector& values = in[0];
  const Type to = in.expr.type;
  const Type from = values.type();
  if (from == to) return values;
  if (from.id == TypeId::Null) return fail_valid_rows(values, to);
  if (to.id == TypeId::Text) return write_texts(values);
  if (from.id == TypeId::Text) return from_text(values, to);
  if (from.is_temporal() != to.is_temporal()) return fail_valid_rows(values, to);
  if (from.is_temporal()) return between_temporals(values, to);
  if (from.is_real()) return from_real(values, to);
  return with_integer_storage(from, [&]<typename T>(T) { return from_exact<T>(values, to); });
}

MaybeInterval cast_range(const BoundsArgs& in) {
  const Type from = in.expr.args[0]->type;
  const Type to = in.expr.type;
  const ValueBounds& arg = in.args[0];
  if (from.id == TypeId::Null) return Interval{};
  if (from.id == TypeId::Text || from.is_temporal() != to.is_temporal()) return std::nullopt;
  if (to.id == TypeId::Boolean) return Interval{0, 1};
  if (from.is_temporal()) return rescaled(arg.range, from.units_per_day(), to.units_per_day());
  if (!from.is_real()) return rescaled(arg.range, power_of_ten(from.scale), power_of_ten(to.scale));
  if (arg.exponents.non_finite || arg.exponents.high > 120) return std::nullopt;
  const i128 limit = i128{2} << std::max(arg.exponents.high, 0);
  return rescaled({-limit, limit}, 1, power_of_ten(to.scale));
}

ExponentRange cast_exponents(const BoundsArgs& in) {
  const Type from = in.expr.args[0]->type;
  if (from.id == TypeId::Text || from.is_temporal()) return kAnyFloat;
  if (from.is_real()) return {in.exponents(0).low, in.exponents(0).high + 1};
  const int bits = bits_in(std::max(magnitude(in.range(0).low), magnitude(in.range(0).high)));
  if (from.scale == 0) return {0, bits + 1};
  const int unit_bits = bits_in(static_cast<u128>(power_of_ten(from.scale)));
  return {-unit_bits - kSignificandBits - 1, std::max(bits - unit_bits, 0) + 2};
}

bool cast_can_fail(const BoundsArgs& in) {
  return in.overflows || (in.expr.type.is_real() && in.expr.args[0]->type.id >= TypeId::Date);
}

[[gnu::cold]] std::string cast_failure(const Expr& expr, SpeltArgs args) {
  const Type from = expr.args[0]->type;
  const std::string_view quote = from.id == TypeId::Text ? "'" : "";
  return fmt::format("cannot cast {0}{1}{0} from {2} to {3}", quote, args[0], from.name(),
                     expr.type.name());
}

std::string spell_cast(const Expr& expr, SpeltArgs args) {
  return fmt::format("CAST({} AS {})", args[0], expr.type.name());
}

const Expr* where_order_is_kept(const Expr& cast, const BoundsOf& bounds_of) {
  const Expr* const arg = cast.args[0].get();
  if (arg->type.is_temporal()) return cast.type.is_temporal() ? arg : nullptr;
  if (!arg->type.is_numeric() || !cast.type.is_numeric()) return nullptr;
  // A large double is no FLOAT but infinity is, so an overflow puts errors between the ends.
  const bool narrows = arg->type.is_real() && cast.type.id == TypeId::Float;
  return narrows && bounds_of(*arg).exponents.non_finite ? nullptr : arg;
}

ExprPtr cast_steps(const ExprPtr& cast) {
  const Type from = cast->args[0]->type;
  const Type to = cast->type;
  const bool coarsens = from.is_real() || from.scale > to.scale || to.id == TypeId::Date;
  return coarsens && !to.is_real() ? cast : nullptr;
}

constexpr auto kCastList = std::to_array<ScalarFunction>({
    {.op = Op::Cast,
     .spell = spell_cast,
     .kernel = cast,
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Keep,
     .fails = cast_can_fail,
     .failure = cast_failure,
     .range = cast_range,
     .exponents = cast_exponents,
     .monotone_in = where_order_is_kept,
     .steps = cast_steps,
     .gpu = {.write = write_cast}},
    {.op = Op::Relabel,
     .spell = [](const Expr&, SpeltArgs args) { return args[0]; },
     .kernel = [](const KernelArgs& in) { return scale_up<i64, i64>(in[0], in.expr.type, 1); },
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Keep,
     .fails = on_overflow,
     .range = [](const BoundsArgs& in) { return MaybeInterval(in.range(0)); },
     .monotone_in = in_first,
     .gpu = {.exact = {"{0}"}}},
});

}  // namespace

constinit const Family kCasts = kCastList;

}  // namespace sluice::scalar
