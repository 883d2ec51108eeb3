#include "sql/functions.h"

#include <algorithm>
#include <array>
#include <limits>

#include "sql/aggregates.h"
#include "sql/arithmetic.h"
#include "sql/build.h"
#include "sql/conditions.h"
#include "sql/date_functions.h"
#include "sql/diagnostics.h"
#include "sql/text_functions.h"
#include "sql/word_list.h"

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
  ExprPtr value = args[0].type().is_real() ? args[0].expr : as_double(name, args[0]);
  const Type type = value->type;
  const bool seeks_nan = name == "isnan";
  if (!seeks_nan) value = call(Op::Abs, type, {value});
  const ExprPtr mark =
      make_constant(Vector::of_real(type, seeks_nan ? Limits::quiet_NaN() : Limits::infinity()));
  return call(name == "isfinite" ? Op::Less : Op::Equal, TypeId::Boolean, {value, mark});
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
    Function{{"epoch_ms"}, {1}, [](Name, Args args) { return epoch_ms(args[0]); }},
    Function{
        {"year month day hour minute second week quarter dayofweek weekday isodow dayofmonth "
         "dayofyear weekofyear isoyear decade century millennium millisecond microsecond epoch"},
        {1},
        [](Name name, Args args) { return date_part(name, args[0]); }},
};

// DuckDB's better-known functions. A name that is on no list is taken for a misspelling.
constexpr WordList kOtherFunctions{
    "acos age any_value approx_count_distinct approx_quantile arbitrary arg_max arg_min argmax "
    "argmin array_agg ascii asin atan atan2 bit_and bit_count bit_or bit_xor bool_and bool_or "
    "cbrt chr concat concat_ws cos cosh cot count_if countif cume_dist current_date date date_add "
    "date_diff date_sub datediff dayname degrees dense_rank entropy epoch_ns epoch_us era even "
    "exists exp factorial favg first first_value format fsum gamma gcd generate_series geomean "
    "greatest_common_divisor group_concat grouping hash histogram instr julian kahan_sum kurtosis "
    "lag last last_day last_value lcm lead left list list_value listagg log log10 log2 lpad mad "
    "make_date make_timestamp max_by md5 min_by mode monthname nanosecond now nth_value ntile "
    "overlay percent_rank percentile_cont percentile_disc pi position printf product quantile "
    "quantile_disc radians random range rank regexp_extract regexp_full_match regexp_replace "
    "regr_intercept regr_r2 regr_slope repeat replace reverse right round_even row row_number "
    "rpad sem sha256 sign sin sinh skewness split split_part strftime string_agg string_split "
    "strpos strptime struct_pack tan tanh time_bucket to_days to_timestamp today trunc try typeof "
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
  if (kAggregates.contains(name) || name == "unnest" || find_function(name) != nullptr) return;
  if (kOtherFunctions.contains(name)) {
    fail(ErrorKind::Unsupported, "the function {} is not supported", name);
  }
  std::vector<Name> known;
  kAggregates.append_to(known);
  for (const Function& function : kFunctions) function.names.append_to(known);
  const std::string hint = suggest(name, known);
  if (hint.empty()) {
    fail(ErrorKind::Unsupported, "the function {} is unknown or not supported", name);
  }
  fail(ErrorKind::Binding, "unknown function \"{}\"{}", name, hint);
}

ExprPtr call_function(std::string_view name, std::span<const Operand> args) {
  const Function& function = *find_function(name);
  check_arity(name, function.arity, args.size());
  return function.build(name, args);
}

}  // namespace sluice::sql
