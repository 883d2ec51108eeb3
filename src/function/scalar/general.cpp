// Functions of a value of any type, and those whose value the binder supplies.
#include "function/evaluate.h"
#include "function/scalar/rows.h"

namespace sluice::scalar {
namespace {

// A failure becomes NULL, unless it is also that of the optional second argument.
Vector null_on_failure(const KernelArgs& in) {
  Vector result = in[0];
  if (result.states().empty()) return result;
  for (size_t row = 0; State& state : result.writable_states()) {
    const bool stays = in.args.size() > 1 && state_at(in[1], row++) == State::Error;
    if (state == State::Error && !stays) state = State::Null;
  }
  return result;
}

ValueBounds tried_bounds(const BoundsArgs& in) {
  const ValueBounds& tried = in.args[0];
  return {.range = tried.range,
          .exponents = tried.exponents,
          .nullable = tried.nullable || tried.can_fail,
          .can_fail = in.args.size() > 1 && in.args[1].can_fail};
}

Formula write_try(Writer& /*out*/, const Expr& /*expr*/, Values args) {
  return {args[0].value, args.size() > 1 ? args[1].error : "false",
          either(args[0].null, args[0].error)};
}

// TRY_CAST gives the cast and then its operand.
[[gnu::cold]] Operand bind_try(const FunctionCall& call) {
  if (call.name == "try" && call.args.size() > 1)
    fail(ErrorKind::Binding, "try takes 1 argument, not 2");
  std::vector<ExprPtr> args;
  for (const Operand& arg : call.args) args.push_back(arg.expr);
  if (args[0]->args.empty() || (args.size() > 1 && args[0] == args[1])) return {args[0]};
  const ExprPtr tried = call.node(args[0]->type, args);
  std::vector<size_t> inputs;
  collect_inputs(tried, inputs);
  if (!inputs.empty()) return {tried};
  Vector value = evaluate(*tried, {.rows = 1});
  return {value.state(0) == State::Error ? tried : make_constant(std::move(value))};
}

[[gnu::cold]] Operand bind_typeof(const FunctionCall& call) {
  const Type type = call.args[0].type();
  return {text_of(type.id == TypeId::Null ? "\"NULL\"" : type.name())};
}

// Of the statement's time.
template <TypeId kType>
Operand time_as(const FunctionCall& call) {
  return {cast_to(kType, call.args[0].expr)};
}

// Of a seed and a row's number, so a row has one value however often it is computed.
Vector random_share(const KernelArgs& in) {
  return zip_rows<i64>(in, [](i64 seed, i64 row) {
    const u64 bits = mix_hash(mix_hash(static_cast<u64>(seed), static_cast<u64>(row)), 0);
    return static_cast<double>(bits >> 11) * 0x1p-53;
  });
}

// No query can spell a name in capitals, so only the binder calls those.
constexpr auto kGeneralList = std::to_array<ScalarFunction>({
    {.names = {"try TRY_CAST"},
     .arity = {1, 2},
     .bind = bind_try,
     .kernel = null_on_failure,
     .nulls = Nulls::Handled,
     .adds_nulls = [](const BoundsArgs& in) { return in.args[0].can_fail; },
     .on_infinity = OnInfinity::Ordinary,
     .bounds = tried_bounds,
     .gpu = {.write = write_try}},
    {.names = {"typeof"}, .bind = bind_typeof},
    {.names = {"now current_timestamp get_current_timestamp transaction_timestamp"},
     .bind = time_as<TypeId::TimestampTz>},
    {.names = {"localtimestamp current_localtimestamp"}, .bind = time_as<TypeId::Timestamp>},
    {.names = {"today current_date"}, .bind = time_as<TypeId::Date>},
    strict({kBigInt}, kDouble,
           {.names = {"random"},
            .arity = {2},
            .kernel = random_share,
            .exponents = [](const BoundsArgs&) { return ExponentRange{-53, 1}; }}),
});

}  // namespace

constinit const Family kGeneral = kGeneralList;

}  // namespace sluice::scalar
