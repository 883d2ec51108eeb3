// An INTERVAL with months as a value. Arithmetic takes it apart first: see binding/intervals.h.
#include "types/period.h"

#include "function/binding/arithmetic.h"
#include "function/binding/intervals.h"
#include "function/binding/local_time.h"
#include "function/scalar/rows.h"
#include "types/text_cursor.h"

namespace sluice::scalar {
namespace {

Vector make_period(const KernelArgs& in) {
  return map_valid<i64, i64>(in, [](i64 months, i64 micros) {
    return months == static_cast<i32>(months) ? std::optional(period_of({months, micros}))
                                              : std::nullopt;
  });
}

template <i64 Span::* kPart>
Vector part_of_period(const KernelArgs& in) {
  return map_valid<i128>(in, [](i128 period) { return span_in(period).*kPart; });
}

Vector without_months(const KernelArgs& in) {
  return map_valid<i128>(in, [](i128 period) {
    const Span span = span_in(period);
    return span.months == 0 ? std::optional(span.micros) : std::nullopt;
  });
}

Vector length_of_period(const KernelArgs& in) {
  return map_valid<i128>(
      in, [](i128 period) { return (period - span_in(period).months) / kPeriodUnit; });
}

// Field by field. A day is borrowed from the month of the earlier time.
Vector age_between(const KernelArgs& in) {
  return map_valid<i64, i64>(in, [](i64 to, i64 from) {
    const i64 sign = to < from ? -1 : 1;
    if (to < from) std::swap(to, from);
    const CivilDate first = civil_from_days(floor_div(from, kMicrosPerDay));
    const CivilDate last = civil_from_days(floor_div(to, kMicrosPerDay));
    i64 months = (12 * (last.year - first.year)) + last.month - first.month;
    i64 micros = ((last.day - first.day) * kMicrosPerDay) + floor_mod(to, kMicrosPerDay) -
                 floor_mod(from, kMicrosPerDay);
    if (micros < 0) {
      micros += days_in_month(first.year, first.month) * kMicrosPerDay;
      --months;
    }
    return period_of({sign * months, sign * micros});
  });
}

[[gnu::cold]] Operand bind_age(const FunctionCall& call) {
  std::vector<ExprPtr> times;
  for (const Operand& arg : call.args) {
    require_utc(arg.type(), "age");
    times.push_back(cast_to(TypeId::Timestamp, arg.expr));
  }
  return {.expr = call.node(TypeId::Period, std::move(times)), .days = Operand::Days::Carried};
}

// In `epoch`, as in DuckDB, a year has 365.25 days and a month 30.
[[gnu::cold]] Operand bind_part_of_period(const FunctionCall& call) {
  std::string name(call.args.size() == 1
                       ? call.name
                       : constant_text(as_text(call.name, call.args[0])).value_or(""));
  std::ranges::transform(name, name.begin(), to_lower);
  std::vector<Operand> args(call.args.begin(), call.args.end());
  args.back() = with_months(args.back());
  const ExprPtr months =
      args.back().months ? std::exchange(args.back().months, nullptr) : integer_of(kBigInt, 0);
  const auto by = [&](Op op, i64 amount) { return with_big_integer(op, months, amount); };
  const std::optional<Span> unit = span_of_unit(name);
  if (unit && unit->months >= 12) return {by(Op::IntegerDivide, unit->months)};
  if (unit && unit->months == 1) return {by(Op::Modulo, 12)};
  if (unit && unit->months == 3)
    return {
        with_big_integer(Op::Add, with_big_integer(Op::IntegerDivide, by(Op::Modulo, 12), 3), 1)};
  if (name == "epoch") {
    const ExprPtr length = binding::call(
        Op::Add, kBigInt,
        {with_big_integer(Op::Multiply, by(Op::IntegerDivide, 12), 1461 * kMicrosPerDay / 4),
         with_big_integer(Op::Multiply, by(Op::Modulo, 12), kMicrosPerMonth)});
    args.back() = arithmetic_with_intervals("+", args.back(), {relabel(TypeId::Interval, length)});
  }
  return bind_scalar_call(call.name, args);
}

constexpr auto kPeriodList = std::to_array<ScalarFunction>({
    strict({kBigInt}, TypeId::Period,
           {.names = {"PERIOD"},
            .label = "interval",
            .kernel = make_period,
            .failure = [](const Expr&,
                          SpeltArgs x) { return "an INTERVAL cannot have " + x[0] + " months"; }}),
    strict({}, kBigInt,
           {.names = {"MONTHS"}, .label = "months", .kernel = part_of_period<&Span::months>}),
    strict({}, kBigInt,
           {.names = {"MICROS"}, .label = "microseconds", .kernel = part_of_period<&Span::micros>}),
    strict({}, TypeId::HugeInt,
           {.names = {"PERIOD_LENGTH"}, .label = "length", .kernel = length_of_period}),
    strict({}, TypeId::Interval,
           {.names = {"WITHOUT_MONTHS"},
            .label = "interval",
            .kernel = without_months,
            .failure =
                [](const Expr&, SpeltArgs x) {
                  return "'" + x[0] + "' has months, which this INTERVAL cannot hold";
                }}),
    strict({}, TypeId::Period,
           {.names = {"age"},
            .arity = {2},
            .bind = bind_age,
            .kernel = age_between,
            .on_infinity = OnInfinity::Null}),
    {.overloads =
         {"millennium century decade year quarter month day hour minute second millisecond "
          "microsecond epoch date_part datepart"},
     .over = TypeId::Period,
     .arity = {1, 2},
     .bind = bind_part_of_period},
});

}  // namespace

constinit const Family kPeriods = kPeriodList;

}  // namespace sluice::scalar
