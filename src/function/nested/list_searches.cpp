// Functions that look for items in a list, or take lists for sets.
#include "function/nested/family.h"

namespace sluice::nested {
namespace {

void find_position(Row& row) {
  i64 position = 1;
  for (Text rest = row.bytes(0); !rest.empty(); ++position) {
    if (packed::take(rest) == row.bytes(1)) return row.give_integer(position);
  }
}

void find_item(Row& row) {
  if (row.bytes(1) == kNull) return;
  row.give_integer(0);
  for (Text rest = row.bytes(0); !rest.empty();) {
    if (packed::take(rest) == row.bytes(1)) return row.give_integer(1);
  }
}

template <TypeId kResult>
Operand bind_item_search(const FunctionCall& call) {
  std::vector<ExprPtr> args = with_item(call.name, call.args[0], call.args[1]);
  if (kResult == TypeId::Boolean && args[0]->op == Op::Constant && !is_null_constant(args[0]) &&
      !args[0]->type.element().is_nested() && args[0]->type.element().id != TypeId::Null) {
    // As IN, which a scan tests on codes.
    const ExprPtr item = cast_to(args[0]->type.element(), call.args[1].expr);
    const ExprPtr known = call_named("LIST_VALUES", {{args[0]}});
    return {unless_null(item, in_values(item, packed::Flat(*known->values).items))};
  }
  return {call.node(kResult, std::move(args))};
}

// Sorted and distinct, without NULL.
Buffer<Item>& set_of(Row& row, size_t arg) {
  Buffer<Item>& items = row.items(arg);
  std::erase(items, kNull);
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

template <bool kWantsAll>
void compare_sets(Row& row) {
  const Buffer<Item>& set = set_of(row, 0);
  const auto decides = [&](Item item) {
    return !is_null_item(item) && std::binary_search(set.begin(), set.end(), item) != kWantsAll;
  };
  row.give_integer(std::ranges::any_of(row.items(1), decides) != kWantsAll);
}

Operand bind_set_test(const FunctionCall& call) {
  std::vector<ExprPtr> lists = unify_lists(call.name, call.args);
  if (call.name == "<@") std::swap(lists[0], lists[1]);
  return {call.node(TypeId::Boolean, std::move(lists))};
}

// Those of the first list that the last has, each where it first comes.
void keep_common(Row& row) {
  if (!row.has(0)) return;
  const Buffer<Item>& set = set_of(row, row.arg_count() - 1);
  std::vector<bool> is_taken(set.size());
  for (Text rest = row.bytes(0); !rest.empty();) {
    const Item item = packed::take(rest);
    const auto place =
        static_cast<size_t>(std::lower_bound(set.begin(), set.end(), item) - set.begin());
    if (place == set.size() || set[place] != item || is_taken[place]) continue;
    is_taken[place] = true;
    row.out += item;
  }
  row.give();
}

Operand bind_common(const FunctionCall& call) {
  const std::vector<ExprPtr> lists = unify_lists(call.name, call.args);
  return {call.node(lists[0]->type, lists)};
}

void drop_nulls(Row& row) {
  for (const Item item : row.items(0)) {
    if (!is_null_item(item)) row.out += item;
  }
  row.give();
}

Operand bind_unique(const FunctionCall& call) {
  const ExprPtr distinct = call_named("list_distinct", {{as_list(call.name, call.args[0])}});
  return {cast_to(TypeId::UBigInt, call_named("array_length", {{distinct}}))};
}

// `x < ANY (list)`, of the comparison's sign, x and the list.
Operand bind_any_item(const FunctionCall& call) {
  const Text sign = constant_text(call.args[0].expr).value();
  const Operand& value = call.args[1];
  const ExprPtr list = as_list("ANY", call.args[2]);
  if (const auto items = constant_items(list); items && !items->empty() && sign == "=") {
    std::vector<Operand> args = {value};
    for (const ExprPtr& item : *items) args.push_back({item});
    return {in_list(args)};
  }
  const Operand truths{
      transform_items(list, [&](const ExprPtr& item) { return comparison(sign, value, {item}); })};
  const auto lacks = [&](ExprPtr truth) {
    return is_null(call_named("list_position", {truths, {std::move(truth)}}));
  };
  const ExprPtr unknown = null_of(TypeId::Boolean);
  return {either_of(lacks(truth_of(true)), either_of(lacks(unknown), truth_of(false), unknown),
                    truth_of(true))};
}

constexpr auto kListSearchList = std::to_array<ScalarFunction>({
    strict({.names = {"list_contains list_has array_contains array_has"},
            .overloads = {"contains"},
            .over = TypeId::List,
            .arity = {2},
            .bind = bind_item_search<TypeId::Boolean>,
            .kernel = each<find_item>}),
    strict({.names = {"list_position list_indexof array_position array_indexof"},
            .arity = {2},
            .bind = bind_item_search<TypeId::Integer>,
            .kernel = each<find_position>}),
    strict({.names = {"list_has_all array_has_all @> <@"},
            .arity = {2},
            .bind = bind_set_test,
            .kernel = each<compare_sets<true>>}),
    strict({.names = {"list_has_any array_has_any &&"},
            .arity = {2},
            .bind = bind_set_test,
            .kernel = each<compare_sets<false>>}),
    lenient({.names = {"list_intersect array_intersect"},
             .arity = {2},
             .bind = bind_common,
             .kernel = each<keep_common>}),
    strict({.names = {"list_distinct array_distinct"},
            .bind = bind_common,
            .kernel = each<keep_common>}),
    strict({.names = {"LIST_VALUES"},
            .bind = bind_common,
            .label = "without_nulls",
            .kernel = each<drop_nulls>}),
    rewritten("list_unique array_unique", {1}, bind_unique),
    rewritten("ANY", {3}, bind_any_item),
});

}  // namespace

constinit const Family kListSearches = kListSearchList;

}  // namespace sluice::nested
