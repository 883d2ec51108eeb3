// The operators on times, on a GPU.
#include "function/scalar/family.h"
#include "types/date_part.h"
#include "types/time_zone.h"

namespace sluice::scalar {
namespace {

// In each of these, {0} stands for the days since 1970.
std::string_view field_source(DatePart part) {
  switch (part) {
    case DatePart::Millennium: return "widen_signed(era_of({0}, 1000))";
    case DatePart::Century: return "widen_signed(era_of({0}, 100))";
    case DatePart::Decade: return "widen_signed(year_of({0}) / 10)";
    case DatePart::Year: return "widen_signed(year_of({0}))";
    case DatePart::Quarter: return "widen((month_of({0}) + 2u) / 3u)";
    case DatePart::Month: return "widen(month_of({0}))";
    case DatePart::Week: return "widen((day_of_year(thursday_of({0})) + 6u) / 7u)";
    case DatePart::Day: return "widen(day_of({0}))";
    case DatePart::DayOfWeek: return "widen(iso_weekday({0}) % 7u)";
    case DatePart::IsoDayOfWeek: return "widen(iso_weekday({0}))";
    case DatePart::DayOfYear: return "widen(day_of_year({0}))";
    case DatePart::IsoYear: return "widen_signed(year_of(thursday_of({0})))";
    default: return "widen(0u)";
  }
}

std::string_view first_day_source(DatePart part) {
  switch (part) {
    case DatePart::Millennium: return "first_of_month(year_of({0}) / 1000 * 1000, 1u)";
    case DatePart::Century: return "first_of_month(year_of({0}) / 100 * 100, 1u)";
    case DatePart::Decade: return "first_of_month(year_of({0}) / 10 * 10, 1u)";
    case DatePart::Year: return "first_of_month(year_of({0}), 1u)";
    case DatePart::Quarter:
      return "first_of_month(year_of({0}), (month_of({0}) - 1u) / 3u * 3u + 1u)";
    case DatePart::Month: return "sub64({0}, widen(day_of({0}) - 1u))";
    case DatePart::Week: return "sub64({0}, widen(iso_weekday({0}) - 1u))";
    default: return "{0}";
  }
}

Formula write_checked_sum(Writer& out, const std::string& a, const std::string& b) {
  const std::string sum = out.let("w64", fmt::format("add64({}, {})", a, b));
  return {sum, fmt::format("(less64({}, {}) != is_negative({}))", sum, a, b)};
}

}  // namespace

Formula write_date_part(Writer& out, const Expr& expr, Values args) {
  const Value& arg = args[0];
  const bool by_clock = is_clock_part(expr.part) && arg.type.id == TypeId::Timestamp;
  const std::string unit = wide_literal(by_clock ? micros_in(expr.part) : arg.type.units_per_day());
  if (expr.op == Op::Extract && by_clock) {
    return {fmt::format("div64(floor_mod({}, {}), {})", arg.value,
                        wide_literal(clock_period(expr.part)), unit)};
  }
  std::string units = out.let("w64", fmt::format("divide_downwards({}, {})", arg.value, unit));
  if (expr.op == Op::Extract) return {fmt::format(fmt::runtime(field_source(expr.part)), units)};
  if (!by_clock)
    units = out.let("w64", fmt::format(fmt::runtime(first_day_source(expr.part)), units));
  return {fmt::format("mul64({}, {})", units, unit),
          fmt::format("product_overflows({}, {})", units, unit)};
}

Formula write_add_months(Writer& out, const Expr& /*expr*/, Values args) {
  const Value& time = args[0];
  const Value& months = args[1];
  const std::string day = wide_literal(kMicrosPerDay);
  const std::string too_many = out.let(
      "bool",
      fmt::format("below64({}, magnitude_of({}))", wide_literal(kMostMonths), months.value));
  const std::string days = out.let("w64", fmt::format("divide_downwards({}, {})", time.value, day));
  const std::string count = out.let("w64", choose(too_many, "widen(0u)", months.value));
  const std::string moved = out.let("w64", fmt::format("days_in_months({}, {})", days, count));
  Formula sum =
      write_checked_sum(out, time.value, out.let("w64", fmt::format("mul64({}, {})", moved, day)));
  sum.fails =
      either(either(too_many, sum.fails), fmt::format("product_overflows({}, {})", moved, day));
  return sum;
}

Formula write_zone_shift(Writer& out, const Expr& expr, Values args) {
  const Value& time = args[0];
  const std::span<const i64> words = expr.values->values<i64>();
  const size_t periods = words.size() / 2;
  std::string folded = time.value;
  if (time.bounds.range.high >= kZoneCycleStart + kZoneCycle) {
    folded = fmt::format("select(add64({1}, rem64(sub64({0}, {1}), {2})), {0}, less64({0}, {1}))",
                         time.value, wide_literal(kZoneCycleStart), wide_literal(kZoneCycle));
  }
  const std::string offset = out.look_up(words.first(periods), words.subspan(periods), folded);
  return write_checked_sum(out, time.value, out.let("w64", offset));
}

}  // namespace sluice::scalar
