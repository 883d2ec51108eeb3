// The operators on times, which date_functions.cpp builds SQL's functions from.
#include "function/scalar/family.h"
#include "types/calendar.h"
#include "types/date_part.h"
#include "types/infinite_time.h"
#include "types/time_format.h"
#include "types/time_zone.h"
#include "types/value_text.h"

namespace sluice::scalar {
namespace {

// Centuries and millennia start in a year that ends in 1, and there is none numbered 0.
i64 era_number(i64 year, i64 length) {
  return year > 0 ? ((year - 1) / length) + 1 : (year / length) - 1;
}

i64 calendar_field(DatePart part, i64 days) {
  switch (part) {
    case DatePart::Millennium: return era_number(civil_from_days(days).year, 1000);
    case DatePart::Century: return era_number(civil_from_days(days).year, 100);
    case DatePart::Decade: return civil_from_days(days).year / 10;
    case DatePart::Year: return civil_from_days(days).year;
    case DatePart::Quarter: return (civil_from_days(days).month + 2) / 3;
    case DatePart::Month: return civil_from_days(days).month;
    case DatePart::Week: return iso_week(days);
    case DatePart::Day: return civil_from_days(days).day;
    case DatePart::DayOfWeek: return iso_weekday(days) % 7;
    case DatePart::IsoDayOfWeek: return iso_weekday(days);
    case DatePart::DayOfYear: return day_of_year(days);
    case DatePart::IsoYear: return iso_year(days);
    default: return 0;
  }
}

// Years are cut towards year 0, so truncating a date before it can move the date forwards.
i64 first_day_of(DatePart part, i64 days) {
  if (part == DatePart::Day) return days;
  if (part == DatePart::Week) return days + 1 - iso_weekday(days);
  const auto [year, month, day] = civil_from_days(days);
  switch (part) {
    case DatePart::Millennium: return days_from_civil({.year = year / 1000 * 1000});
    case DatePart::Century: return days_from_civil({.year = year / 100 * 100});
    case DatePart::Decade: return days_from_civil({.year = year / 10 * 10});
    case DatePart::Year: return days_from_civil({.year = year});
    case DatePart::Quarter:
      return days_from_civil({.year = year, .month = month - ((month - 1) % 3)});
    default: return days + 1 - day;
  }
}

Checked<i64> checked_product(i64 a, i64 b) {
  i64 product = 0;
  const bool overflowed = __builtin_mul_overflow(a, b, &product);
  return {product, overflowed};
}

Checked<i64> checked_sum(i64 a, i64 b, u64 failed_before) {
  i64 sum = 0;
  const bool overflowed = __builtin_add_overflow(a, b, &sum);
  return {sum, u64{overflowed} | failed_before};
}

// Replaces each day by `formula(day)`. Days that lie close together are looked up in a table.
template <typename Formula>
Vector convert_days(Vector days, Formula formula) {
  const std::span<i64> all = days.values<i64>();
  const auto [first, last] = vectorised([all] {
    std::pair ends{all[0], all[0]};
    for (const i64 day : all) ends = {std::min(ends.first, day), std::max(ends.second, day)};
    return ends;
  });
  if (static_cast<u64>(last - first) >= all.size() / 2) {
    std::ranges::transform(all, all.begin(), formula);
    return days;
  }
  Buffer<i64> table(static_cast<size_t>(last - first) + 1);
  for (i64 day = first; i64& entry : table) entry = formula(day++);
  for (i64& day : all) day = table[static_cast<size_t>(day - first)];
  return days;
}

Vector days_of(const KernelArgs& in) {
  if (in[0].type().id == TypeId::Date)
    return map<i64>(in, [](i64 days) { return i64{static_cast<i32>(days)}; });
  return divide_down(in, kMicrosPerDay);
}

Vector truncate_times(const KernelArgs& in) {
  const DatePart part = in.expr.part;
  const i64 unit = is_clock_part(part) ? micros_in(part) : kMicrosPerDay;
  Vector units = divide_down(in, unit);
  if (part < DatePart::Day)
    units = convert_days(std::move(units), [part](i64 days) { return first_day_of(part, days); });
  // Only rounding down can overflow.
  const i64 least = std::numeric_limits<i64>::min() / unit;
  for (size_t row = 0; in.may_fail && row < units.size(); ++row) {
    if (units.values<i64>()[row] < least && units.valid(row)) units.set_state(row, State::Error);
  }
  i64* const times = units.values<i64>().data();
  transform_each(
      units.size(), times, [unit](u64 count) { return static_cast<i64>(count * unit); }, times);
  return units;
}

// Years are cut towards year 0, which moves an earlier date forwards.
MaybeInterval truncated_range(const BoundsArgs& in) {
  const Interval& a = in.range(0);
  const i128 year = i128{366} * kMicrosPerDay;
  if (in.expr.part > DatePart::Decade) return Interval{a.low - year, a.high};
  return Interval{a.low - (1000 * year), std::max<i128>(a.high, 0)};
}

Vector extract_part(const KernelArgs& in) {
  const DatePart part = in.expr.part;
  if (!is_clock_part(part) || in[0].type().id == TypeId::Date)
    return convert_days(days_of(in), [part](i64 days) { return calendar_field(part, days); });
  const i64 unit = micros_in(part);
  const i64 period = clock_period(part);
  if (!fits_doubles(in[0]))
    return map_rows<i64>(in, [=](i64 micros) { return floor_mod(micros, period) / unit; });
  return map<i64>(
      in, [by = static_cast<double>(unit), whole = static_cast<double>(period)](i64 micros) {
        const auto time = static_cast<double>(micros);
        return static_cast<i64>((time - (std::floor(time / whole) * whole)) / by);
      });
}

MaybeInterval part_range(const BoundsArgs& in) {
  switch (in.expr.part) {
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
  const i128 year = i128{365} * in.expr.args[0]->type.units_per_day();
  const Interval& a = in.range(0);
  return Interval{std::min<i128>(a.low / year, 0) - 2, std::max<i128>(a.high / year, 0) + 1972};
}

// A part of the calendar changes only where a month does, or else a day.
[[gnu::cold]] ExprPtr part_steps(const ExprPtr& expr) {
  if (is_clock_part(expr->part)) return nullptr;
  Expr period{.op = Op::DateTrunc, .type = TypeId::Timestamp, .part = DatePart::Day};
  if (expr->part <= DatePart::Month) period.part = DatePart::Month;
  const bool is_date = expr->args[0]->type.id == TypeId::Date;
  return with_args(period,
                   {is_date ? make_call(Op::Cast, period.type, expr->args) : expr->args[0]});
}

constexpr std::array kPartNames = {"millennium", "century",     "decade",      "year", "quarter",
                                   "month",      "week",        "day",         "hour", "minute",
                                   "second",     "millisecond", "microsecond", "dow",  "isodow",
                                   "doy",        "isoyear"};
static_assert(kPartNames.size() == static_cast<size_t>(DatePart::IsoYear) + 1);

[[gnu::cold]] std::string spell_with_part(const Expr& expr, SpeltArgs args) {
  return fmt::format("date_{}('{}', {})", expr.op == Op::Extract ? "part" : "trunc",
                     kPartNames[static_cast<size_t>(expr.part)], args[0]);
}

Vector divide_by_constant(const KernelArgs& in) { return divide_down(in, in[1].values<i64>()[0]); }

MaybeInterval divided_down_range(const BoundsArgs& in) {
  const i128 divisor = in.range(1).low;
  return Interval{floor_div(in.range(0).low, divisor), floor_div(in.range(0).high, divisor)};
}

Vector add_months(const KernelArgs& in) {
  return zip_rows<i64>(in, [](i64 micros, i64 count) {
    if (count < -kMostMonths || count > kMostMonths) return Checked<i64>{0, true};
    const i64 days = floor_div(micros, kMicrosPerDay);
    const auto [shift, too_far] =
        checked_product(days_after_months(days, count) - days, kMicrosPerDay);
    return checked_sum(micros, shift, too_far);
  });
}

// The shift must fit 64 bits too.
MaybeInterval months_later(const BoundsArgs& in) {
  const Interval& months = in.range(1);
  constexpr i128 kLongestMonth = i128{31} * kMicrosPerDay;
  const Interval shift = hull({months.low * kLongestMonth, months.high * kLongestMonth}, {0, 0});
  const Interval with_last_days{shift.low - kLongestMonth, shift.high};
  return Type(TypeId::BigInt).range().contains(with_last_days)
             ? range_sum(in.range(0), with_last_days)
             : std::nullopt;
}

Vector shift_zone(const KernelArgs& in) {
  const std::span<const i64> words = in.expr.values->values<i64>();
  const std::span<const i64> starts = words.first(words.size() / 2);
  size_t last = 0;  // Neighbouring rows are often in one period.
  return map_rows<i64>(in, [words, starts, &last](i64 micros) {
    const i64 time = micros < kZoneCycleStart
                         ? micros
                         : kZoneCycleStart + ((micros - kZoneCycleStart) % kZoneCycle);
    if (time < starts[last] || (last + 1 < starts.size() && time >= starts[last + 1]))
      last = static_cast<size_t>(std::ranges::upper_bound(starts, time) - starts.begin()) - 1;
    return checked_sum(micros, words[starts.size() + last], 0);
  });
}

MaybeInterval shifted_range(const BoundsArgs& in) {
  return range_sum(in.range(0), {-kMicrosPerDay, kMicrosPerDay});
}

Vector format_times(const KernelArgs& in) {
  const Vector& timestamps = in[0];
  const TimeFormat writer(in.expr.values->values<std::string_view>()[0], TimeFormat::Use::Write);
  const bool has_zone = timestamps.type().id == TypeId::TimestampTz;
  Vector result = in.strict_result();
  std::string text;
  fill_rows(result, [&, times = timestamps.values<i64>()](size_t row) {
    text.clear();
    if (is_infinite(times[row], timestamps.type())) {
      append_text(text, timestamps, row);
    } else if (timestamps.valid(row)) {
      writer.write(text, times[row], has_zone);
    }
    return result.store(text);
  });
  return result;
}

Vector parse_times(const KernelArgs& in) {
  const Vector& texts = in[0];
  const TimeFormat reader(in.expr.values->values<std::string_view>()[0], TimeFormat::Use::Read);
  Vector result = in.strict_result();
  fill_rows(result, [&, all = texts.values<std::string_view>()](size_t row) {
    const std::optional<i64> time = texts.valid(row) ? reader.read(all[row]) : 0;
    if (!time) result.set_state(row, in.expr.op == Op::ReadTime ? State::Error : State::Null);
    return time.value_or(0);
  });
  return result;
}

[[gnu::cold]] std::string parse_failure(const Expr& expr, SpeltArgs args) {
  return fmt::format("'{}' is not a time in the format '{}'", args[0], to_text(*expr.values, 0));
}

constexpr auto kTemporalList = std::to_array<ScalarFunction>({
    {.op = Op::DateTrunc,
     .spell = spell_with_part,
     .kernel = truncate_times,
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Keep,
     .fails = on_overflow,
     .range = truncated_range,
     .monotone_in = in_first,
     .steps = itself,
     .gpu = {.write = write_date_part}},
    {.op = Op::Extract,
     .spell = spell_with_part,
     .kernel = extract_part,
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Null,
     .fails = never,
     .range = part_range,
     .steps = part_steps,
     .gpu = {.write = write_date_part}},
    {.op = Op::DivideDown,
     .label = "floor_divide",
     .kernel = divide_by_constant,
     .nulls = Nulls::Strict,
     .fails = never,
     .range = divided_down_range,
     .monotone_in = in_dividend,
     .steps = itself,
     .gpu = {.exact = {"divide_downwards({0}, {1})"}}},
    {.op = Op::AddMonths,
     .label = "add_months",
     .kernel = add_months,
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Keep,
     .fails = on_overflow,
     .range = months_later,
     .gpu = {.write = write_add_months}},
    {.op = Op::ShiftZone,
     .spell = [](const Expr&, SpeltArgs args) { return fmt::format("timezone(..., {})", args[0]); },
     .kernel = shift_zone,
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Keep,
     .fails = on_overflow,
     .range = shifted_range,
     .gpu = {.write = write_zone_shift}},
    {.op = Op::WriteTime,
     .label = "strftime",
     .kernel = format_times,
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Ordinary,
     .fails = never},
    {.op = Op::ReadTime,
     .label = "strptime",
     .kernel = parse_times,
     .nulls = Nulls::Strict,
     .failure = parse_failure},
    {.op = Op::TryReadTime,
     .label = "try_strptime",
     .kernel = parse_times,
     .nulls = Nulls::Strict,
     .adds_nulls = [](const BoundsArgs&) { return true; },
     .fails = never},
});

}  // namespace

constinit const Family kTemporal = kTemporalList;

}  // namespace sluice::scalar
