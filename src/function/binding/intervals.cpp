#include "function/binding/intervals.h"

#include <optional>

#include "base/error.h"
#include "function/binding/arithmetic.h"
#include "function/binding/build.h"
#include "function/binding/conditions.h"
#include "function/binding/local_time.h"
#include "function/registry.h"
#include "types/calendar.h"
#include "types/interval_text.h"

namespace sluice::binding {
namespace {

bool is_interval(const Operand& operand) { return operand.type().id == TypeId::Interval; }
bool is_untyped(const Operand& operand) { return operand.type().id == TypeId::Null; }
bool is_zero(const ExprPtr& expr) { return is_truth(expr, false); }

ExprPtr interval_micros(const Operand& interval) { return relabel(TypeId::BigInt, interval.expr); }

Operand interval_of(ExprPtr micros, ExprPtr months = nullptr) {
  return {.expr = relabel(TypeId::Interval, std::move(micros)),
          .months = months && !is_zero(months) ? std::move(months) : nullptr};
}

Operand counting(Operand::Days days, Operand interval) {
  interval.days = days;
  return interval;
}

Operand::Days days_of(Span span) {
  if (span.days == span.micros / kMicrosPerDay) return Operand::Days::Carried;
  return span.days == 0 ? Operand::Days::AsHours : Operand::Days::Unknown;
}

ExprPtr months_of(const Operand& interval) {
  return interval.months ? interval.months : integer_of(TypeId::BigInt, 0);
}

ExprPtr real(double value) { return make_constant(Vector::of_real(TypeId::Double, value)); }

ExprPtr without_fraction(std::string_view maker, const Operand& amount) {
  if (amount.type().is_integer()) return cast_to(TypeId::BigInt, amount.expr);
  const ExprPtr value = as_double(maker, amount);
  return cast_to(TypeId::BigInt, call(Op::Case, value->type,
                                      {call(Op::Less, TypeId::Boolean, {value, real(0)}),
                                       call(Op::Ceil, value->type, {value}),
                                       call(Op::Floor, value->type, {value})}));
}

ExprPtr shift(Op op, const Operand& moment, const Operand& interval);

// Months and days follow the zone's calendar, and hours run on through changes of its clocks. As
// in DuckDB, going back takes the hours first, and days reach the first of two equal readings of a
// clock if that keeps the offset.
ExprPtr shift_in_zone(const ExprPtr& instant, const Operand& interval) {
  const ExprPtr micros = interval_micros(interval);
  const ExprPtr zero = integer_of(TypeId::BigInt, 0);
  const ExprPtr days = interval.days == Operand::Days::AsHours
                           ? zero
                           : with_big_integer(Op::IntegerDivide, micros, kMicrosPerDay);
  if (interval.days == Operand::Days::Unknown && !is_zero(days) && !is_null_constant(days))
    require_utc(instant->type, "adding a stored or computed INTERVAL, whose days may be hours,");
  const ExprPtr whole = with_big_integer(Op::Multiply, days, kMicrosPerDay);
  const auto by_calendar = [](const ExprPtr& time, const ExprPtr& count, const Operand& step) {
    const ExprPtr local = shift(Op::Add, {cast_to(TypeId::Timestamp, time)}, step);
    return either_of(cast_to(TypeId::Boolean, count), cast_to(time->type, local), time);
  };
  const auto by_months = [&](const ExprPtr& time) {
    return by_calendar(time, months_of(interval), interval_of(zero, interval.months));
  };
  const auto by_days = [&](const ExprPtr& time) {
    const ExprPtr plain = [&] {
      const ZoneScope in_utc("");
      return shift(Op::Add, {time}, interval_of(whole));
    }();
    return either_of(comparison("=", {local_offset(plain)}, {local_offset(time)}), plain,
                     by_calendar(time, days, interval_of(whole)));
  };
  const auto by_clock = [&](const ExprPtr& time) {
    const ZoneScope in_utc("");
    return shift(Op::Add, {time}, interval_of(call(Op::Subtract, TypeId::BigInt, {micros, whole})));
  };
  const ExprPtr goes_back =
      comparison("<", {call(Op::Least, TypeId::BigInt, {months_of(interval), micros})}, {zero});
  const ExprPtr shifted = either_of(goes_back, by_days(by_months(by_clock(instant))),
                                    by_clock(by_days(by_months(instant))));
  return either_of(is_null(months_of(interval)), null_of(instant->type), shifted);
}

ExprPtr shift(Op op, const Operand& moment, const Operand& interval) {
  if (is_zoned(moment.type()))
    return shift_in_zone(moment.expr, op == Op::Add ? interval : negate_interval(interval));
  ExprPtr time = as_timestamp(moment.expr);
  const Type type = time->type;
  if (interval.months) {
    const ExprPtr months = (op == Op::Add ? interval : negate_interval(interval)).months;
    time = call(Op::AddMonths, TypeId::Timestamp, {relabel(TypeId::Timestamp, time), months});
  }
  if (!is_zero(interval.expr))
    time = call(op, TypeId::BigInt, {relabel(TypeId::BigInt, time), interval_micros(interval)});
  return relabel(type, time);
}

// Around the clock, so whole days and months change nothing.
ExprPtr shift_time(Op op, const Operand& time, const Operand& interval) {
  const auto in_day = [](ExprPtr micros) {
    return with_big_integer(Op::Modulo, std::move(micros), kMicrosPerDay);
  };
  const ExprPtr next_day =
      with_big_integer(Op::Add, relabel(TypeId::BigInt, time.expr), kMicrosPerDay);
  return relabel(TypeId::Time,
                 in_day(call(op, TypeId::BigInt, {next_day, in_day(interval_micros(interval))})));
}

// The whole days of the zone's calendar between two instants, and the hours that remain.
ExprPtr difference_in_zone(const ExprPtr& a, const ExprPtr& b) {
  const auto micros = [](const ExprPtr& time) { return relabel(TypeId::BigInt, time); };
  const auto minus = [](const ExprPtr& x, const ExprPtr& y) {
    return call(Op::Subtract, TypeId::BigInt, {x, y});
  };
  const auto forwards = [&](const ExprPtr& end, const ExprPtr& start) {
    const ExprPtr local =
        minus(micros(cast_to(TypeId::Timestamp, end)), micros(cast_to(TypeId::Timestamp, start)));
    const ExprPtr whole = minus(local, with_big_integer(Op::Modulo, local, kMicrosPerDay));
    const ExprPtr near = shift_in_zone(start, counting(Operand::Days::Carried, interval_of(whole)));
    return call(Op::Add, TypeId::BigInt, {whole, minus(micros(end), micros(near))});
  };
  return either_of(comparison("<", {a}, {b}), call(Op::Negate, TypeId::BigInt, {forwards(b, a)}),
                   forwards(a, b));
}

Operand difference(const Operand& a, const Operand& b) {
  if (is_zoned(a.type()) || is_zoned(b.type())) {
    return counting(Operand::Days::Carried,
                    interval_of(difference_in_zone(cast_to(TypeId::TimestampTz, a.expr),
                                                   cast_to(TypeId::TimestampTz, b.expr))));
  }
  const auto micros = [](const Operand& moment) {
    return relabel(TypeId::BigInt, as_timestamp(moment.expr));
  };
  return counting(Operand::Days::Carried,
                  interval_of(call(Op::Subtract, TypeId::BigInt, {micros(a), micros(b)})));
}

Operand scale(Op op, const Operand& interval, const Operand& factor) {
  if (op == Op::Multiply && (factor.type().is_integer() || is_untyped(factor))) {
    const ExprPtr times = cast_to(TypeId::BigInt, factor.expr);
    const bool has_one_unit =
        interval.days == Operand::Days::AsHours ||
        is_zero(with_big_integer(Op::Modulo, interval_micros(interval), kMicrosPerDay));
    return counting(has_one_unit ? interval.days : Operand::Days::Unknown,
                    interval_of(call(op, TypeId::BigInt, {interval_micros(interval), times}),
                                interval.months ? call(op, TypeId::BigInt, {interval.months, times})
                                                : nullptr));
  }
  if (interval.months)
    fail(ErrorKind::Unsupported, "a fraction of an INTERVAL with months is not supported");
  // Of floats, this division differs from `/` only in giving NULL for a zero divisor.
  const ExprPtr scaled = call(
      op == Op::Multiply ? op : Op::IntegerDivide, TypeId::Double,
      {cast_to(TypeId::Double, interval_micros(interval)), cast_to(TypeId::Double, factor.expr)});
  return interval_of(cast_to(TypeId::BigInt, scaled));
}

bool may_be_interval(const Operand& operand, std::string_view sign) {
  return is_interval(operand) || is_untyped(operand) ||
         (operand.is_string_literal() && sign == "+");
}

std::optional<Operand> add_or_subtract(std::string_view sign, const Operand& a, const Operand& b) {
  const Op op = sign == "+" ? Op::Add : Op::Subtract;
  const Type left = a.type();
  if (left.id == TypeId::Time && is_interval(b)) return {{shift_time(op, a, b)}};
  if (b.type().id == TypeId::Time && op == Op::Add && is_interval(a))
    return {{shift_time(op, b, a)}};
  if (op == Op::Add && left.id == TypeId::Time && b.type().id == TypeId::Date)
    return add_or_subtract(sign, b, a);
  if (op == Op::Add && left.id == TypeId::Date && b.type().id == TypeId::Time)
    return {{shift(op, a, {relabel(TypeId::Interval, b.expr)})}};
  // A date takes a number of days too, and two of them are days apart.
  if (left.id == TypeId::Date && (is_untyped(b) || b.type() == left)) return std::nullopt;
  if (left.is_temporal() && may_be_interval(b, sign)) return {{shift(op, a, cast_to_interval(b))}};
  if (b.type().is_temporal()) {
    if (op == Op::Subtract && is_untyped(a))
      return arithmetic_with_intervals(sign, {null_of(b.type())}, b);
    if (op == Op::Add && !left.is_temporal()) return add_or_subtract(sign, b, a);
    return op == Op::Subtract && left.is_temporal() ? std::optional(difference(a, b))
                                                    : std::nullopt;
  }
  if (!is_interval(a) || !is_interval(b)) return std::nullopt;
  return interval_of(call(op, TypeId::BigInt, {interval_micros(a), interval_micros(b)}),
                     call(op, TypeId::BigInt, {months_of(a), months_of(b)}));
}

}  // namespace

bool takes_fractions(std::string_view maker) {
  return maker == "to_seconds" || maker == "to_milliseconds";
}

Operand make_interval(std::string_view maker, const Operand& amount) {
  const Span unit = span_of_unit(maker.substr(maker.find('_') + 1)).value();
  const auto days =
      unit.micros % kMicrosPerDay == 0 ? Operand::Days::Carried : Operand::Days::AsHours;
  if (takes_fractions(maker) && !amount.type().is_integer()) {
    const ExprPtr micros = call(Op::Multiply, TypeId::Double,
                                {as_double(maker, amount), real(static_cast<double>(unit.micros))});
    return counting(
        days, interval_of(cast_to(TypeId::BigInt, call(Op::Round, TypeId::Double, {micros}))));
  }
  const ExprPtr count = without_fraction(maker, amount);
  if (unit.months == 0)
    return counting(days, interval_of(with_big_integer(Op::Multiply, count, unit.micros)));
  return interval_of(integer_of(TypeId::BigInt, 0),
                     with_big_integer(Op::Multiply, count, unit.months));
}

Operand cast_to_interval(const Operand& operand) {
  if (is_interval(operand) || operand.type().id == TypeId::Period) return with_months(operand);
  const Expr& given = *operand.expr;
  if (given.op == Op::Constant && given.type.id == TypeId::Text && given.values->valid(0)) {
    if (const std::optional<Span> span =
            parse_interval(given.values->values<std::string_view>()[0]))
      return counting(days_of(*span), interval_of(integer_of(TypeId::BigInt, span->micros),
                                                  integer_of(TypeId::BigInt, span->months)));
  }
  return {cast_to(TypeId::Interval, operand.expr)};
}

Operand arithmetic_with_intervals(std::string_view sign, const Operand& a, const Operand& b) {
  const auto is_number = [](const Operand& operand) {
    return operand.type().is_numeric() || is_untyped(operand);
  };
  if (sign == "+" || sign == "-") {
    if (std::optional<Operand> result = add_or_subtract(sign, a, b)) return std::move(*result);
  }
  if ((sign == "*" || sign == "/") && is_interval(a) && is_number(b))
    return scale(sign == "*" ? Op::Multiply : Op::Divide, a, b);
  if (sign == "*" && is_interval(b) && is_number(a)) return scale(Op::Multiply, b, a);
  return {arithmetic(sign, a, b)};
}

Operand with_months(Operand operand) {
  if (operand.type().id != TypeId::Period) return operand;
  const auto part = [&](std::string_view name) {
    return call_typed(name, TypeId::BigInt, {operand.expr});
  };
  return counting(operand.days, interval_of(part("MICROS"), part("MONTHS")));
}

Operand as_one_value(Operand operand) {
  if (operand.months)
    operand.expr = call_typed("PERIOD", TypeId::Period,
                              {std::exchange(operand.months, nullptr), operand.expr});
  return operand;
}

Operand negate_interval(const Operand& interval) {
  return counting(interval.days,
                  interval_of(call(Op::Negate, TypeId::BigInt, {interval_micros(interval)}),
                              call(Op::Negate, TypeId::BigInt, {months_of(interval)})));
}

Operand as_step(Type type, const Operand& operand) {
  Operand step = cast_to_interval(operand);
  const bool has_days =
      step.days != Operand::Days::AsHours &&
      !is_zero(with_big_integer(Op::IntegerDivide, interval_micros(step), kMicrosPerDay));
  if (step.months || has_days) require_utc(type, "a series by days or months");
  return step;
}

ExprPtr as_timestamp(const ExprPtr& moment) {
  return moment->type.id == TypeId::TimestampTz ? moment : cast_to(TypeId::Timestamp, moment);
}

}  // namespace sluice::binding
