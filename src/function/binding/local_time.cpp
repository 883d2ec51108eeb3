#include "function/binding/local_time.h"

#include <utility>

#include "base/error.h"
#include "function/binding/build.h"
#include "function/binding/conditions.h"
#include "function/registry.h"
#include "types/time_zone.h"

namespace sluice::binding {
namespace {

thread_local std::string_view scoped_zone;

ExprPtr instant_of_text(const ExprPtr& text) {
  const ExprPtr names_zone =
      call_named("regexp_matches",
                 {{text}, {text_of(R"((?i)(:[\d.]*|^\s*-?\d+\D\d+\D\d+)([-+z]| utc)|epoch)")}});
  return either_of(names_zone, call(Op::Cast, TypeId::TimestampTz, {text}),
                   shift_zone(scoped_zone, cast_to(TypeId::Timestamp, text)));
}

}  // namespace

ZoneScope::ZoneScope(std::string_view name) : outer_(std::exchange(scoped_zone, name)) {}
ZoneScope::~ZoneScope() { scoped_zone = outer_; }

std::string_view local_zone() { return scoped_zone; }

bool is_zoned(Type type) { return type.id == TypeId::TimestampTz && !scoped_zone.empty(); }

void require_utc(Type type, std::string_view feature) {
  if (!is_zoned(type)) return;
  fail(ErrorKind::Unsupported,
       "{} is not supported for a TIMESTAMPTZ in the zone {}; use a TIMESTAMP", feature,
       scoped_zone);
}

ExprPtr shift_zone(std::string_view zone, const ExprPtr& time) {
  const TimeZone rules = find_time_zone(std::string(zone));
  const bool is_instant = time->type.id == TypeId::TimestampTz;
  const ZoneShifts& shifts = is_instant ? rules.to_local : rules.to_utc;
  const ExprPtr plain = relabel(TypeId::Timestamp, time);
  // A fixed offset keeps the order of times, which the planner makes use of.
  const ExprPtr shifted =
      shifts->size() == 2
          ? with_big_integer(Op::Add, relabel(TypeId::BigInt, time), shifts->values<i64>()[1])
          : fold({.op = Op::ShiftZone, .type = plain->type, .args = {plain}, .values = shifts});
  return relabel(is_instant ? TypeId::Timestamp : TypeId::TimestampTz, shifted);
}

ExprPtr local_offset(const ExprPtr& instant) {
  const ExprPtr offset = call(Op::Subtract, TypeId::BigInt,
                              {relabel(TypeId::BigInt, shift_zone(scoped_zone, instant)),
                               relabel(TypeId::BigInt, instant)});
  return either_of(call_named("isfinite", {{instant}}), offset, null_of(TypeId::BigInt));
}

ExprPtr local_offset_text(const ExprPtr& instant) {
  const ExprPtr offset = local_offset(instant);
  const ExprPtr minutes =
      with_big_integer(Op::IntegerDivide, call_named("abs", {{offset}}), kMicrosPerMinute);
  const ExprPtr sign = either_of(comparison("<", {offset}, {integer_of(offset->type, 0)}),
                                 text_of("-"), text_of("+"));
  const ExprPtr whole = call_named("printf", {{text_of("%s%02d:%02d")},
                                              {sign},
                                              {with_big_integer(Op::IntegerDivide, minutes, 60)},
                                              {with_big_integer(Op::Modulo, minutes, 60)}});
  const ExprPtr text = call_named("replace", {{whole}, {text_of(":00")}, {text_of("")}});
  return call(Op::Coalesce, TypeId::Text, {text, text_of("")});
}

ExprPtr cast_in_zone(Type type, const ExprPtr& value) {
  const Type from = value->type;
  if (from.id == TypeId::Text) return instant_of_text(value);
  if (type.id == TypeId::Text)
    return call_named(
        "||", {{cast_to(type, shift_zone(scoped_zone, value))}, {local_offset_text(value)}});
  if (!from.is_temporal() || !type.is_temporal()) return nullptr;
  return from.id == TypeId::TimestampTz
             ? cast_to(type, shift_zone(scoped_zone, value))
             : shift_zone(scoped_zone, cast_to(TypeId::Timestamp, value));
}

}  // namespace sluice::binding
