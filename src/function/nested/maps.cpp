// Functions of maps, which have the bytes of a list of their entries.
#include <map>

#include "function/nested/family.h"

namespace sluice::nested {
namespace {

Item key_in(Item entry) { return packed::item_at(packed::items_in(entry), 0); }

void check_entries(Row& row) {
  Buffer<Item>& keys = row.items(0);
  for (Item& item : keys) {
    if (!is_null_item(item)) item = key_in(item);
    if (is_null_item(item)) return row.fail("the key of a map cannot be NULL");
  }
  std::sort(keys.begin(), keys.end());
  if (std::ranges::adjacent_find(keys) != keys.end())
    return row.fail("the keys of a map must all differ");
  row.give_part(row.bytes(0));
}

Operand bind_from_entries(const FunctionCall& call) {
  const ExprPtr entries = as_list(call.name, call.args[0]);
  const Type entry = entries->type.element();
  if (entry.id == TypeId::Null) return {call.node(Type::map(entry, entry), {entries})};
  if (entry.id != TypeId::Struct || entry.children().size() != 2)
    fail(ErrorKind::Binding, "{} takes a list of structs of two fields, not {}", call.name,
         entries->type.name());
  return {call.node(Type::map(entry.children()[0].type, entry.children()[1].type), {entries})};
}

void pair_up(Row& row) {
  const Buffer<Item>& keys = row.items(0);
  const Buffer<Item>& values = row.items(1);
  if (keys.size() != values.size())
    return row.fail("a map cannot have {} keys and {} values", keys.size(), values.size());
  for (size_t at = 0; at < keys.size(); ++at)
    (((row.out += packed::kOpen) += keys[at]) += values[at]) += packed::kClose;
  row.give();
}

Operand bind_map(const FunctionCall& call) {
  if (call.args.empty()) return {call_named("map_from_entries", {{call_named("list_value", {})}})};
  if (call.args.size() != 2)
    fail(ErrorKind::Binding, "map takes a list of keys and a list of values");
  const ExprPtr keys = as_list(call.name, call.args[0]);
  const ExprPtr values = as_list(call.name, call.args[1]);
  const Type entry = Type::map(keys->type.element(), values->type.element()).element();
  return {call_named("map_from_entries", {{call.node(Type::list(entry), {keys, values})}})};
}

ExprPtr as_map(Text function, const Operand& operand) {
  const Type type = operand.type();
  if (type.id == TypeId::Null) return null_of(Type::map(type, type));
  if (type.id != TypeId::Map)
    fail(ErrorKind::Binding, "{} takes a map, not {}", function, type.name());
  return operand.expr;
}

ExprPtr entries_of(const FunctionCall& call) {
  const ExprPtr map = as_map(call.name, call.args[0]);
  return relabel(Type::list(map->type.element()), map);
}

void take_sides(Row& row) {
  for (Text rest = row.bytes(0); !rest.empty();) {
    Text entry = packed::items_in(packed::take(rest));
    const Item key = packed::take(entry);
    row.out += row.integer(1) == 0 ? key : entry;
  }
  row.give();
}

ExprPtr side_of(const FunctionCall& call, size_t place) {
  const ExprPtr map = as_map(call.name, call.args[0]);
  return call_typed("MAP_SIDE", Type::list(map->type.children()[place].type),
                    {map, integer_of(TypeId::BigInt, place)});
}

// A list of the key's value, or an empty one.
void look_up(Row& row) {
  for (Text rest = row.bytes(0); !rest.empty();) {
    Text entry = packed::items_in(packed::take(rest));
    if (packed::take(entry) == row.bytes(1)) return row.give_part(entry);
  }
  row.give_part({});
}

Operand bind_look_up(const FunctionCall& call) {
  const ExprPtr map = as_map(call.name, call.args[0]);
  const Type value = map->type.children()[1].type;
  const ExprPtr key =
      with_item(call.name, {null_of(Type::list(map->type.children()[0].type))}, call.args[1])[1];
  const ExprPtr found =
      call.node(Type::list(value), {cast_to(Type::map(key->type.element(), value), map), key});
  if (call.name != "map_extract_value") return {found};
  return {call_named("list_extract", {{found}, {integer_of(TypeId::BigInt, 1)}})};
}

// A key keeps its first place, and takes its last value.
void merge_maps(Row& row) {
  std::map<Item, size_t> places;
  std::vector<Item> entries;
  bool has_any = false;
  for (size_t arg = 0; arg < row.arg_count(); ++arg) {
    has_any |= row.has(arg);
    for (const Item entry : row.items(arg)) {
      const auto [known, is_new] = places.try_emplace(key_in(entry), entries.size());
      (is_new ? entries.emplace_back() : entries[known->second]) = entry;
    }
  }
  for (const Item entry : entries) row.out += entry;
  if (has_any) row.give();
}

Operand bind_map_concat(const FunctionCall& call) {
  std::vector<Operand> maps;
  for (const Operand& arg : call.args) maps.push_back({as_map(call.name, arg)});
  const std::vector<ExprPtr> alike = unify(maps, Meeting::Choice);
  return {call.node(alike[0]->type, alike)};
}

Operand bind_map_contains(const FunctionCall& call) {
  return {call_named("list_contains",
                     {{side_of(call, call.name.ends_with("value") ? 1 : 0)}, call.args[1]})};
}

Operand bind_has_entry(const FunctionCall& call) {
  return {call_named("list_contains",
                     {{entries_of(call)}, {struct_of({call.args[1].expr, call.args[2].expr})}})};
}

constexpr auto kMapList = std::to_array<ScalarFunction>({
    strict({.names = {"map"},
            .arity = {0, 2},
            .bind = bind_map,
            .kernel = each<pair_up>,
            .explains_itself = true}),
    strict({.names = {"map_from_entries"},
            .bind = bind_from_entries,
            .kernel = each<check_entries>,
            .explains_itself = true}),
    strict({.names = {"map_extract element_at map_extract_value"},
            .arity = {2},
            .bind = bind_look_up,
            .kernel = each<look_up>}),
    lenient({.names = {"map_concat"},
             .arity = {2, Arity::kAny},
             .bind = bind_map_concat,
             .kernel = each<merge_maps>}),
    {.names = {"map_contains map_contains_value"},
     .overloads = {"contains"},
     .over = TypeId::Map,
     .arity = {2},
     .bind = bind_map_contains},
    strict({.names = {"MAP_SIDE"}, .label = "map_side", .kernel = each<take_sides>}),
    rewritten("map_contains_entry", {3}, bind_has_entry),
    rewritten("map_entries", {1}, [](auto& f) { return Operand{entries_of(f)}; }),
    rewritten("map_keys", {1}, [](auto& f) { return Operand{side_of(f, 0)}; }),
    rewritten("map_values", {1}, [](auto& f) { return Operand{side_of(f, 1)}; }),
    rewritten("cardinality", {1},
              [](auto& f) {
                return Operand{
                    cast_to(TypeId::UBigInt, call_named("array_length", {{entries_of(f)}}))};
              }),
});

}  // namespace

constinit const Family kMaps = kMapList;

}  // namespace sluice::nested
