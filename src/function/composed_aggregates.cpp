// Aggregates that are computed from sums, counts and extremes, and so run wherever those do.
#include "base/error.h"
#include "function/binding/arithmetic.h"
#include "function/binding/build.h"
#include "function/binding/conditions.h"
#include "function/registry.h"

namespace sluice {
namespace binding {
namespace {

ExprPtr has_value(const Operand& value) { return negation(is_null(value.expr)); }

ExprPtr part_of(const Composition& whole, std::string_view name, ExprPtr argument) {
  return whole.part(name, {{std::move(argument)}}, whole.distinct, nullptr);
}

void refuse_distinct(const Composition& whole) {
  if (whole.distinct) fail(ErrorKind::Unsupported, "{} with DISTINCT is not supported", whole.name);
}

ExprPtr of_truths(const Composition& whole) {
  const Operand& truth = whole.args[0];
  if (truth.type().id > TypeId::Boolean && !truth.is_string_literal())
    fail(ErrorKind::Binding, "{} takes a BOOLEAN, not {}", whole.name, truth.type().name());
  std::string_view name = whole.name == "bool_and" ? "min" : "max";
  if (whole.name.starts_with("count")) name = "sum";
  return part_of(whole, name, cast_to(TypeId::Boolean, truth.expr));
}

// The value at the least or greatest key, even if it is NULL. It is one if no value is found there.
ExprPtr value_at_extreme(const Composition& whole, std::string_view extreme, const Operand& value,
                         const Operand& key) {
  const ExprPtr is_found = comparison("=", {whole.part(extreme, {key}, false, nullptr)},
                                      {whole.part(extreme, {key}, false, has_value(value))});
  const ExprPtr found =
      whole.part(extreme == "min" ? "arg_min" : "arg_max", {value, key}, false, nullptr);
  return either_of(is_found, found, null_of(found->type));
}

ExprPtr by_order(const Composition& whole) {
  const Operand number{whole.row_number()};
  if (whole.name == "any_value")
    return whole.part("arg_min", {whole.args[0], number}, false, nullptr);
  if (whole.name == "last") refuse_distinct(whole);
  return value_at_extreme(whole, whole.name == "last" ? "max" : "min", whole.args[0], number);
}

ExprPtr arg_extreme_or_null(const Composition& whole) {
  return value_at_extreme(whole, whole.name.substr(4, 3), whole.args[0], whole.args[1]);
}

ExprPtr standard_error(const Composition& whole) {
  const ExprPtr value = as_double(whole.name, whole.args[0]);
  return arithmetic("/", {part_of(whole, "stddev_pop", value)},
                    {call_named("sqrt", {{part_of(whole, "count", value)}})});
}

ExprPtr float_total(const Composition& whole) {
  return part_of(whole, whole.name == "favg" ? "avg" : "sum", as_double(whole.name, whole.args[0]));
}

ExprPtr geometric_mean(const Composition& whole) {
  return call_named("exp", {{part_of(whole, "avg", call_named("ln", {whole.args[0]}))}});
}

ExprPtr weighted_mean(const Composition& whole) {
  refuse_distinct(whole);
  const Operand& weight = whole.args[1];
  return arithmetic("/", {part_of(whole, "sum", arithmetic("*", whole.args[0], weight))},
                    {whole.part("sum", {weight}, false, has_value(whole.args[0]))});
}

// The estimates are exact.
ExprPtr distinct_count(const Composition& whole) {
  return whole.part("count", {whole.args[0]}, true, nullptr);
}

ExprPtr typed_quantile(const Composition& whole) {
  const ExprPtr value =
      whole.part("quantile_cont", {whole.args[0], whole.args[1]}, whole.distinct, nullptr);
  return cast_to(typed(whole.args[0].expr)->type, value);
}

// The least-squares line through the rows that have both a y and an x.
ExprPtr regression(const Composition& whole) {
  refuse_distinct(whole);
  const Operand y{as_double(whole.name, whole.args[0])};
  const Operand x{as_double(whole.name, whole.args[1])};
  const ExprPtr has_both = connect(Op::And, {has_value(y), has_value(x)});
  const auto of = [&](std::string_view name, std::vector<Operand> args) {
    return Operand{whole.part(name, std::move(args), false, has_both)};
  };
  const auto is_flat = [&](const Operand& side) {
    return comparison("=", of("var_pop", {side}), {integer_of(TypeId::Integer, 0)});
  };
  const std::string_view name = whole.name.substr(whole.name.find('_') + 1);
  if (name == "count") return cast_to(TypeId::UInteger, of("count_star", {}).expr);
  if (name.starts_with("avg")) return of("avg", {name == "avgx" ? x : y}).expr;
  if (name == "sxy") return arithmetic("*", of("count_star", {}), of("covar_pop", {y, x}));
  if (name == "sxx" || name == "syy")
    return arithmetic("*", of("count_star", {}), of("var_pop", {name == "sxx" ? x : y}));
  const ExprPtr none = null_of(TypeId::Double);
  if (name == "r2") {
    const Operand correlation = of("corr", {y, x});
    return either_of(is_flat(x), none,
                     either_of(is_flat(y), integer_of(TypeId::Integer, 1),
                               arithmetic("*", correlation, correlation)));
  }
  const Operand slope{arithmetic("/", of("covar_pop", {y, x}), of("var_pop", {x}))};
  if (name == "slope") return slope.expr;
  return either_of(is_flat(x), none,
                   arithmetic("-", of("avg", {y}), {arithmetic("*", slope, of("avg", {x}))}));
}

constexpr AggregateFunction composed(std::string_view names, size_t arguments,
                                     ExprPtr (*compose)(const Composition&)) {
  return {.names = {names}, .arity = {arguments}, .compose = compose};
}

constexpr std::array kComposedAggregates = {
    composed("count_if countif bool_and bool_or", 1, of_truths),
    composed("first arbitrary last any_value", 1, by_order),
    composed("arg_min_null arg_max_null", 2, arg_extreme_or_null),
    composed("sem", 1, standard_error),
    composed("fsum kahan_sum sumkahan favg", 1, float_total),
    composed("geomean geometric_mean", 1, geometric_mean),
    composed("weighted_avg wavg", 2, weighted_mean),
    composed("approx_count_distinct", 1, distinct_count),
    composed("approx_quantile", 2, typed_quantile),
    composed("regr_count regr_avgx regr_avgy regr_sxx regr_syy regr_sxy regr_slope "
             "regr_intercept regr_r2",
             2, regression),
};

}  // namespace
}  // namespace binding

std::span<const AggregateFunction> composed_aggregates() { return binding::kComposedAggregates; }

}  // namespace sluice
