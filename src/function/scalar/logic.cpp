// Three-valued logic, and the operators that pick one of their arguments.
#include <algorithm>

#include "function/binding/conditions.h"
#include "function/scalar/family.h"

namespace sluice::scalar {
namespace {

using States = Reader<State>;

bool has_states(const KernelArgs& in) {
  return std::ranges::any_of(in.args, [](const Vector* arg) { return !arg->states().empty(); });
}

// For a result that is, in each row, one of the arguments.
Vector choice_result(const KernelArgs& in) {
  Vector result = in.result();
  for (const Vector* const arg : in.args) result.keep_alive(*arg);
  return result;
}

Vector is_null(const KernelArgs& in) {
  const auto formula = [](State state) {
    return Checked<i64>{i64{state != State::Valid}, u64{state == State::Error}};
  };
  return fill_from(in.result(), formula, States(in[0]));
}

Vector may_hold(const KernelArgs& in) {
  const auto formula = [](i64 truth, State state) {
    return state == State::Valid ? truth : i64{state == State::Error};
  };
  return fill_from(in.result(), formula, Reader<i64>(in[0]), States(in[0]));
}

Vector logical_not(const KernelArgs& in) {
  return map<i64>(in, [](i64 x) { return i64{x == 0}; });
}

Vector and_or(const KernelArgs& in) {
  const i64 deciding = in.expr.op == Op::And ? 0 : 1;
  const auto formula = [deciding](i64 a, State of_a, i64 b, State of_b) {
    const bool decided =
        (a == deciding && of_a == State::Valid) || (b == deciding && of_b == State::Valid);
    return deciding ^ i64{!decided};
  };
  Vector result = fill_from(in.strict_result(), formula, Reader<i64>(in[0]), States(in[0]),
                            Reader<i64>(in[1]), States(in[1]));
  if (result.states().empty()) return result;
  combine(
      result.writable_states(),
      [deciding](i64 truth, State state) { return truth == deciding ? State::Valid : state; },
      Reader<i64>(result), States(result));
  return result;
}

// The evaluator gives it one branch of a CASE at a time: when, then and otherwise.
Vector take_branch(const KernelArgs& in) {
  const Reader<i64> when(in[0]);
  Vector result = with_storage(in.expr.type.storage(), [&]<typename T>(T) {
    const auto formula = [](i64 truth, State state, T then, T otherwise) {
      return truth != 0 && state == State::Valid ? then : otherwise;
    };
    return fill_from(choice_result(in), formula, when, States(in[0]), Reader<T>(in[1]),
                     Reader<T>(in[2]));
  });
  if (!has_states(in)) return result;
  const auto state_of = [](i64 truth, State state, State then, State otherwise) {
    const State taken = truth != 0 && state == State::Valid ? then : otherwise;
    return state == State::Error ? state : taken;
  };
  combine(result.writable_states(), state_of, when, States(in[0]), States(in[1]), States(in[2]));
  return result;
}

Vector coalesce(const KernelArgs& in) {
  const auto formula = [](State state, auto a, auto b) { return state == State::Null ? b : a; };
  Vector result = with_storage(in.expr.type.storage(), [&]<typename T>(T) {
    return fill_from(choice_result(in), formula, States(in[0]), Reader<T>(in[0]), Reader<T>(in[1]));
  });
  if (!in[0].states().empty())
    combine(result.writable_states(), formula, States(in[0]), States(in[0]), States(in[1]));
  return result;
}

Vector least_or_greatest(const KernelArgs& in) {
  Vector result = with_storage(in.expr.type.storage(), [&]<typename T>(T) {
    const auto formula = [wants_least = in.expr.op == Op::Least](T a, State of_a, T b, State of_b) {
      const bool beats = sql_less(wants_least ? b : a, wants_least ? a : b);
      return of_a == State::Null || (beats && of_b == State::Valid) ? b : a;
    };
    return fill_from(choice_result(in), formula, Reader<T>(in[0]), States(in[0]), Reader<T>(in[1]),
                     States(in[1]));
  });
  const auto state_of = [](State a, State b) {
    return std::max(a, b) == State::Error ? State::Error : std::min(a, b);
  };
  if (has_states(in)) combine(result.writable_states(), state_of, States(in[0]), States(in[1]));
  return result;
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
