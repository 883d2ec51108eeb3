// SQL's functions of dates, timestamps and intervals, each rewritten as operators.
#include "function/binding/arithmetic.h"
#include "function/binding/conditions.h"
#include "function/binding/intervals.h"
#include "function/binding/local_time.h"
#include "function/binding/suggest.h"
#include "function/nested/family.h"
#include "function/scalar/family.h"
#include "storage/catalog.h"
#include "types/interval_text.h"
#include "types/text_cursor.h"
#include "types/time_format.h"

namespace sluice::scalar {
namespace {

constexpr Type kBig = TypeId::BigInt;

constexpr WordList kOtherParts{
    "epoch era jd julian timezone timezone_hour timezone_minute yearweek"};

DatePart find_part(std::string_view name) {
  if (const std::optional<DatePart> part = date_part_named(name)) return *part;
  if (kOtherParts.contains(name)) {
    fail(ErrorKind::Unsupported, "the date part {} is not supported here", name);
  }
  fail(ErrorKind::Binding, "unknown date part \"{}\"{}", name, suggest(name, date_part_names()));
}

// Of an argument that must be a constant string. `what` names it in an error.
std::string constant_string(const Operand& operand, std::string_view what) {
  if (operand.type().id != TypeId::Text)
    fail(ErrorKind::Binding, "{} is a string, not {}", what, operand.type().name());
  if (operand.expr->op != Op::Constant || is_null_constant(operand.expr))
    fail(ErrorKind::Unsupported, "{} that is not a constant string is not supported", what);
  return std::string(operand.expr->values->values<std::string_view>()[0]);
}

// Throws unless it is a date or a timestamp. An untyped NULL is a TIMESTAMP.
ExprPtr require_moment(const Operand& operand) {
  const Type type = operand.type();
  if (type.id == TypeId::Null) return null_of(TypeId::Timestamp);
  if (!type.is_temporal())
    fail(ErrorKind::Binding, "expected a DATE or a TIMESTAMP, not {}", type.name());
  return operand.expr;
}

// A DATE or a TIMESTAMP.
ExprPtr without_zone(const Operand& operand) {
  const ExprPtr moment = require_moment(operand);
  return moment->type.id == TypeId::Date ? moment : cast_to(TypeId::Timestamp, moment);
}

ExprPtr extract(DatePart part, ExprPtr moment, OnInfinity rule = OnInfinity::Ordinary) {
  return fold({.op = Op::Extract,
               .type = kBig,
               .args = {std::move(moment)},
               .part = part,
               .on_infinity = rule});
}

ExprPtr truncate(DatePart unit, const ExprPtr& moment) {
  const ExprPtr time = as_timestamp(moment);
  if (is_zoned(time->type)) {
    const ExprPtr local = truncate(unit, cast_to(TypeId::Timestamp, time));
    if (!is_clock_part(unit) || unit == DatePart::Hour) return cast_to(time->type, local);
    // As in DuckDB, a minute that the clocks repeat keeps its offset.
    const ExprPtr start = call(Op::Subtract, kBig, {relabel(kBig, local), local_offset(time)});
    return either_of(call_named("isfinite", {{time}}), relabel(time->type, start), time);
  }
  return relabel(time->type, fold({.op = Op::DateTrunc,
                                   .type = TypeId::Timestamp,
                                   .args = {relabel(TypeId::Timestamp, time)},
                                   .part = unit}));
}

// Since 1970, or in an interval.
ExprPtr micros_of(const Operand& operand) {
  const bool is_interval = operand.type().id == TypeId::Interval;
  return relabel(kBig, is_interval ? operand.expr : as_timestamp(require_moment(operand)));
}

// Seconds as a DOUBLE. A DATE may lie beyond every TIMESTAMP.
ExprPtr epoch(const Operand& operand) {
  if (operand.type().id == TypeId::Date) {
    return cast_to(TypeId::Double, with_big_integer(Op::Multiply, relabel(kBig, operand.expr),
                                                    kMicrosPerDay / kMicrosPerSecond));
  }
  const ExprPtr per_second = make_constant(Vector::of_real(TypeId::Double, kMicrosPerSecond));
  return call(Op::Divide, TypeId::Double,
              {cast_to(TypeId::Double, micros_of(operand)), per_second});
}

bool carries_days(const Operand& interval) {
  if (interval.days == Operand::Days::Unknown) {
    fail(ErrorKind::Unsupported,
         "telling days from hours in a stored or computed INTERVAL is not supported; epoch gives "
         "its seconds");
  }
  return interval.days == Operand::Days::Carried;
}

ExprPtr part_of_interval(std::string_view name, const Operand& interval) {
  const DatePart part = find_part(name);
  const ExprPtr micros = micros_of(interval);
  if (part == DatePart::Day) {
    return carries_days(interval) ? with_big_integer(Op::IntegerDivide, micros, kMicrosPerDay)
                                  : with_big_integer(Op::Multiply, micros, 0);
  }
  if (part == DatePart::Hour && !carries_days(interval))
    return with_big_integer(Op::IntegerDivide, micros, kMicrosPerHour);
  if (!is_clock_part(part))
    fail(ErrorKind::Unsupported, "the {} of an INTERVAL is not supported", name);
  return with_big_integer(
      Op::IntegerDivide, with_big_integer(Op::Modulo, micros, clock_period(part)), micros_in(part));
}

// Since the January of year 0.
ExprPtr month_number(const ExprPtr& moment, OnInfinity rule = OnInfinity::Ordinary) {
  const ExprPtr years = with_big_integer(Op::Multiply, extract(DatePart::Year, moment, rule), 12);
  return with_big_integer(Op::Subtract,
                          call(Op::Add, kBig, {years, extract(DatePart::Month, moment, rule)}), 1);
}

// It grows by one at each boundary that `date_diff` counts. Weeks are counted as days.
ExprPtr period_number(std::string_view name, const ExprPtr& moment) {
  const DatePart part = find_part(name);
  if (part == DatePart::IsoYear) return extract(part, moment);
  if (is_clock_part(part))
    return with_big_integer(Op::DivideDown, micros_of({moment}), micros_in(part));
  if (part > DatePart::Month) return relabel(kBig, cast_to(TypeId::Date, moment));
  const i64 months = span_of_unit(name).value().months;
  return months < 12
             ? with_big_integer(Op::IntegerDivide, month_number(moment), months)
             : with_big_integer(Op::IntegerDivide, extract(DatePart::Year, moment), months / 12);
}

// The greatest `origin + n * width` that is not above the value.
ExprPtr floor_to_width(const ExprPtr& value, i64 width, const ExprPtr& origin) {
  const ExprPtr phase = with_big_integer(Op::Modulo, origin, width);
  const ExprPtr steps =
      with_big_integer(Op::DivideDown, call(Op::Subtract, kBig, {value, phase}), width);
  return call(Op::Add, kBig, {with_big_integer(Op::Multiply, steps, width), phase});
}

Span width_of(const Operand& interval) {
  const auto value = [](const ExprPtr& count) {
    if (count->op != Op::Constant || is_null_constant(count))
      fail(ErrorKind::Unsupported,
           "a bucket whose width is not a constant INTERVAL is not supported");
    return static_cast<i64>(count->values->integer(0));
  };
  const Span width{interval.months ? value(interval.months) : 0, value(interval.expr)};
  if (std::min(width.months, width.micros) != 0 || width.months + width.micros == 0)
    fail(ErrorKind::Binding,
         "a bucket's width must be positive, and either months or a fixed time");
  return width;
}

// As a TIMESTAMP. The origin may be null: buckets then start on a Monday, or in a January.
ExprPtr bucket_start(Span width, const ExprPtr& moment, ExprPtr origin) {
  const ExprPtr time = cast_to(TypeId::Timestamp, moment);
  if (!origin)
    origin = integer_of(TypeId::Date, days_from_civil({2000, 1, width.months == 0 ? 3 : 1}));
  if (width.months == 0)
    return relabel(time->type,
                   floor_to_width(micros_of({time}), width.micros, micros_of({origin})));
  const ExprPtr month = floor_to_width(month_number(time, OnInfinity::Fail), width.months,
                                       month_number(without_zone({origin})));
  return call(Op::AddMonths, time->type,
              {integer_of(time->type, 0), with_big_integer(Op::Subtract, month, i64{1970} * 12)});
}

// From a zone's clock to an instant, or back.
ExprPtr at_time_zone(const Operand& zone, const Operand& moment) {
  return shift_zone(constant_string(zone, "a time zone"), as_timestamp(require_moment(moment)));
}

// Days and months follow the zone's calendar. Hours run on through changes of its clocks.
ExprPtr bucket_in_zone(const Operand& interval, const Operand& moment, const Operand& zone) {
  const ExprPtr instant = cast_to(TypeId::TimestampTz, moment.expr);
  const Span width = width_of(interval);
  if (width.months != 0 || (width.micros % kMicrosPerDay == 0 && carries_days(interval)))
    return at_time_zone(zone, {bucket_start(width, at_time_zone(zone, {instant}), nullptr)});
  const ExprPtr monday = integer_of(TypeId::Date, days_from_civil({2000, 1, 3}));
  return relabel(instant->type, bucket_start(width, instant, at_time_zone(zone, {monday})));
}

ExprPtr with_format(Op op, Type type, ExprPtr argument, std::string_view format,
                    OnInfinity rule = OnInfinity::Ordinary) {
  return fold({.op = op,
               .type = type,
               .args = {std::move(argument)},
               .values = std::make_shared<Vector>(Vector::of_text(format)),
               .on_infinity = rule});
}

std::string part_name(const Operand& part) {
  return fold_name(constant_string(part, "a date part"));
}

ExprPtr is_before_year_one(const ExprPtr& year) {
  return comparison("<=", {year}, {integer_of(kBig, 0)});
}

// The ISO year, with the week as its last two digits.
ExprPtr year_and_week(const ExprPtr& moment) {
  const ExprPtr year = extract(DatePart::IsoYear, moment);
  const ExprPtr week = extract(DatePart::Week, moment);
  return call(Op::Add, kBig,
              {with_big_integer(Op::Multiply, year, 100),
               either_of(is_before_year_one(year), change_sign(Op::Negate, week), week)});
}

// Days since 4713 BC. Unlike an astronomer's, they start at midnight.
ExprPtr julian_day(const ExprPtr& moment) {
  constexpr i64 kDayOf1970 = 2'440'588;
  const ExprPtr finite =
      either_of(call_named("isfinite", {{moment}}), moment, null_of(moment->type));
  const ExprPtr day = cast_to(TypeId::Date, finite);
  const Operand whole{
      cast_to(TypeId::Double, with_big_integer(Op::Add, relabel(kBig, day), kDayOf1970))};
  if (moment->type.id == TypeId::Date) return whole.expr;
  const Operand time{call(Op::Subtract, kBig, {micros_of({finite}), micros_of({day})})};
  return arithmetic("+", whole, {arithmetic("/", time, {integer_of(kBig, kMicrosPerDay)})});
}

// Since the start of the minute.
ExprPtr nanoseconds(const Operand& moment) {
  const ExprPtr micros = extract(DatePart::Microsecond, without_zone(moment));
  if (moment.type().id != TypeId::TimestampNs)
    return with_big_integer(Op::Multiply, micros, kNanosPerMicro);
  constexpr i64 kPerMinute = kMicrosPerMinute * kNanosPerMicro;
  const ExprPtr rest = with_big_integer(Op::Modulo, relabel(kBig, moment.expr), kPerMinute);
  return either_of(
      call_named("isfinite", {moment}),
      with_big_integer(Op::Modulo, with_big_integer(Op::Add, rest, kPerMinute), kPerMinute),
      null_of(kBig));
}

ExprPtr part_of_offset(std::string_view part, const Operand& moment) {
  if (!is_zoned(moment.type()))
    return with_big_integer(Op::Multiply, extract(DatePart::Month, without_zone(moment)), 0);
  const ExprPtr offset = local_offset(moment.expr);
  if (part == "timezone_minute")
    return with_big_integer(Op::IntegerDivide, with_big_integer(Op::Modulo, offset, kMicrosPerHour),
                            kMicrosPerMinute);
  return with_big_integer(Op::IntegerDivide, offset,
                          part == "timezone" ? kMicrosPerSecond : kMicrosPerHour);
}

// One end of a span. It is an instant if the other is, and a literal takes the other's type.
Operand beside(const Operand& own, const Operand& other) {
  const bool adapts =
      own.is_string_literal() || (is_zoned(other.type()) && own.type().is_temporal());
  return adapts ? Operand{cast_to(other.type(), own.expr)} : own;
}

ExprPtr date_part(std::string_view part, const Operand& moment) {
  if (part == "epoch") return epoch(moment);
  if (part == "yearweek") return year_and_week(without_zone(moment));
  if (part == "julian" || part == "jd") return julian_day(without_zone(moment));
  if (part == "era")
    return cast_to(kBig,
                   negation(is_before_year_one(extract(DatePart::Year, without_zone(moment)))));
  if (WordList{"timezone timezone_hour timezone_minute"}.contains(part))
    return part_of_offset(part, moment);
  if (moment.type().id == TypeId::Interval) return part_of_interval(part, moment);
  return extract(find_part(part), without_zone(moment));
}

ExprPtr date_trunc(std::string_view part, const Operand& moment) {
  const DatePart unit = find_part(part);
  if (unit >= DatePart::DayOfWeek) {
    fail(ErrorKind::Unsupported, "date_trunc by {} is not supported", part);
  }
  return truncate(unit, require_moment(moment));
}

// The complete periods, where `date_diff` counts boundaries.
ExprPtr date_sub(std::string_view name, const Operand& from, const Operand& to) {
  const DatePart part = find_part(name);
  const auto time = [part](const Operand& own, const Operand& other) {
    const Operand moment = beside(own, other);
    if (is_zoned(moment.type()) && is_clock_part(part)) return moment.expr;
    return cast_to(TypeId::Timestamp, without_zone(moment));
  };
  const ExprPtr start = time(from, to);
  const ExprPtr end = time(to, from);
  if (part <= DatePart::Month || part == DatePart::IsoYear) {
    // DuckDB counts instants by another rule than other times.
    const Operand has_zone{
        truth_of(from.type().id == TypeId::TimestampTz || to.type().id == TypeId::TimestampTz)};
    return with_big_integer(Op::IntegerDivide,
                            call_named("WHOLE_MONTHS", {{start}, {end}, has_zone}),
                            part == DatePart::IsoYear ? 12 : span_of_unit(name).value().months);
  }
  const i64 days = part == DatePart::Week ? 7 : 1;
  const ExprPtr are_finite =
      connect(Op::And, {call_named("isfinite", {{start}}), call_named("isfinite", {{end}})});
  const ExprPtr micros = call(Op::Subtract, kBig, {micros_of({end}), micros_of({start})});
  return with_big_integer(Op::IntegerDivide, either_of(are_finite, micros, null_of(kBig)),
                          is_clock_part(part) ? micros_in(part) : days * kMicrosPerDay);
}

ExprPtr date_diff(std::string_view part, const Operand& from, const Operand& to) {
  const Operand start = beside(from, to);
  const Operand end = beside(to, from);
  const DatePart unit = find_part(part);
  if (is_zoned(start.type()) && is_clock_part(unit))
    return date_sub(part, {truncate(unit, start.expr)}, {truncate(unit, require_moment(end))});
  const ExprPtr count =
      call(Op::Subtract, kBig,
           {period_number(part, without_zone(end)), period_number(part, without_zone(start))});
  return with_big_integer(Op::IntegerDivide, count, unit == DatePart::Week ? 7 : 1);
}

// The width, the moment, and optionally an origin, an offset or a zone.
ExprPtr time_bucket(std::span<const Operand> args) {
  const Span width = width_of(cast_to_interval(args[0]));
  if (args[1].months) fail(ErrorKind::Binding, "expected a DATE or a TIMESTAMP, not INTERVAL");
  const ExprPtr moment = require_moment(args[1]);
  Type type = moment->type.id == TypeId::Date ? moment->type : as_timestamp(moment)->type;
  if (args.size() == 2) return cast_to(type, bucket_start(width, moment, nullptr));
  const Operand& third = args[2];
  if (third.type().id == TypeId::Text && type.id == TypeId::TimestampTz)
    return bucket_in_zone(cast_to_interval(args[0]), args[1], third);
  if (third.type().id == TypeId::Interval) {
    const Operand start{
        bucket_start(width, arithmetic_with_intervals("-", {moment}, third).expr, nullptr)};
    return cast_to(type, arithmetic_with_intervals("+", start, third).expr);
  }
  const ExprPtr origin = require_moment(third);
  if (origin->type.id != TypeId::Date) type = std::max(type.id, as_timestamp(origin)->type.id);
  return cast_to(type, bucket_start(width, moment, origin));
}

// As in DuckDB, the buckets of an instant follow the connection's zone only if the call names it.
Operand bind_time_bucket(const FunctionCall& call) {
  std::vector<Operand> args(call.args.begin(), call.args.end());
  if (args.size() == 3 && args[1].type().is_temporal() && args[2].type().is_temporal())
    args = {args[0], beside(args[1], args[2]), beside(args[2], args[1])};
  const ZoneScope in_utc("");
  return {time_bucket(args)};
}

// epoch_ms also takes a number to a TIMESTAMP.
ExprPtr epoch_in_units(std::string_view name, const Operand& operand) {
  if (name == "epoch_ms" && (operand.widens_to(kBig) || operand.type().id == TypeId::Null))
    return relabel(TypeId::Timestamp,
                   with_big_integer(Op::Multiply, cast_to(kBig, operand.expr), 1000));
  if (name == "epoch_ms") return with_big_integer(Op::IntegerDivide, micros_of(operand), 1000);
  if (name == "epoch_us") return micros_of(operand);
  return operand.type().id == TypeId::TimestampNs
             ? relabel(kBig, operand.expr)
             : with_big_integer(Op::Multiply, micros_of(operand), kNanosPerMicro);
}

ExprPtr to_timestamp(const Operand& seconds) {
  const ExprPtr per_second = make_constant(Vector::of_real(TypeId::Double, kMicrosPerSecond));
  const ExprPtr micros =
      call(Op::Multiply, TypeId::Double, {as_double("to_timestamp", seconds), per_second});
  return relabel(TypeId::TimestampTz, cast_to(kBig, micros));
}

// The zone's name and offset go between the pieces that its clock gives.
ExprPtr write_local_time(const ExprPtr& instant, std::string_view format) {
  const Operand local{cast_to(TypeId::Timestamp, instant)};
  const auto write = [&](std::string_view piece) {
    return Operand{piece.empty() ? text_of("") : call_named("strftime", {local, {text_of(piece)}})};
  };
  for (size_t at = format.find('%'); at != std::string_view::npos && at + 1 < format.size();
       at = format.find('%', at + 2)) {
    if (to_lower(format[at + 1]) != 'z') continue;
    const Operand zone{format[at + 1] == 'z' ? local_offset_text(instant) : text_of(local_zone())};
    const Operand start{call_named("||", {write(format.substr(0, at)), zone})};
    const ExprPtr whole =
        call_named("||", {start, {write_local_time(instant, format.substr(at + 2))}});
    return either_of(call_named("isfinite", {{instant}}), whole, cast_to(TypeId::Text, local.expr));
  }
  return write(format).expr;
}

// Truncating first lets the planner write each month once, say, and not each row.
ExprPtr write_time(const Operand& moment, const Operand& format,
                   OnInfinity rule = OnInfinity::Ordinary) {
  const std::string text = constant_string(format, "a format");
  const DatePart unit = TimeFormat(text, TimeFormat::Use::Write).finest_unit();
  ExprPtr time = require_moment(moment);
  if (is_zoned(time->type)) return write_local_time(time, text);
  // A cast would round.
  if (time->type.id == TypeId::TimestampNs)
    time = relabel(TypeId::Timestamp,
                   with_big_integer(Op::DivideDown, relabel(kBig, time), kNanosPerMicro));
  return with_format(Op::WriteTime, TypeId::Text, truncate(unit, time), text, rule);
}

ExprPtr read_time(Op op, const Operand& text, const Operand& format) {
  if (text.type().id != TypeId::Text && text.type().id != TypeId::Null)
    fail(ErrorKind::Binding, "strptime takes text, not {}", text.type().name());
  const std::string spelling = constant_string(format, "a format");
  const bool has_offset = TimeFormat(spelling, TimeFormat::Use::Read).has_offset();
  return with_format(op, has_offset ? TypeId::TimestampTz : TypeId::Timestamp,
                     cast_to(TypeId::Text, text.expr), spelling);
}

Operand bind_strftime(const FunctionCall& f) {
  const size_t moment = f.args[1].type().is_temporal() ? 1 : 0;
  return {write_time(f.args[moment], f.args[1 - moment])};
}

// The constants of a list, or else just the argument.
std::vector<ExprPtr> one_or_several(const Operand& operand) {
  auto items =
      operand.type().id == TypeId::List ? nested::constant_items(operand.expr) : std::nullopt;
  return items && !items->empty() ? std::move(*items) : std::vector{operand.expr};
}

// The first format that fits decides.
Operand bind_strptime(const FunctionCall& f) {
  const std::vector<ExprPtr> formats = one_or_several(f.args[1]);
  std::vector<Operand> times;
  for (const ExprPtr& format : formats) {
    const bool may_fail = f.name == "strptime" && &format == &formats.back();
    times.push_back({read_time(may_fail ? Op::ReadTime : Op::TryReadTime, f.args[0], {format})});
  }
  return {choice(Op::Coalesce, times)};
}

Operand bind_date_part(const FunctionCall& f) {
  std::vector<std::string> names;
  std::vector<ExprPtr> parts;
  for (const ExprPtr& part : one_or_several(f.args[0])) {
    names.push_back(constant_string({part}, "a date part"));
    parts.push_back(date_part(fold_name(names.back()), f.args[1]));
  }
  if (f.args[0].type().id != TypeId::List) return {parts[0]};
  return {nested::unless_null(f.args[1].expr, nested::struct_of(std::move(parts), names))};
}

// Of the microseconds since 1970, or of a clock's parts and perhaps its zone.
Operand bind_make_instant(const FunctionCall& f) {
  const Operand time =
      bind_scalar_call("make_timestamp", f.args.first(std::min<size_t>(f.args.size(), 6)));
  if (f.args.size() == 1) return {relabel(TypeId::TimestampTz, time.expr)};
  return {f.args.size() == 7 ? at_time_zone(f.args[6], time)
                             : cast_to(TypeId::TimestampTz, time.expr)};
}

Operand bind_part_name(const FunctionCall& f) {
  const Operand format{make_constant(Vector::of_text(f.name == "dayname" ? "%A" : "%B"))};
  return {write_time({without_zone(f.args[0])}, format, OnInfinity::Null)};
}

Operand bind_date_add(const FunctionCall& f) {
  return {arithmetic_with_intervals("+", {require_moment(f.args[0])}, f.args[1]).expr};
}

constexpr ScalarFunction rewritten(std::string_view names, Arity arity,
                                   Operand (*bind)(const FunctionCall&)) {
  return {.names = {names}, .arity = arity, .bind = bind};
}

constexpr std::array kDateList = {
    rewritten(kIntervalMakers.text, {1}, [](auto& f) { return make_interval(f.name, f.args[0]); }),
    rewritten("date_trunc datetrunc", {2},
              [](auto& f) { return Operand{date_trunc(part_name(f.args[0]), f.args[1])}; }),
    rewritten("date_part datepart", {2}, bind_date_part),
    rewritten("make_timestamptz", {1, 7}, bind_make_instant),
    rewritten(
        "date_diff datediff", {3},
        [](auto& f) { return Operand{date_diff(part_name(f.args[0]), f.args[1], f.args[2])}; }),
    rewritten(
        "date_sub datesub", {3},
        [](auto& f) { return Operand{date_sub(part_name(f.args[0]), f.args[1], f.args[2])}; }),
    rewritten("nanosecond", {1}, [](auto& f) { return Operand{nanoseconds(f.args[0])}; }),
    rewritten("date_add", {2}, bind_date_add),
    rewritten("time_bucket", {2, 3}, bind_time_bucket),
    rewritten("epoch_ms epoch_us epoch_ns", {1},
              [](auto& f) { return Operand{epoch_in_units(f.name, f.args[0])}; }),
    rewritten("to_timestamp", {1}, [](auto& f) { return Operand{to_timestamp(f.args[0])}; }),
    rewritten("timezone", {2}, [](auto& f) { return Operand{at_time_zone(f.args[0], f.args[1])}; }),
    rewritten("strftime", {2}, bind_strftime),
    rewritten("strptime try_strptime", {2}, bind_strptime),
    rewritten("dayname monthname", {1}, bind_part_name),
    rewritten(
        "year month day hour minute second week quarter dayofweek weekday isodow dayofmonth "
        "dayofyear weekofyear isoyear decade century millennium millisecond microsecond epoch "
        "era julian yearweek timezone_hour timezone_minute",
        {1}, [](auto& f) { return Operand{date_part(f.name, f.args[0])}; }),
};

}  // namespace

constinit const Family kDateFunctions = kDateList;

}  // namespace sluice::scalar
