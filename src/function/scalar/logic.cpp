// Three-valued logic, and the operators that pick one of their arguments.
#include <algorithm>

#include "function/binding/conditions.h"
#include "function/registry.h"
#include "function/scalar/family.h"

namespace sluice::scalar {
namespace {

// Each row is `second`'s where `use_second` is 1, and `first`'s where it is 0.
Vector pick(std::span<const i64> use_second, const Vector& first, const Vector& second) {
  Vector result(first.type(), use_second.size());
  with_storage(first.type().storage(), [&]<typename T>(T) {
    fill_rows(result, [use_second, a = Reader<T>(first), b = Reader<T>(second)](size_t row) {
      return use_second[row] != 0 ? b[row] : a[row];
    });
  });
  if (!first.states().empty() || !second.states().empty()) {
    const std::span<State> states = result.writable_states();
    for (size_t row = 0; row < states.size(); ++row) {
      states[row] = state_at(use_second[row] != 0 ? second : first, row);
    }
  }
  result.keep_alive(first);
  result.keep_alive(second);
  return result;
}

template <typename Test>
Vector rows_where(size_t rows, Test test) {
  Vector result(TypeId::Boolean, rows);
  fill_rows(result, [&](size_t row) { return i64{test(row)}; });
  return result;
}

void inherit_errors(Vector& result, const Vector& argument) {
  if (std::ranges::find(argument.states(), State::Error) == argument.states().end()) return;
  for (size_t row = 0; row < result.size(); ++row) {
    if (state_at(argument, row) == State::Error) result.set_state(row, State::Error);
  }
}

Vector is_null(const KernelArgs& in) {
  Vector result = rows_where(in[0].size(), [&](size_t row) { return !in[0].valid(row); });
  inherit_errors(result, in[0]);
  return result;
}

Vector may_hold(const KernelArgs& in) {
  const Vector& truths = in[0];
  Vector result(TypeId::Boolean, truths.size());
  const auto values = truths.values<i64>();
  const auto out = result.values<i64>();
  for (size_t row = 0; row < out.size(); ++row)
    out[row] = truths.valid(row) ? values[row] : i64{truths.state(row) == State::Error};
  return result;
}

Vector logical_not(const KernelArgs& in) {
  return map<i64>(in, [](i64 x) { return i64{x == 0}; });
}

Vector and_or(const KernelArgs& in) {
  const Op op = in.expr.op;
  Vector result = op == Op::And ? zip<i64>(in, std::bit_and{}) : zip<i64>(in, std::bit_or{});
  if (result.states().empty()) return result;
  const i64 deciding = op == Op::And ? 0 : 1;
  const std::span<i64> values = result.values<i64>();
  const std::span<State> states = result.writable_states();
  for (const Vector* side : in.args) {
    const Reader<i64> truth(*side);
    for (size_t row = 0; row < states.size(); ++row) {
      const bool decides = truth[row] == deciding && state_at(*side, row) == State::Valid;
      values[row] = decides ? deciding : values[row];
      states[row] = decides ? State::Valid : states[row];
    }
  }
  return result;
}

// The evaluator gives it a CASE's branches one at a time, from the last.
Vector take_branch(const KernelArgs& in) {
  const Vector& when = in[0];
  const Reader<i64> truth(when);
  const Vector taken = rows_where(
      std::max({when.size(), in[1].size(), in[2].size()}),
      [&](size_t row) { return truth[row] != 0 && state_at(when, row) == State::Valid; });
  Vector result = pick(taken.values<i64>(), in[2], in[1]);
  inherit_errors(result, when);
  return result;
}

Vector coalesce(const KernelArgs& in) {
  const Vector& a = in[0];
  const Vector& b = in[1];
  const Vector missing = rows_where(std::max(a.size(), b.size()),
                                    [&](size_t row) { return state_at(a, row) == State::Null; });
  return pick(missing.values<i64>(), a, b);
}

Vector least_or_greatest(const KernelArgs& in) {
  const Expr test{in.expr.op == Op::Least ? Op::Greater : Op::Less, TypeId::Boolean};
  Vector beaten = function_of(test).kernel({test, in.args});
  const std::span<i64> use_b = beaten.values<i64>();
  for (size_t row = 0; row < beaten.states().size(); ++row) {
    if (beaten.valid(row)) continue;
    use_b[row] = i64{state_at(in[0], row) == State::Null || state_at(in[1], row) == State::Error};
  }
  return pick(use_b, in[0], in[1]);
}

// The hull of the arguments that may be the result.
ValueBounds choice_bounds(const BoundsArgs& in) {
  const Expr& expr = in.expr;
  const std::span<const ValueBounds> args = in.args;
  ValueBounds result{.range = {kMaxI128, kMinI128}, .nullable = expr.op != Op::Case};
  for (size_t i = 0; i < args.size(); ++i) {
    result.can_fail |= args[i].can_fail;
    if (is_condition(expr, i)) continue;
    result.range = hull(result.range, args[i].range);
    result.exponents.include(args[i].exponents);
    result.nullable = expr.op == Op::Case ? result.nullable || args[i].nullable
                                          : result.nullable && args[i].nullable;
  }
  return result;
}

[[gnu::cold]] std::string spell_case(const Expr& /*expr*/, SpeltArgs args) {
  std::string text = "CASE";
  for (size_t when = 0; when + 1 < args.size(); when += 2)
    text += fmt::format(" WHEN {} THEN {}", args[when], args[when + 1]);
  return fmt::format("{} ELSE {} END", text, args.back());
}

Formula write_is_null(Writer& /*out*/, const Expr& /*expr*/, Values args) {
  return {args[0].null, args[0].error};
}

Formula write_may_hold(Writer& /*out*/, const Expr& /*expr*/, Values args) {
  return {either(args[0].error, choose(args[0].null, "false", args[0].value))};
}

[[gnu::cold]] Formula write_and_or(Writer& out, const Expr& expr, Values args) {
  const bool is_and = expr.op == Op::And;
  std::string decided = "false";
  Formula any;
  for (const Value& arg : args) {
    decided = either(decided, both(is_and ? negated(arg.value) : arg.value, arg.is_valid()));
    any.null = either(any.null, arg.null);
    any.fails = either(any.fails, arg.error);
  }
  decided = out.let("bool", decided);
  return {is_and ? negated(decided) : decided, both(any.fails, negated(decided)),
          both(any.null, negated(decided))};
}

[[gnu::cold]] Value write_pick(Writer& out, const std::string& condition, const Value& then,
                               const Value& otherwise) {
  const std::string taken = out.let("bool", condition);
  return {then.type, out.let(kernel_type(then.type), choose(taken, then.value, otherwise.value)),
          out.let("bool", choose(taken, then.null, otherwise.null)),
          out.let("bool", choose(taken, then.error, otherwise.error))};
}

[[gnu::cold]] Formula write_case(Writer& out, const Expr& /*expr*/, Values args) {
  Value result = args.back();
  for (size_t then = args.size() - 1; then > 0; then -= 2) {
    const Value& when = args[then - 2];
    result = write_pick(out, when.is_true(), args[then - 1], result);
    result.error = either(when.error, result.error);
  }
  return {result.value, result.error, result.null};
}

// Coalesce, Least and Greatest: each argument in turn may replace the result so far.
[[gnu::cold]] Formula write_contest(Writer& out, const Expr& expr, Values args) {
  Value result = args.front();
  for (const Value& next : args.subspan(1)) {
    std::string replaces = result.is_null();
    if (expr.op != Op::Coalesce) {
      const std::string beats =
          expr.op == Op::Least ? is_less(next, result) : is_less(result, next);
      replaces = either(either(replaces, next.error),
                        both(beats, both(result.is_valid(), next.is_valid())));
    }
    result = write_pick(out, replaces, next, result);
  }
  return {result.value, result.error, result.null};
}

constexpr ScalarFunction connective(Op op, std::string_view sign) {
  return {.op = op,
          .sign = sign,
          .kernel = and_or,
          .folds = true,
          .nulls = Nulls::Handled,
          .fails = never,
          .gpu = {.write = write_and_or}};
}

constexpr ScalarFunction contest(std::string_view name, Op op,
                                 Vector (*kernel)(const KernelArgs&)) {
  return {.names = {name},
          .arity = {1, Arity::kAny},
          .bind = [](const FunctionCall& call) { return Operand{choice(call.op, call.args)}; },
          .op = op,
          .kernel = kernel,
          .folds = true,
          .nulls = Nulls::Handled,
          .on_infinity = OnInfinity::Ordinary,
          .bounds = choice_bounds,
          .gpu = {.write = write_contest}};
}

constexpr auto kLogicList = std::to_array<ScalarFunction>({
    {.op = Op::IsNull,
     .sign = " IS NULL",
     .spell = [](const Expr&, SpeltArgs args) { return args[0] + " IS NULL"; },
     .kernel = is_null,
     .nulls = Nulls::Never,
     .on_infinity = OnInfinity::Ordinary,
     .fails = never,
     .gpu = {.write = write_is_null}},
    {.op = Op::Not,
     .label = "NOT ",
     .kernel = logical_not,
     .nulls = Nulls::Strict,
     .fails = never,
     .gpu = {.exact = {"!({0})"}}},
    {.op = Op::MayHold,
     .label = "may_hold",
     .kernel = may_hold,
     .nulls = Nulls::Never,
     .bounds = [](const BoundsArgs&) { return ValueBounds{.range = {0, 1}}; },
     .gpu = {.write = write_may_hold}},
    connective(Op::And, " AND "),
    connective(Op::Or, " OR "),
    {.names = {"if"},
     .arity = {3},
     .bind = [](const FunctionCall& call) { return Operand{searched_case(call.args)}; },
     .op = Op::Case,
     .spell = spell_case,
     .kernel = take_branch,
     .nulls = Nulls::Handled,
     .on_infinity = OnInfinity::Ordinary,
     .bounds = choice_bounds,
     .gpu = {.write = write_case}},
    contest("coalesce", Op::Coalesce, coalesce),
    contest("least", Op::Least, least_or_greatest),
    contest("greatest", Op::Greatest, least_or_greatest),
    {.names = {"ifnull"},
     .arity = {2},
     .bind = [](const FunctionCall& call) { return Operand{choice(Op::Coalesce, call.args)}; }},
    {.names = {"nullif"},
     .arity = {2},
     .bind = [](const FunctionCall& call) { return Operand{null_if(call.args[0], call.args[1])}; }},
});

}  // namespace

constinit const Family kLogic = kLogicList;

}  // namespace sluice::scalar
