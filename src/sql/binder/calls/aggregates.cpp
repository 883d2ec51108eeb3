#include "sql/binder/calls/aggregates.h"

#include "base/error.h"
#include "function/evaluate.h"
#include "sql/binder/calls/arithmetic.h"
#include "sql/binder/calls/build.h"
#include "sql/binder/calls/functions.h"

namespace sluice::sql {
namespace {

using Name = std::string_view;
using Args = std::span<const Operand>;

AggregateCall total(Name name, const Operand& operand, bool distinct) {
  const bool is_sum = name == "sum";
  if (!is_sum && operand.type().is_temporal()) {
    fail(ErrorKind::Unsupported, "the average of dates or timestamps is not supported");
  }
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

AggregateCall count(Args args, bool distinct) {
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

AggregateCall quantile(Name name, Args args, bool distinct) {
  const Type given = args[0].type();
  const bool is_median = name == "median";
  if (is_median && (given.id == TypeId::Text || given.id == TypeId::Boolean ||
                    given.id == TypeId::TimestampNs || given.id == TypeId::Interval))
    fail(ErrorKind::Unsupported, "the median of {} is not supported", given.name());
  const double fraction =
      is_median ? 0.5 : setting(name, args[1], TypeId::Double).values<double>()[0];
  if (!(std::abs(fraction) <= 1))
    fail(ErrorKind::Binding, "{} takes a fraction from -1 to 1, not {}", name, fraction);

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

bool is_arg_extreme(Name name) { return name.starts_with("arg") || name.ends_with("_by"); }

AggregateCall arg_extreme(Name name, Args args) {
  if (args.size() > 2) fail(ErrorKind::Unsupported, "{} of several values is not supported", name);
  const ExprPtr argument = typed(args[0].expr);
  return {.kind = name.find("min") == Name::npos ? AggregateKind::ArgMax : AggregateKind::ArgMin,
          .type = argument->type,
          .argument = argument,
          .second = typed(args[1].expr)};
}

Arity arity_of(Name name) {
  if (name == "count_star") return {0};
  if (name == "min" || name == "max") return {1, 2};
  if (is_arg_extreme(name)) return {2, 3};
  return {WordList{"quantile_cont covar_samp covar_pop corr"}.contains(name) ? 2U : 1U};
}

AggregateCall unfiltered(Name name, Args args, bool distinct) {
  check_arity(name, arity_of(name), args.size());
  if (name.starts_with("count")) return count(args, distinct);
  if (name == "min" || name == "max") return extreme(name, args, distinct);
  if (is_arg_extreme(name)) return arg_extreme(name, args);
  if (name == "median" || name == "quantile_cont") return quantile(name, args, distinct);
  if (WordList{"sum avg mean"}.contains(name)) return total(name, args[0], distinct);
  return spread(name, args, distinct);
}

// That is done on their microseconds.
bool averages_intervals(Name name, Args args) {
  return WordList{"avg mean"}.contains(name) && !args.empty() &&
         args[0].type().id == TypeId::Interval;
}

}  // namespace

AggregateCall call_aggregate(const syntax::Node& call, Args args) {
  std::vector own(args.begin(), args.end() - (call.filtered ? 1 : 0));
  if (averages_intervals(call.text, own)) own[0] = {relabel(TypeId::BigInt, own[0].expr)};
  AggregateCall aggregate = unfiltered(call.text, own, call.distinct);
  if (call.filtered) aggregate.filter = as_filter(args.back().expr);
  return aggregate;
}

ExprPtr value_of_call(Name name, Args args, ExprPtr input) {
  if (!averages_intervals(name, args)) return input;
  return relabel(TypeId::Interval, cast_to(TypeId::BigInt, std::move(input)));
}

bool same_aggregate(const AggregateCall& a, const AggregateCall& b) {
  return a.kind == b.kind && a.distinct == b.distinct && a.of_sample == b.of_sample &&
         a.fraction == b.fraction && a.places == b.places && same_expr(a.argument, b.argument) &&
         same_expr(a.second, b.second) && same_expr(a.filter, b.filter);
}

}  // namespace sluice::sql
