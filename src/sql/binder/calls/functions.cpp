#include "sql/binder/calls/functions.h"

#include "function/registry.h"
#include "sql/diagnostics.h"

namespace sluice::sql {
namespace {

// DuckDB's better-known functions. A name that is on no list is taken for a misspelling.
constexpr WordList kOtherFunctions{
    "acos age any_value approx_count_distinct approx_quantile arbitrary array_agg ascii asin atan "
    "atan2 bit_and bit_count bit_or bit_xor bool_and bool_or cbrt chr concat_ws cos cosh "
    "cot count_if countif current_date date date_sub degrees entropy era even exists exp factorial "
    "favg first format fsum gamma gcd generate_series geomean greatest_common_divisor group_concat "
    "grouping hash histogram instr julian kahan_sum kurtosis last last_day lcm left list "
    "list_value listagg log log10 log2 lpad mad make_date make_timestamp md5 mode nanosecond now "
    "overlay percentile_cont percentile_disc pi position printf product quantile quantile_disc "
    "radians random range regexp_extract regexp_full_match regexp_replace regr_intercept regr_r2 "
    "regr_slope repeat replace reverse right round_even row rpad sem sha256 sign sin sinh skewness "
    "split split_part string_agg string_split strpos struct_pack tan tanh today trunc try typeof "
    "uuid version xor yearweek"};

}  // namespace

void check_function_name(std::string_view name) {
  if (find_aggregate(name) != nullptr || find_window(name) != nullptr || name == "unnest" ||
      find_scalar(name) != nullptr)
    return;
  if (kOtherFunctions.contains(name)) {
    fail(ErrorKind::Unsupported, "the function {} is not supported", name);
  }
  const std::string hint = suggest(name, function_names());
  if (hint.empty()) {
    fail(ErrorKind::Unsupported, "the function {} is unknown or not supported", name);
  }
  fail(ErrorKind::Binding, "unknown function \"{}\"{}", name, hint);
}

Operand call_function(std::string_view name, std::span<const Operand> args) {
  if (find_window(name) != nullptr) fail(ErrorKind::Binding, "{} needs OVER (...) after it", name);
  return bind_scalar_call(name, args);
}

}  // namespace sluice::sql
