// Aggregates that give a list, a map or JSON. All but the quantiles are computed from `list`.
#include "function/nested/family.h"

namespace sluice::nested {
namespace {

// Packed lists are concatenated as texts are.
AggregateCall collect(Text /*name*/, std::span<const Operand> args, bool distinct) {
  const ExprPtr one = list_of({args[0].expr});
  return {.kind = AggregateKind::StringAgg,
          .type = one->type,
          .argument = one,
          .distinct = distinct,
          .second = text_of("")};
}

ExprPtr collected(const Composition& whole, ExprPtr item, const ExprPtr& filter = nullptr) {
  return whole.part("list", {{std::move(item)}}, whole.distinct, filter);
}

ExprPtr histogram(const Composition& whole) {
  return call_named("list_histogram", {{collected(whole, whole.args[0].expr)}});
}

ExprPtr json_of_group(const Composition& whole) {
  if (whole.args.size() == 1)
    return call_named("to_json", {{collected(whole, whole.args[0].expr)}});
  const ExprPtr key = cast_to(TypeId::Text, whole.args[0].expr);
  const ExprPtr entries =
      collected(whole, struct_of({key, whole.args[1].expr}), negation(is_null(key)));
  return call_named("to_json", {{relabel(Type::map(key->type, whole.args[1].type()), entries)}});
}

// min(x, n), or arg_min(x, key, n).
ExprPtr extremes(const Composition& whole) {
  const ExprPtr count = as_parameter(whole.name, TypeId::BigInt, whole.args.back());
  if (count->op != Op::Constant || is_null_constant(count) || count->values->integer(0) < 1)
    fail(ErrorKind::Binding, "the last argument of {} must be a constant from 1 up", whole.name);
  const bool has_key = whole.args.size() == 3;
  const ExprPtr value = typed(whole.args[0].expr);
  const ExprPtr key = has_key ? whole.args[1].expr : value;
  const ExprPtr all = collected(whole, has_key ? struct_of({key, value}) : value,
                                negation(connect(Op::Or, {is_null(key), is_null(value)})));
  const Text sort = whole.name.find("min") == Text::npos ? "list_reverse_sort" : "list_sort";
  const ExprPtr best = call_named(
      "list_slice", {{call_named(sort, {{all}})}, {integer_of(TypeId::BigInt, 1)}, {count}});
  return has_key ? transform_items(best, [](const ExprPtr& pair) { return field_of(pair, 1); })
                 : best;
}

ExprPtr quantiles(const Composition& whole) {
  const std::optional<std::vector<ExprPtr>> fractions = constant_items(whole.args[1].expr);
  if (!fractions || fractions->empty())
    fail(ErrorKind::Binding, "the fractions of {} must be a constant list that has some",
         whole.name);
  std::vector<ExprPtr> values;
  for (const ExprPtr& fraction : *fractions) {
    const std::vector<Operand> args = {whole.args[0], {fraction}};
    Composition one = whole;
    one.args = args;
    values.push_back(whole.name == "approx_quantile"
                         ? compose_aggregate(one)
                         : whole.part(whole.name, args, whole.distinct, nullptr));
  }
  return unless_null(values[0], list_of(values));
}

constexpr auto kListAggregateFunctions = std::to_array<AggregateFunction>({
    {{"list array_agg"}, {1}, collect},
    {.names = {"histogram"}, .arity = {1}, .compose = histogram},
    {.names = {"json_group_array"}, .arity = {1}, .compose = json_of_group},
    {.names = {"json_group_object"}, .arity = {2}, .compose = json_of_group},
});

}  // namespace
}  // namespace sluice::nested

namespace sluice {

std::span<const AggregateFunction> list_aggregates() { return nested::kListAggregateFunctions; }

ExprPtr compose_list_form(const Composition& call) {
  const size_t count = call.args.size();
  if ((count == 2 && WordList{"min max"}.contains(call.name)) ||
      (count == 3 && WordList{"arg_min arg_max argmin argmax min_by max_by"}.contains(call.name)))
    return nested::extremes(call);
  const bool has_fractions = count == 2 && call.args[1].type().id == TypeId::List &&
                             call.name.find("quantile") != std::string_view::npos;
  return has_fractions ? nested::quantiles(call) : nullptr;
}

}  // namespace sluice
