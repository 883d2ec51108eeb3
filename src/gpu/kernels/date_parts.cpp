#include "expr/date_parts.h"

#include "gpu/kernels/operators.h"
#include "table/calendar.h"

namespace sluice::gpu {
namespace {

// In each of these, {0} stands for the days since 1970.
std::string_view calendar_field(DatePart part) {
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

std::string_view first_day(DatePart part) {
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

}  // namespace

Formula write_date_part(KernelWriter& out, const Expr& expr, const Value& arg) {
  const bool by_clock = is_clock_part(expr.part) && arg.type.id == TypeId::Timestamp;
  const std::string unit =
      wide_literal(by_clock ? micros_in(expr.part) : plan::units_per_day(arg.type));
  if (expr.op == Op::Extract && by_clock) {
    return {fmt::format("div64(floor_mod({}, {}), {})", arg.value,
                        wide_literal(clock_period(expr.part)), unit)};
  }
  std::string units = out.let("w64", fmt::format("divide_downwards({}, {})", arg.value, unit));
  if (expr.op == Op::Extract) return {fmt::format(fmt::runtime(calendar_field(expr.part)), units)};
  if (!by_clock) units = out.let("w64", fmt::format(fmt::runtime(first_day(expr.part)), units));
  return {fmt::format("mul64({}, {})", units, unit),
          fmt::format("product_overflows({}, {})", units, unit)};
}

}  // namespace sluice::gpu
