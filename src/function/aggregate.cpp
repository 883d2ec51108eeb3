// The aggregate functions' names, and the types that they take and give.
#include "base/error.h"
#include "function/binding/arguments.h"
#include "function/binding/build.h"
#include "function/evaluate.h"
#include "function/registry.h"

namespace sluice {
namespace binding {
namespace {

using Name = std::string_view;
using Args = std::span<const Operand>;

AggregateCall total(Name name, Args args, bool distinct) {
  const Operand& operand = args[0];
  const bool is_sum = name == "sum";
  const bool counts_truths = is_sum && operand.type().id == TypeId::Boolean;
  const ExprPtr argument =
      counts_truths ? cast_to(TypeId::Integer, operand.expr) : as_number(name, operand);
  Type type = TypeId::Double;
  if (is_sum && argument->type.is_integer()) type = TypeId::HugeInt;
  if (is_sum && argument->type.id == TypeId::Decimal) {
    type = Type::decimal(kMostDigits, argument->type.scale);
  }
  return {.kind = is_sum ? AggregateKind::Sum : AggregateKind::Avg,
          .type = type,
          .argument = argument,
          .distinct = distinct};
}

AggregateCall count(Name /*name*/, Args args, bool distinct) {
  if (args.empty()) return {.kind = AggregateKind::Count, .type = TypeId::BigInt};
  const ExprPtr argument = typed(args[0].expr);
  const bool counts_rows = !distinct && argument->op == Op::Constant && !is_null_constant(argument);
  return {.kind = AggregateKind::Count,
          .type = TypeId::BigInt,
          .argument = counts_rows ? nullptr : argument,
          .distinct = distinct};
}

Vector setting(Name name, const Operand& operand, Type type) {
  std::vector<size_t> columns;
  collect_inputs(operand.expr, columns);
  if (!columns.empty())
    fail(ErrorKind::Unsupported, "the second argument of {} must be a constant", name);
  const ExprPtr number = operand.is_string_literal() ? operand.expr : as_number(name, operand);
  if (type.is_integer() && !operand.is_string_literal() && !number->type.is_integer())
    fail(ErrorKind::Binding, "{} takes a whole number of values, not {}", name,
         number->type.name());
  Vector value = evaluate_or_throw(*cast_to(type, number), {.rows = 1});
  if (!value.valid(0)) fail(ErrorKind::Binding, "the second argument of {} cannot be NULL", name);
  return value;
}

AggregateCall extreme(Name name, Args args, bool distinct) {
  constexpr i128 kMostPlaces = 999'999;
  const ExprPtr argument = typed(args[0].expr);
  const bool is_min = name == "min";
  if (args.size() == 1)
    return {is_min ? AggregateKind::Min : AggregateKind::Max, argument->type, argument};
  const i128 places = setting(name, args[1], TypeId::BigInt).integer(0);
  if (places < 1 || places > kMostPlaces)
    fail(ErrorKind::Binding, "{} gives from 1 to {} values, not {}", name, kMostPlaces, places);
  return {.kind = is_min ? AggregateKind::Least : AggregateKind::Greatest,
          .type = argument->type,
          .argument = argument,
          .distinct = distinct,
          .places = static_cast<u32>(places)};
}

double fraction_of(Name name, Args args) {
  const double fraction =
      args.size() == 1 ? 0.5 : setting(name, args[1], TypeId::Double).values<double>()[0];
  if (!(std::abs(fraction) <= 1))
    fail(ErrorKind::Binding, "{} takes a fraction from -1 to 1, not {}", name, fraction);
  return fraction;
}

AggregateCall discrete_quantile(Name name, Args args, bool distinct) {
  const ExprPtr argument = typed(args[0].expr);
  const double fraction = fraction_of(name, args);
  const bool is_exact = args.size() > 1 && args[1].type().id == TypeId::Decimal &&
                        args[1].type().storage() == Storage::Narrow;
  return {.kind = AggregateKind::DiscreteQuantile,
          .type = argument->type,
          .argument = argument,
          .distinct = distinct,
          .second = is_exact ? make_constant(setting(name, args[1], args[1].type())) : nullptr,
          .fraction = fraction};
}

AggregateCall quantile(Name name, Args args, bool distinct) {
  const Type given = args[0].type();
  if (name == "median" &&
      (given.is_bytes() || given.id == TypeId::Boolean || given.id == TypeId::Enum))
    return discrete_quantile(name, args, distinct);
  if (name == "median" && (given.id == TypeId::TimestampNs || given.id == TypeId::Interval))
    fail(ErrorKind::Unsupported, "the median of {} is not supported", given.name());
  const double fraction = fraction_of(name, args);

  ExprPtr argument = given.is_temporal() ? args[0].expr : as_number(name, args[0]);
  if (given.id == TypeId::TimestampNs) argument = cast_to(TypeId::Timestamp, argument);
  Type type = argument->type;
  if (type.is_integer()) type = TypeId::Double;
  if (type.id == TypeId::Date) type = TypeId::Timestamp;
  return {.kind = AggregateKind::Quantile,
          .type = type,
          .argument = argument,
          .distinct = distinct,
          .fraction = fraction};
}

AggregateCall spread(Name name, Args args, bool distinct) {
  AggregateCall result{
      .kind = name.starts_with("std") ? AggregateKind::Deviation : AggregateKind::Variance,
      .type = TypeId::Double,
      .argument = cast_to(TypeId::Double, as_number(name, args[0])),
      .distinct = distinct,
      .of_sample = name != "corr" && !name.ends_with("_pop")};
  if (args.size() == 1) return result;
  if (distinct) fail(ErrorKind::Unsupported, "{} with DISTINCT is not supported", name);
  result.kind = name == "corr" ? AggregateKind::Correlation : AggregateKind::Covariance;
  result.second = cast_to(TypeId::Double, as_number(name, args[1]));
  return result;
}

AggregateCall arg_extreme(Name name, Args args, bool /*distinct*/) {
  const ExprPtr argument = typed(args[0].expr);
  return {.kind = name.find("min") == Name::npos ? AggregateKind::ArgMax : AggregateKind::ArgMin,
          .type = argument->type,
          .argument = argument,
          .second = typed(args[1].expr)};
}

AggregateCall joined_texts(Name name, Args args, bool distinct) {
  const ExprPtr separator = args.size() > 1 ? as_text(name, args[1]) : text_of(",");
  if (separator->op != Op::Constant)
    fail(ErrorKind::Binding, "the separator of {} must be a constant", name);
  const bool is_null = is_null_constant(separator);
  return {.kind = AggregateKind::StringAgg,
          .type = TypeId::Text,
          .argument = is_null ? separator : cast_to(TypeId::Text, args[0].expr),
          .distinct = distinct,
          .second = separator};
}

AggregateCall of_frequencies(Name name, Args args, bool distinct) {
  const ExprPtr argument = typed(args[0].expr);
  const bool is_mode = name == "mode";
  return {.kind = is_mode ? AggregateKind::Mode : AggregateKind::Entropy,
          .type = is_mode ? argument->type : TypeId::Double,
          .argument = argument,
          .distinct = distinct};
}

AggregateCall median_deviation(Name name, Args args, bool distinct) {
  if (args[0].type().is_temporal())
    fail(ErrorKind::Unsupported, "mad of dates or timestamps is not supported");
  ExprPtr argument = as_number(name, args[0]);
  if (argument->type.is_integer()) argument = cast_to(TypeId::Double, argument);
  return {.kind = AggregateKind::MedianDeviation,
          .type = argument->type,
          .argument = argument,
          .distinct = distinct};
}

template <AggregateKind kKind>
AggregateCall of_doubles(Name name, Args args, bool distinct) {
  return {.kind = kKind,
          .type = TypeId::Double,
          .argument = as_double(name, args[0]),
          .distinct = distinct,
          .of_sample = !name.ends_with("_pop")};
}

template <AggregateKind kKind>
AggregateCall of_bits(Name name, Args args, bool distinct) {
  const ExprPtr argument = as_number(name, args[0]);
  if (!argument->type.is_integer())
    fail(ErrorKind::Binding, "{} takes whole numbers, not {}", name, argument->type.name());
  return {.kind = kKind, .type = argument->type, .argument = argument, .distinct = distinct};
}

constexpr auto kAggregateFunctions = std::to_array<AggregateFunction>({
    {{"count_star"}, {0}, count},
    {{"count"}, {1}, count},
    {{"sum avg mean"}, {1}, total},
    {{"min max"}, {1, 2}, extreme},
    {{"median"}, {1}, quantile},
    {{"quantile_cont"}, {2}, quantile},
    {{"stddev stddev_samp stddev_pop variance var_samp var_pop"}, {1}, spread},
    {{"covar_samp covar_pop corr"}, {2}, spread},
    {{"arg_min arg_max argmin argmax min_by max_by"}, {2, 3}, arg_extreme},
    {{"quantile_disc quantile"}, {2}, discrete_quantile},
    {{"string_agg group_concat listagg"}, {1, 2}, joined_texts},
    {{"mode entropy"}, {1}, of_frequencies},
    {{"mad"}, {1}, median_deviation},
    {{"product"}, {1}, of_doubles<AggregateKind::Product>},
    {{"skewness"}, {1}, of_doubles<AggregateKind::Skewness>},
    {{"kurtosis kurtosis_pop"}, {1}, of_doubles<AggregateKind::Kurtosis>},
    {{"bit_and"}, {1}, of_bits<AggregateKind::BitAnd>},
    {{"bit_or"}, {1}, of_bits<AggregateKind::BitOr>},
    {{"bit_xor"}, {1}, of_bits<AggregateKind::BitXor>},
});

}  // namespace
}  // namespace binding

std::span<const AggregateFunction> aggregate_functions() { return binding::kAggregateFunctions; }

}  // namespace sluice
