// `range` and `generate_series` as lists.
#include "function/binding/intervals.h"
#include "function/nested/family.h"
#include "types/calendar.h"
#include "types/infinite_time.h"

namespace sluice::nested {
namespace {

// Of a start, an end, a step, and that step's months.
template <bool kReachesEnd>
void count_out(Row& row) {
  const Type type = row.in.expr.type.element();
  const i64 end = row.integer(1);
  const i64 step = row.integer(2);
  const i64 months = row.integer(3);
  const bool falls = step < 0 || months < 0;
  if (falls && (step > 0 || months > 0))
    return row.fail("the step of a series cannot go both forwards and back");
  if (type.is_temporal() && (is_infinite(row.integer(0), type) || is_infinite(end, type)))
    return row.fail("a series cannot start or end at an infinite time");
  const auto is_within = [&](i128 value) {
    return value == end ? kReachesEnd : (value < end) != falls;
  };
  if (months == 0 && step != 0 && (i128{end} - row.integer(0)) / step > kLongestMadeList)
    return row.fail("a series as a list has {} items at most", kLongestMadeList);
  for (i128 value = row.integer(0); (step != 0 || months != 0) && is_within(value); value += step) {
    packed::put_integer(row.out, value);
    if (months == 0) continue;
    if (months < -kMostMonths || months > kMostMonths) break;
    const i64 day = floor_div(static_cast<i64>(value), kMicrosPerDay);
    value += i128{days_after_months(day, months) - day} * kMicrosPerDay;
  }
  row.give();
}

Operand bind_series(const FunctionCall& call) {
  const std::span<const Operand> args = call.args;
  Type type = TypeId::BigInt;
  for (const Operand& arg : args) {
    const TypeId id = arg.type().id;
    if (arg.type().is_temporal() || id == TypeId::Interval || id == TypeId::Period)
      type = id == TypeId::TimestampTz || type.id == TypeId::TimestampTz ? TypeId::TimestampTz
                                                                         : TypeId::Timestamp;
  }
  const ExprPtr zero = integer_of(TypeId::BigInt, 0);
  if (type.is_temporal()) {
    if (args.size() != 3)
      fail(ErrorKind::Binding, "{} of times takes a start, an end and an INTERVAL", call.name);
    const Operand step = as_step(type, args[2]);
    return {call.node(Type::list(type), {cast_to(type, args[0].expr), cast_to(type, args[1].expr),
                                         step.expr, step.months ? step.months : zero})};
  }
  std::vector<ExprPtr> numbers;
  if (args.size() == 1) numbers.push_back(zero);
  for (const Operand& arg : args) numbers.push_back(as_parameter(call.name, type.id, arg));
  numbers.resize(3, integer_of(type, 1));
  numbers.push_back(zero);
  return {call.node(Type::list(type), std::move(numbers))};
}

constexpr auto kSeriesList = std::to_array<ScalarFunction>({
    strict({.names = {"range"},
            .arity = {1, 3},
            .bind = bind_series,
            .kernel = each<count_out<false>>,
            .explains_itself = true}),
    strict({.names = {"generate_series"},
            .arity = {1, 3},
            .bind = bind_series,
            .kernel = each<count_out<true>>,
            .explains_itself = true}),
});

}  // namespace

constinit const Family kListSeries = kSeriesList;

}  // namespace sluice::nested
