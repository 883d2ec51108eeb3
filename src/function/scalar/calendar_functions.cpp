// Functions that make a date or a timestamp of its parts, or that count whole periods.
#include <cmath>

#include "function/scalar/rows.h"
#include "types/calendar.h"
#include "types/infinite_time.h"

namespace sluice::scalar {
namespace {

std::optional<i64> day_number(i64 year, i64 month, i64 day) {
  if (year != static_cast<i32>(year) || month < 1 || month > 12 || day < 1 ||
      day > days_in_month(year, static_cast<int>(month)))
    return std::nullopt;
  const i64 days = days_from_civil({year, static_cast<int>(month), static_cast<int>(day)});
  return std::abs(days) < infinity_of(TypeId::Date) ? std::optional(days) : std::nullopt;
}

[[gnu::cold]] std::string no_such_time(const Expr& expr, SpeltArgs args) {
  const std::string day = fmt::format("{}-{}-{}", args[0], args[1], args[2]);
  if (expr.type.id == TypeId::Date) return "there is no date " + day;
  return fmt::format("there is no timestamp {} {}:{}:{}", day, args[3], args[4], args[5]);
}

[[gnu::cold]] Operand bind_make_date(const FunctionCall& call) {
  if (call.args.size() == 2)
    fail(ErrorKind::Binding, "make_date takes a year, a month and a day, or the days since 1970");
  if (call.args.size() == 1)
    return {
        relabel(TypeId::Date, cast_to(kBigInt, as_parameter(call.name, kInteger, call.args[0])))};
  std::vector<ExprPtr> parts;
  for (const Operand& arg : call.args) parts.push_back(as_parameter(call.name, kBigInt, arg));
  return {call.node(TypeId::Date, std::move(parts))};
}

// As in a literal, a day may end at 24:00:00 and a minute may have a leap second.
std::optional<i64> moment_of(i64 year, i64 month, i64 day, i64 hour, i64 minute, double seconds) {
  const std::optional<i64> days = day_number(year, month, day);
  const bool is_time =
      hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && seconds >= 0 && seconds < 61;
  if (!days || !is_time) return std::nullopt;
  const double whole = std::floor(seconds);
  const i64 in_day = (hour * kMicrosPerHour) + (minute * kMicrosPerMinute) +
                     (static_cast<i64>(whole) * kMicrosPerSecond) +
                     static_cast<i64>(std::round((seconds - whole) * kMicrosPerSecond));
  const i128 micros = (i128{*days} * kMicrosPerDay) + in_day;
  if ((hour == 24 && in_day > kMicrosPerDay) || magnitude(micros) >= INT64_MAX) return std::nullopt;
  return static_cast<i64>(micros);
}

// The ends of a BIGINT would be taken for infinities.
Vector finite_count(const KernelArgs& in) {
  return map<i64>(in, [](i64 x) { return Checked<i64>{x, x <= -INT64_MAX || x == INT64_MAX}; });
}

[[gnu::cold]] ExprPtr time_from_count(Type type, const FunctionCall& call) {
  const Operand count{as_parameter(call.name, kBigInt, call.args[0])};
  return relabel(type, call_named("FINITE_COUNT", {count}));
}

[[gnu::cold]] Operand bind_make_timestamp(const FunctionCall& call) {
  if (call.args.size() == 1) return {time_from_count(TypeId::Timestamp, call)};
  if (call.args.size() != 6)
    fail(ErrorKind::Binding, "make_timestamp takes six parts, or the microseconds since 1970");
  std::vector<ExprPtr> parts;
  for (const Operand& arg : call.args)
    parts.push_back(as_parameter(call.name, parts.size() < 5 ? kBigInt : kDouble, arg));
  return {call.node(TypeId::Timestamp, std::move(parts))};
}

[[gnu::cold]] Operand bind_from_epoch(const FunctionCall& call) {
  if (call.name.ends_with("ns")) return {time_from_count(TypeId::TimestampNs, call)};
  return {call_named("epoch_ms", {{as_parameter(call.name, kBigInt, call.args[0])}})};
}

Vector last_day(const KernelArgs& in) {
  return map_rows<i64>(in, [](i64 any) {
    const i64 days = std::clamp<i64>(any, INT32_MIN, INT32_MAX);
    const CivilDate date = civil_from_days(days);
    const i64 last = days - date.day + days_in_month(date.year, date.month);
    return Checked<i64>{last, last >= INT32_MAX};
  });
}

[[gnu::cold]] Operand bind_last_day(const FunctionCall& call) {
  const Type type = call.args[0].type();
  if (!type.is_temporal() && type.id != TypeId::Null)
    fail(ErrorKind::Binding, "last_day takes a DATE or a TIMESTAMP, not {}", type.name());
  return {call.node(TypeId::Date, {cast_to(TypeId::Date, call.args[0].expr)})};
}

// A month is complete at the same day and time, or at that time on the last day of a shorter one.
// Going back in time, months are counted from the later end only if `from_start`.
i64 whole_months(i64 from, i64 to, i64 from_start) {
  if (from > to && from_start == 0) return -whole_months(to, from, 0);
  const CivilDate start = civil_from_days(floor_div(from, kMicrosPerDay));
  const CivilDate end = civil_from_days(floor_div(to, kMicrosPerDay));
  const int due = std::min(start.day, days_in_month(end.year, end.month));
  const auto order = std::pair(end.day, floor_mod(to, kMicrosPerDay)) <=>
                     std::pair(due, floor_mod(from, kMicrosPerDay));
  const i64 months = ((end.year - start.year) * 12) + end.month - start.month;
  if (from > to) return months + (order > 0 ? 1 : 0);
  return months - (order < 0 ? 1 : 0);
}

constexpr auto kCalendarList = std::to_array<ScalarFunction>({
    {.names = {"make_date"},
     .arity = {1, 3},
     .bind = bind_make_date,
     .kernel = [](const KernelArgs& in) { return map_valid<i64, i64, i64>(in, day_number); },
     .nulls = Nulls::Strict,
     .failure = no_such_time},
    {.names = {"make_timestamp"},
     .arity = {1, 6},
     .bind = bind_make_timestamp,
     .kernel =
         [](const KernelArgs& in) {
           return map_valid<i64, i64, i64, i64, i64, double>(in, moment_of);
         },
     .nulls = Nulls::Strict,
     .failure = no_such_time},
    {.names = {"make_timestamp_ms make_timestamp_ns"}, .bind = bind_from_epoch},
    {.names = {"last_day"},
     .bind = bind_last_day,
     .kernel = last_day,
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Null,
     .fails = on_overflow,
     .range = [](const BoundsArgs& in) { return range_sum(in.range(0), {0, 31}); }},
    strict({kBigInt}, kBigInt,
           {.names = {"FINITE_COUNT"},
            .label = "finite",
            .kernel = finite_count,
            .failure = [](const Expr&,
                          SpeltArgs x) { return "no timestamp is " + x[0] + " units from 1970"; },
            .range = [](const BoundsArgs& in) { return MaybeInterval(in.range(0)); }}),
    {.names = {"WHOLE_MONTHS"},
     .arity = {3},
     .bind =
         [](const FunctionCall& call) {
           return Operand{
               call.node(kBigInt, {call.args[0].expr, call.args[1].expr, call.args[2].expr})};
         },
     .label = "whole_months",
     .kernel = [](const KernelArgs& in) { return map_valid<i64, i64, i64>(in, whole_months); },
     .nulls = Nulls::Strict,
     .on_infinity = OnInfinity::Null,
     .fails = never,
     .range = [](const BoundsArgs&) { return MaybeInterval({-kMostMonths, kMostMonths}); }},
});

}  // namespace

constinit const Family kCalendar = kCalendarList;

}  // namespace sluice::scalar
