#include "sql/binder/calls/functions.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/word_list.h"
#include "sql/binder/calls/aggregates.h"
#include "sql/binder/calls/arithmetic.h"
#include "sql/binder/calls/build.h"
#include "sql/binder/calls/conditions.h"
#include "sql/binder/calls/date_functions.h"
#include "sql/binder/calls/intervals.h"
#include "sql/binder/calls/text_functions.h"
#include "sql/binder/calls/windows.h"
#include "sql/diagnostics.h"
#include "types/infinite_time.h"

namespace sluice::sql {
namespace {

using Name = std::string_view;
using Args = std::span<const Operand>;

constexpr size_t kAny = std::numeric_limits<size_t>::max();

struct Function {
  WordList names;
  Arity arity;
  ExprPtr (*build)(Name name, Args args);
};

// SQL's order puts NaN above infinity, so each of these is one comparison.
ExprPtr classify_real(Name name, Args args) {
  using Limits = std::numeric_limits<double>;
  if (const Type type = args[0].type(); type.is_temporal() && name != "isnan") {
    const std::array<Operand, 3> range{{args[0],
                                        {integer_of(type, 1 - infinity_of(type))},
                                        {integer_of(type, infinity_of(type) - 1)}}};
    return name == "isfinite" ? between(range) : negation(between(range));
  }
  ExprPtr value = args[0].type().is_real() ? args[0].expr : as_double(name, args[0]);
  const Type type = value->type;
  const bool seeks_nan = name == "isnan";
  if (!seeks_nan) value = call(Op::Abs, type, {value});
  const ExprPtr mark =
      make_constant(Vector::of_real(type, seeks_nan ? Limits::quiet_NaN() : Limits::infinity()));
  return call(name == "isfinite" ? Op::Less : Op::Equal, TypeId::Boolean, {value, mark});
}

ExprPtr add_to_date(Name /*name*/, Args args) {
  return arithmetic_with_intervals("+", {require_moment(args[0])}, args[1]).expr;
}

template <Op kOp, TypeId kResult>
ExprPtr of_text(Name name, Args args) {
  return text_call(name, kOp, kResult, args);
}

template <Op kOp>
ExprPtr test_of_text(Name name, Args args) {
  return text_test(name, kOp, args);
}

constexpr std::array kFunctions = {
    Function{{"floor"}, {1}, [](Name, Args args) { return round_towards(Op::Floor, args[0]); }},
    Function{
        {"ceil ceiling"}, {1}, [](Name, Args args) { return round_towards(Op::Ceil, args[0]); }},
    Function{{"round"}, {1, 2}, [](Name, Args args) { return round_nearest(args); }},
    Function{{"abs"},
             {1},
             [](Name name, Args args) { return change_sign(Op::Abs, as_number(name, args[0])); }},
    Function{{"sqrt"},
             {1},
             [](Name name, Args args) {
               return call(Op::Sqrt, TypeId::Double, {as_double(name, args[0])});
             }},
    Function{{"ln"},
             {1},
             [](Name name, Args args) {
               return call(Op::Ln, TypeId::Double, {as_double(name, args[0])});
             }},
    Function{
        {"pow power"}, {2}, [](Name, Args args) { return arithmetic("**", args[0], args[1]); }},
    Function{{"mod"}, {2}, [](Name, Args args) { return arithmetic("%", args[0], args[1]); }},
    Function{{"isnan isinf isfinite"}, {1}, classify_real},
    Function{{"coalesce"}, {1, kAny}, [](Name, Args args) { return choice(Op::Coalesce, args); }},
    Function{{"ifnull"}, {2}, [](Name, Args args) { return choice(Op::Coalesce, args); }},
    Function{{"least"}, {1, kAny}, [](Name, Args args) { return choice(Op::Least, args); }},
    Function{{"greatest"}, {1, kAny}, [](Name, Args args) { return choice(Op::Greatest, args); }},
    Function{{"nullif"}, {2}, [](Name, Args args) { return null_if(args[0], args[1]); }},
    Function{{"if"}, {3}, [](Name, Args args) { return searched_case(args); }},
    Function{{"date_trunc datetrunc"},
             {2},
             [](Name, Args args) { return date_trunc(part_name(args[0]), args[1]); }},
    Function{{"date_part datepart"},
             {2},
             [](Name, Args args) { return date_part(part_name(args[0]), args[1]); }},
    Function{{"~~ !~~ ~~* !~~*"}, {2}, like},
    Function{{"like_escape not_like_escape ilike_escape not_ilike_escape"}, {3}, like},
    Function{{"contains"}, {2}, test_of_text<Op::Contains>},
    Function{{"starts_with prefix"}, {2}, test_of_text<Op::StartsWith>},
    Function{{"ends_with suffix"}, {2}, test_of_text<Op::EndsWith>},
    Function{{"regexp_matches"}, {2, 3}, test_of_text<Op::RegexpMatches>},
    Function{{"levenshtein editdist3"}, {2}, of_text<Op::Levenshtein, TypeId::BigInt>},
    Function{{"lower lcase"}, {1}, of_text<Op::Lower, TypeId::Text>},
    Function{{"upper ucase"}, {1}, of_text<Op::Upper, TypeId::Text>},
    Function{{"length len char_length character_length"}, {1}, of_text<Op::Length, TypeId::BigInt>},
    Function{{"strlen"}, {1}, of_text<Op::Strlen, TypeId::BigInt>},
    Function{{"substring substr"}, {2, 3}, substring},
    Function{{"trim"}, {1, 2}, of_text<Op::Trim, TypeId::Text>},
    Function{{"ltrim"}, {1, 2}, of_text<Op::TrimStart, TypeId::Text>},
    Function{{"rtrim"}, {1, 2}, of_text<Op::TrimEnd, TypeId::Text>},
    Function{{"||"}, {2}, [](Name, Args args) { return concat(args[0], args[1]); }},
    Function{{"date_diff datediff"},
             {3},
             [](Name, Args args) { return date_diff(part_name(args[0]), args[1], args[2]); }},
    Function{{"date_add"}, {2}, add_to_date},
    Function{{"time_bucket"}, {2, 3}, [](Name, Args args) { return time_bucket(args); }},
    Function{{"epoch_ms epoch_us epoch_ns"},
             {1},
             [](Name name, Args args) { return epoch_in_units(name, args[0]); }},
    Function{{"to_timestamp"}, {1}, [](Name, Args args) { return to_timestamp(args[0]); }},
    Function{{"timezone"}, {2}, [](Name, Args args) { return at_time_zone(args[0], args[1]); }},
    Function{{"strftime"},
             {2},
             [](Name, Args args) {
               return args[1].type().is_temporal() ? write_time(args[1], args[0])
                                                   : write_time(args[0], args[1]);
             }},
    Function{{"dayname monthname"},
             {1},
             [](Name name, Args args) {
               return write_time(args[0],
                                 {make_constant(Vector::of_text(name == "dayname" ? "%A" : "%B"))},
                                 OnInfinity::Null);
             }},
    Function{{"strptime try_strptime"},
             {2},
             [](Name name, Args args) {
               return read_time(name == "strptime" ? Op::ReadTime : Op::TryReadTime, args[0],
                                args[1]);
             }},
    Function{
        {"year month day hour minute second week quarter dayofweek weekday isodow dayofmonth "
         "dayofyear weekofyear isoyear decade century millennium millisecond microsecond epoch"},
        {1},
        [](Name name, Args args) { return date_part(name, args[0]); }},
};

// DuckDB's better-known functions. A name that is on no list is taken for a misspelling.
constexpr WordList kOtherFunctions{
    "acos age any_value approx_count_distinct approx_quantile arbitrary array_agg ascii asin atan "
    "atan2 bit_and bit_count bit_or bit_xor bool_and bool_or cbrt chr concat concat_ws cos cosh "
    "cot count_if countif current_date date date_sub degrees entropy era even exists exp factorial "
    "favg first format fsum gamma gcd generate_series geomean greatest_common_divisor group_concat "
    "grouping hash histogram instr julian kahan_sum kurtosis last last_day lcm left list "
    "list_value listagg log log10 log2 lpad mad make_date make_timestamp md5 mode nanosecond now "
    "overlay percentile_cont percentile_disc pi position printf product quantile quantile_disc "
    "radians random range regexp_extract regexp_full_match regexp_replace regr_intercept regr_r2 "
    "regr_slope repeat replace reverse right round_even row rpad sem sha256 sign sin sinh skewness "
    "split split_part string_agg string_split strpos struct_pack tan tanh today trunc try typeof "
    "uuid version xor yearweek"};

const Function* find_function(Name name) {
  const auto found = std::ranges::find_if(
      kFunctions, [&](const Function& each) { return each.names.contains(name); });
  return found == kFunctions.end() ? nullptr : &*found;
}

}  // namespace

void check_arity(std::string_view name, Arity arity, size_t count) {
  if (count >= arity.least && count <= arity.most) return;
  const size_t bound = count < arity.least ? arity.least : arity.most;
  const Name side = count < arity.least ? "at least " : "at most ";
  fail(ErrorKind::Binding, "{} takes {}{} argument{}, not {}", name,
       arity.least == arity.most ? "" : side, bound, bound == 1 ? "" : "s", count);
}

void check_function_name(std::string_view name) {
  if (kAggregates.contains(name) || is_window_function(name) || kIntervalMakers.contains(name) ||
      name == "unnest" || find_function(name) != nullptr)
    return;
  if (kOtherFunctions.contains(name)) {
    fail(ErrorKind::Unsupported, "the function {} is not supported", name);
  }
  std::vector<Name> known;
  for (const WordList& names : {kAggregates, kRankingFunctions, kPickingFunctions, kIntervalMakers})
    names.append_to(known);
  for (const Function& function : kFunctions) function.names.append_to(known);
  const std::string hint = suggest(name, known);
  if (hint.empty()) {
    fail(ErrorKind::Unsupported, "the function {} is unknown or not supported", name);
  }
  fail(ErrorKind::Binding, "unknown function \"{}\"{}", name, hint);
}

Operand call_function(std::string_view name, std::span<const Operand> args) {
  if (is_window_function(name)) fail(ErrorKind::Binding, "{} needs OVER (...) after it", name);
  if (kIntervalMakers.contains(name)) {
    check_arity(name, {1}, args.size());
    return make_interval(name, args[0]);
  }
  const Function& function = *find_function(name);
  check_arity(name, function.arity, args.size());
  return {function.build(name, args)};
}

}  // namespace sluice::sql
