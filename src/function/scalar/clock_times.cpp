// Functions of a TIME. Each is rewritten as one of an interval or a timestamp.
#include "base/error.h"
#include "function/scalar/family.h"
#include "types/text_cursor.h"

namespace sluice::scalar {
namespace {

void require_clock_part(const FunctionCall& call) {
  std::string name(constant_text(as_text(call.name, call.args[0])).value_or(""));
  std::ranges::transform(name, name.begin(), to_lower);
  const std::optional<DatePart> part = date_part_named(name);
  if (part && !is_clock_part(*part)) fail(ErrorKind::Binding, "a TIME has no {}", name);
}

Operand bind_part_of_time(const FunctionCall& call) {
  std::vector<Operand> args(call.args.begin(), call.args.end());
  if (args.size() > 1) require_clock_part(call);
  for (Operand& arg : std::span(args).subspan(args.size() > 1 ? 1 : 0)) {
    const ExprPtr time = cast_to(TypeId::Time, arg.expr);
    // As an interval, 24:00:00 keeps its hours.
    arg = args.size() == 3
              ? Operand{relabel(TypeId::Timestamp, time)}
              : Operand{.expr = relabel(TypeId::Interval, time), .days = Operand::Days::AsHours};
  }
  return bind_scalar_call(call.name, args);
}

Operand bind_make_time(const FunctionCall& call) {
  const Operand one{integer_of(TypeId::BigInt, 1)};
  const ExprPtr moment = call_named(
      "make_timestamp",
      {{integer_of(TypeId::BigInt, 1970)}, one, one, call.args[0], call.args[1], call.args[2]});
  return {relabel(TypeId::Time, moment)};
}

constexpr auto kClockTimeList = std::to_array<ScalarFunction>({
    {.overloads = {"hour minute second millisecond microsecond epoch epoch_ms epoch_us epoch_ns "
                   "date_part datepart date_diff datediff date_sub datesub"},
     .over = TypeId::Time,
     .arity = {1, 3},
     .bind = bind_part_of_time},
    {.names = {"make_time"}, .arity = {3}, .bind = bind_make_time},
});

}  // namespace

constinit const Family kClockTimes = kClockTimeList;

}  // namespace sluice::scalar
