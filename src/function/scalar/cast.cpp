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

Vector write_texts(const KernelArgs& in) {
  const Vector& values = in[0];
  Vector result = in.strict_result();
  std::string text;
  fill_rows(result, [&](size_t row) {
    text.clear();
    if (values.valid(row)) append_text(text, values, row);
    return result.store(text);
  });
  return result;
}

template <typename Out, typename Parse>
Vector read_texts(const KernelArgs& in, Parse parse) {
  const Type to = in.expr.type;
  return map<std::string_view>(in, [=](std::string_view text) {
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

Vector from_text(const KernelArgs& in) {
  const Type to = in.expr.type;
  if (to.is_real()) return read_texts<double>(in, parse_real);
  if (to.is_temporal()) return read_texts<i64>(in, parse_time_or_infinity);
  return with_integer_storage(to, [&]<typename T>(T) { return read_texts<T>(in, parse_integral); });
}

template <typename Out>
Vector real_to_exact(const KernelArgs& in) {
  const Type to = in.expr.type;
  const Interval range = to.range();
  if (!to.is_integer()) {
    return map_rows<double>(in, [bounds = Bounds<i128>(range), scale = to.scale](double x) {
      const std::optional<i128> unscaled = real_to_decimal(x, scale);
      return bounds.check<Out>(unscaled.value_or(0), !unscaled);
    });
  }
  return map<double>(
      in, [bounds = Bounds<Out>(range), least = static_cast<double>(range.low)](double x) {
        constexpr double kLimit = std::is_same_v<Out, i64> ? 0x1p63 : 0x1p127;
        const double whole = real_to_integer(x);
        const bool convertible = x >= least && whole < kLimit;
        return bounds.check(static_cast<Out>(convertible ? whole : 0), !convertible);
      });
}

Vector from_real(const KernelArgs& in) {
  const Type to = in.expr.type;
  switch (to.id) {
    case TypeId::Boolean: return map<double>(in, [](double x) { return i64{x != 0}; });
    case TypeId::Double: return map<double>(in, [](double x) { return x; });
    case TypeId::Float:
      return map<double>(in, [](double x) {
        const double rounded = static_cast<float>(x);
        return Checked<double>{rounded, std::isinf(rounded) && !std::isinf(x)};
      });
    default: return with_integer_storage(to, [&]<typename T>(T) { return real_to_exact<T>(in); });
  }
}

template <typename In, typename Real>
Vector exact_to_real(const KernelArgs& in) {
  const int scale = in[0].type().scale;
  if (scale == 0) return map<In>(in, [](In x) -> double { return static_cast<Real>(x); });
  if constexpr (std::is_same_v<In, i64> && std::is_same_v<Real, double>) {
    const double unit = real_power_of_ten(scale);
    if (fits_doubles(in[0]))
      return map<i64>(in, [unit](i64 x) { return static_cast<double>(x) / unit; });
  }
  return map_rows<In>(in, [scale](In x) -> double { return decimal_to_real<Real>(x, scale); });
}

// Multiplies by a positive `factor`, which fits the result's storage.
template <typename In, typename Out>
Vector scale_up(const KernelArgs& in, i128 factor) {
  const Type to = in.expr.type;
  using Both = std::common_type_t<In, Out>;
  const Bounds<Both> bounds({to.range().low / factor, to.range().high / factor});
  return map<In>(in, [bounds, times = static_cast<Out>(factor)](In x) {
    const auto [value, failed] = bounds.template check<Out>(x);
    return Checked<Out>{failed ? 0 : value * times, failed};
  });
}

template <typename In, typename Out>
Vector rescale(const KernelArgs& in) {
  const Type to = in.expr.type;
  const int gained = to.scale - in[0].type().scale;
  if (gained >= 0) return scale_up<In, Out>(in, power_of_ten(gained));
  const Bounds<std::common_type_t<In, Out>> bounds(to.range());
  return map_rows<In>(in, [bounds, unit = static_cast<In>(power_of_ten(-gained))](In x) {
    return bounds.template check<Out>(divide_to_nearest(x, unit));
  });
}

template <typename In>
Vector from_exact(const KernelArgs& in) {
  const Type to = in.expr.type;
  switch (to.id) {
    case TypeId::Boolean: return map<In>(in, [](In x) { return i64{x != 0}; });
    case TypeId::Float: return exact_to_real<In, float>(in);
    case TypeId::Double: return exact_to_real<In, double>(in);
    default: return with_integer_storage(to, [&]<typename T>(T) { return rescale<In, T>(in); });
  }
}

// Nanoseconds are cut towards 1970 on the way to any coarser type. Days are floored.
Vector between_temporals(const KernelArgs& in) {
  const Type to = in.expr.type;
  const auto each = [&](auto formula) { return map_rows<i64>(in, formula); };
  const i64 per_day = in[0].type().units_per_day();
  if (to.units_per_day() >= per_day) return scale_up<i64, i64>(in, to.units_per_day() / per_day);
  if (per_day == kMicrosPerDay) return divide_down(in, kMicrosPerDay);
  if (to.id != TypeId::Date) return each([](i64 nanos) { return nanos / kNanosPerMicro; });
  return each([](i64 nanos) { return floor_div(nanos / kNanosPerMicro, kMicrosPerDay); });
}

Vector cast(const KernelArgs& in) {
  const Vector& values = in[0];
  const Type to = in.expr.type;
  const Type from = values.type();
  if (from == to) return values;
  if (from.id == TypeId::Null) return fail_valid_rows(values, to);
  if (to.id == TypeId::Text) return write_texts(in);
  if (from.id == TypeId::Text) return from_text(in);
  if (from.is_temporal() != to.is_temporal()) return fail_valid_rows(values, to);
  if (from.is_temporal()) return between_temporals(in);
  if (from.is_real()) return from_real(in);
  return with_integer_storage(from, [&]<typename T>(T) { return from_exact<T>(in); });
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
  const ExponentRange own = in.exponents(0);
  if (from.is_real()) return {.low = own.low, .high = own.high + 1, .gap = own.gap};
  const int bits = bits_in(std::max(magnitude(in.range(0).low), magnitude(in.range(0).high)));
  if (from.scale == 0) return {0, bits + 1};
  const int unit_bits = bits_in(static_cast<u128>(power_of_ten(from.scale)));
  return exponents_between(-unit_bits, std::max(bits - unit_bits, 0) + 2);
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
     .kernel = [](const KernelArgs& in) { return scale_up<i64, i64>(in, 1); },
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
