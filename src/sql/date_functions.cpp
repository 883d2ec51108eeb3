#include "sql/date_functions.h"

#include <array>

#include "sql/build.h"
#include "sql/diagnostics.h"
#include "sql/word_list.h"
#include "table/calendar.h"
#include "table/catalog.h"

namespace sluice::sql {
namespace {

struct PartNames {
  DatePart part;
  WordList names;
};

constexpr std::array kParts = {
    PartNames{DatePart::Year, {"year years yr yrs y"}},
    PartNames{DatePart::Month, {"month months mon mons"}},
    PartNames{DatePart::Day, {"day days d dayofmonth"}},
    PartNames{DatePart::Hour, {"hour hours hr hrs h"}},
    PartNames{DatePart::Minute, {"minute minutes min mins m"}},
    PartNames{DatePart::Second, {"second seconds sec secs s"}},
    PartNames{DatePart::Week, {"week weeks w weekofyear"}},
    PartNames{DatePart::Quarter, {"quarter quarters"}},
    PartNames{DatePart::DayOfWeek, {"dow dayofweek weekday"}},
    PartNames{DatePart::IsoDayOfWeek, {"isodow"}},
    PartNames{DatePart::DayOfYear, {"doy dayofyear"}},
    PartNames{DatePart::IsoYear, {"isoyear"}},
    PartNames{DatePart::Decade, {"decade decades dec decs"}},
    PartNames{DatePart::Century, {"century centuries cent c"}},
    PartNames{DatePart::Millennium, {"millennium millennia millenniums millenium mil mils"}},
    PartNames{DatePart::Millisecond, {"millisecond milliseconds ms msec msecs msecond mseconds"}},
    PartNames{DatePart::Microsecond, {"microsecond microseconds us usec usecs usecond useconds"}},
};

constexpr WordList kOtherParts{
    "epoch era jd julian timezone timezone_hour timezone_minute yearweek"};

DatePart find_part(std::string_view name) {
  for (const auto& [part, names] : kParts) {
    if (names.contains(name)) return part;
  }
  if (kOtherParts.contains(name)) {
    fail(ErrorKind::Unsupported, "the date part {} is not supported here", name);
  }
  std::vector<std::string_view> known;
  for (const auto& [part, names] : kParts) names.append_to(known);
  fail(ErrorKind::Binding, "unknown date part \"{}\"{}", name, suggest(name, known));
}

// A DATE or a TIMESTAMP.
ExprPtr as_moment(const Operand& operand) {
  const Type type = operand.type();
  if (!type.is_temporal() && type.id != TypeId::Null) {
    fail(ErrorKind::Binding, "expected a DATE or a TIMESTAMP, not {}", type.name());
  }
  return type.id == TypeId::Date ? operand.expr : cast_to(TypeId::Timestamp, operand.expr);
}

ExprPtr extract(DatePart part, ExprPtr moment) {
  return fold(
      {.op = Op::Extract, .type = TypeId::BigInt, .args = {std::move(moment)}, .part = part});
}

ExprPtr times(ExprPtr count, i64 unit) {
  return call(Op::Multiply, TypeId::BigInt, {std::move(count), integer_of(TypeId::BigInt, unit)});
}

// Seconds since 1970 as a DOUBLE, put together from operators that every back end has.
ExprPtr epoch(const ExprPtr& moment) {
  const ExprPtr days = call(Op::Subtract, TypeId::BigInt,
                            {cast_to(TypeId::Date, moment), integer_of(TypeId::Date, 0)});
  if (moment->type.id == TypeId::Date) {
    return cast_to(TypeId::Double, times(days, kMicrosPerDay / kMicrosPerSecond));
  }
  ExprPtr micros = times(days, kMicrosPerDay);
  for (const ExprPtr& field : {times(extract(DatePart::Hour, moment), kMicrosPerHour),
                               times(extract(DatePart::Minute, moment), kMicrosPerMinute),
                               extract(DatePart::Microsecond, moment)}) {
    micros = call(Op::Add, TypeId::BigInt, {micros, field});
  }
  const ExprPtr per_second = make_constant(Vector::of_real(TypeId::Double, kMicrosPerSecond));
  return call(Op::Divide, TypeId::Double, {cast_to(TypeId::Double, micros), per_second});
}

}  // namespace

std::string part_name(const Operand& part) {
  if (part.type().id != TypeId::Text) {
    fail(ErrorKind::Binding, "a date part is a string such as 'month', not {}", part.type().name());
  }
  if (part.expr->op != Op::Constant || is_null_constant(part.expr)) {
    fail(ErrorKind::Unsupported, "a date part that is not a constant string is not supported");
  }
  return fold_name(part.expr->values->values<std::string_view>()[0]);
}

ExprPtr date_part(std::string_view part, const Operand& moment) {
  return part == "epoch" ? epoch(as_moment(moment)) : extract(find_part(part), as_moment(moment));
}

ExprPtr date_trunc(std::string_view part, const Operand& moment) {
  const DatePart unit = find_part(part);
  if (unit >= DatePart::DayOfWeek) {
    fail(ErrorKind::Unsupported, "date_trunc by {} is not supported", part);
  }
  return fold({.op = Op::DateTrunc,
               .type = TypeId::Timestamp,
               .args = {cast_to(TypeId::Timestamp, as_moment(moment))},
               .part = unit});
}

ExprPtr epoch_ms(const Operand& milliseconds) {
  const ExprPtr& count = milliseconds.expr;
  if (count->op != Op::Constant || !milliseconds.widens_to(TypeId::BigInt)) {
    fail(ErrorKind::Unsupported, "epoch_ms of anything but a constant BIGINT is not supported");
  }
  if (is_null_constant(count)) return null_of(TypeId::Timestamp);
  const Type type = TypeId::Timestamp;
  const i128 micros = count->values->integer(0) * (kMicrosPerSecond / 1000);
  if (micros < type.range().low || micros > type.range().high) {
    fail(ErrorKind::Data, "the argument of epoch_ms is out of range for TIMESTAMP");
  }
  return integer_of(type, micros);
}

}  // namespace sluice::sql
