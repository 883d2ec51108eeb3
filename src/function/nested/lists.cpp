// Functions that make a list, or cut, join and rearrange lists.
#include <numeric>

#include "function/nested/family.h"
#include "text/utf8.h"
#include "types/text_cursor.h"

namespace sluice::nested {
namespace {

Operand bind_list_value(const FunctionCall& call) {
  if (!call.args.empty()) return {list_of(unify(call.args, Meeting::Choice))};
  return {relabel(Type::list(TypeId::Null), text_of(""))};
}

void count_items(Row& row) { row.give_integer(packed::count(row.bytes(0))); }

Operand bind_length(const FunctionCall& call) {
  const ExprPtr list = as_list(call.name, call.args[0]);
  if (call.args.size() > 1 &&
      !is_truth(comparison("=", call.args[1], {integer_of(TypeId::BigInt, 1)}), true))
    fail(ErrorKind::Unsupported, "{} of a dimension other than 1 is not supported", call.name);
  return {call.node(TypeId::BigInt, {list})};
}

void pick_item(Row& row) {
  const i64 position = row.integer(1);
  if (position == -1) {
    Item last = kNull;
    for (Text rest = row.bytes(0); !rest.empty();) last = packed::take(rest);
    return row.give_item(last);
  }
  const i64 place =
      position < 0 ? position + static_cast<i64>(packed::count(row.bytes(0))) : position - 1;
  if (place >= 0 && std::cmp_less(place, row.bytes(0).size()))
    row.give_item(packed::item_at(row.bytes(0), static_cast<size_t>(place)));
}

Operand bind_subscript(const FunctionCall& call) {
  switch (call.args[0].type().id) {
    case TypeId::Struct: return bind_scalar_call("struct_extract", call.args);
    case TypeId::Map: return bind_scalar_call("map_extract_value", call.args);
    case TypeId::Json: return bind_scalar_call("json_extract", call.args);
    case TypeId::Text:
      return {
          call_named("substring", {call.args[0], call.args[1], {integer_of(TypeId::BigInt, 1)}})};
    default: break;
  }
  const ExprPtr list = as_list(call.name, call.args[0]);
  const ExprPtr position = as_parameter(call.name, TypeId::BigInt, call.args[1]);
  const Type type = list->type.element();
  return {type.id == TypeId::Null ? null_of(type) : call.node(type, {list, position})};
}

// Of a list's items, a text's characters or a BLOB's bytes. The least and the greatest BIGINT stand
// for bounds that were left out.
void cut_slice(Row& row) {
  const TypeId kind = row.in.expr.type.id;
  const Text whole = row.bytes(0);
  Buffer<Item> characters;
  for (Text rest = whole; kind != TypeId::List && !rest.empty();
       rest.remove_prefix(characters.back().size()))
    characters.push_back(
        rest.substr(0, kind == TypeId::Blob ? 1 : text::first_code_point(rest).bytes));
  const Buffer<Item>& items = kind == TypeId::List ? row.items(0) : characters;
  const i64 size = std::ssize(items);
  const i64 step = row.integer(3);
  if (step == 0) return row.fail("the step of a slice cannot be 0");
  const i64 from = row.integer(step > 0 ? 1 : 2);
  const i64 to = row.integer(step > 0 ? 2 : 1);
  const auto is_absent = [](i64 bound) { return bound == INT64_MIN || bound == INT64_MAX; };
  const i64 first = is_absent(from) && (step < 0 || from < 0)
                        ? 0
                        : std::clamp<i64>(from < 0 ? size + from : from - 1, 0, size);
  const i64 end = is_absent(to) && (step < 0 || to > 0)
                      ? size
                      : std::clamp<i64>(to < 0 ? size + to + 1 : to, 0, size);
  if (step == 1) {
    if (first >= end) return row.give_part({});
    const Item last = items[static_cast<size_t>(end - 1)];
    return row.give_part({items[static_cast<size_t>(first)].data(), last.data() + last.size()});
  }
  for (i128 at = step > 0 ? first : end - 1; at >= first && at < end; at += step)
    row.out += items[static_cast<size_t>(at)];
  row.give();
}

Operand bind_slice(const FunctionCall& call) {
  const TypeId kind = call.args[0].type().id;
  const bool is_string = kind == TypeId::Text || kind == TypeId::Blob;
  if (is_string && call.args.size() > 3)
    fail(ErrorKind::Unsupported, "a slice of text with a step is not supported");
  std::vector<ExprPtr> args = {is_string ? call.args[0].expr : as_list(call.name, call.args[0])};
  for (const Operand& bound : call.args.subspan(1)) args.push_back(as_amount(call.name, bound));
  args.resize(4, integer_of(TypeId::BigInt, 1));
  return {call.node(args[0]->type, args)};
}

ExprPtr slice_of(const Operand& list, i64 from, i64 to, i64 step = 1) {
  return call_named("list_slice", {{as_list("this function", list)},
                                   {integer_of(TypeId::BigInt, from)},
                                   {integer_of(TypeId::BigInt, to)},
                                   {integer_of(TypeId::BigInt, step)}});
}

void concatenate_lists(Row& row) {
  for (size_t arg = 0; arg < row.arg_count(); ++arg) row.out += row.bytes(arg);
  row.give();
}

Operand bind_list_concat(const FunctionCall& call) {
  const auto is_untyped = [](const Operand& arg) { return arg.type().id == TypeId::Null; };
  if (std::ranges::all_of(call.args, is_untyped)) return call.args[0];
  const std::vector<ExprPtr> lists = unify_lists(call.name, call.args);
  return {call.node(lists[0]->type, lists)};
}

Operand bind_adding(const FunctionCall& call) {
  const size_t list = call.name.ends_with("prepend") ? 1 : 0;
  std::vector<ExprPtr> lists = with_item(call.name, call.args[list], call.args[1 - list]);
  if (list == 1 || call.name.ends_with("front")) std::swap(lists[0], lists[1]);
  return {call_typed("list_concat", lists[0]->type, lists)};
}

void flatten_lists(Row& row) {
  for (const Item list : row.items(0)) {
    if (!is_null_item(list)) row.out += packed::items_in(list);
  }
  row.give();
}

Operand bind_flatten(const FunctionCall& call) {
  const ExprPtr lists = as_list(call.name, call.args[0]);
  const ExprPtr inner = as_list(call.name, {null_of(lists->type.element())});
  return {call.node(inner->type, {lists})};
}

void repeat_items(Row& row) {
  const i64 times = row.bytes(0).empty() ? 0 : row.integer(1);
  if (i128{times} * packed::count(row.bytes(0)) > kLongestMadeList)
    return row.fail("repeat makes a list of {} items at most", kLongestMadeList);
  for (i64 done = 0; done < times; ++done) row.out += row.bytes(0);
  row.give();
}

Operand bind_repeat(const FunctionCall& call) {
  const ExprPtr list = as_list(call.name, call.args[0]);
  return {call.node(list->type, {list, as_parameter(call.name, TypeId::BigInt, call.args[1])})};
}

void resize_list(Row& row) {
  if (!row.has(0)) return;
  const i64 size = row.has(1) ? row.integer(1) : 0;
  if (size < 0 || size > kLongestMadeList)
    return row.fail("list_resize takes a length from 0 to {}, not {}", kLongestMadeList, size);
  Text rest = row.bytes(0);
  for (i64 done = 0; done < size; ++done)
    row.out += rest.empty() ? row.bytes(2) : packed::take(rest);
  row.give();
}

Operand bind_resize(const FunctionCall& call) {
  ExprPtr list = as_list(call.name, call.args[0]);
  const ExprPtr filler = call.args.size() > 2 ? call.args[2].expr : null_of(TypeId::Null);
  if (list->type.element().id == TypeId::Null) list = cast_to(Type::list(filler->type), list);
  return {call.node(list->type, {list, as_amount(call.name, call.args[1]),
                                 list_of({cast_to(list->type.element(), filler)})})};
}

// By a list of positions or of booleans.
void choose_items(Row& row) {
  const bool is_mask = row.in.expr.args[1]->type.element().id == TypeId::Boolean;
  const Buffer<Item>& items = row.items(0);
  for (i128 place = 0; const Item choice : row.items(1)) {
    if (is_null_item(choice))
      return row.fail("the second list of {} cannot have a NULL",
                      is_mask ? "list_where" : "list_select");
    const i128 position = is_mask ? ++place : packed::integer_in(choice);
    if (is_mask && packed::integer_in(choice) == 0) continue;
    row.out += position >= 1 && position <= std::ssize(items)
                   ? items[static_cast<size_t>(position - 1)]
                   : kNull;
  }
  row.give();
}

Operand bind_choice(const FunctionCall& call) {
  const ExprPtr list = as_list(call.name, call.args[0]);
  const ExprPtr choices = as_list(call.name, call.args[1]);
  const Type given = choices->type.element();
  const bool is_mask = call.name.ends_with("where");
  if (given.id != TypeId::Null && (is_mask ? given.id != TypeId::Boolean : !given.is_integer()))
    fail(ErrorKind::Binding, "{} takes a list of {}, not {}", call.name,
         is_mask ? "booleans" : "positions", choices->type.name());
  return {
      call.node(list->type,
                {list, cast_to(Type::list(is_mask ? TypeId::Boolean : TypeId::BigInt), choices)})};
}

// The last argument says whether the shortest list ends it.
void zip_lists(Row& row) {
  const size_t last = row.arg_count() - 1;
  std::vector<Text> rests;
  for (size_t arg = 0; arg < last; ++arg) rests.push_back(row.bytes(arg));
  const auto most_ended =
      static_cast<std::ptrdiff_t>(row.has(last) && row.integer(last) != 0 ? 1 : last);
  while (std::ranges::count(rests, Text()) < most_ended) {
    row.out += packed::kOpen;
    for (Text& rest : rests) row.out += packed::take(rest);
    row.out += packed::kClose;
  }
  row.give();
}

Operand bind_zip(const FunctionCall& call) {
  const bool has_flag = call.args.size() > 1 && call.args.back().type().id == TypeId::Boolean;
  std::vector<ExprPtr> args;
  std::vector<TypeChild> fields;
  for (const Operand& list : call.args.first(call.args.size() - (has_flag ? 1 : 0)))
    fields.push_back({"", args.emplace_back(as_list(call.name, list))->type.element()});
  args.push_back(has_flag ? call.args.back().expr : truth_of(false));
  return {call.node(Type::list(Type::structure(fields)), args)};
}

// The items, or their positions. The other arguments say whether it descends, and NULLs come first.
template <bool kGivesPositions>
void sort_items(Row& row) {
  const Buffer<Item>& items = row.items(0);
  Buffer<u32> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  const bool descends = row.integer(1) != 0;
  const bool nulls_first = row.integer(2) != 0;
  std::ranges::sort(order, [&](u32 a, u32 b) {
    const int sign = items[a].compare(items[b]);
    if (sign == 0) return a < b;
    return (sign < 0) !=
           (is_null_item(items[a]) || is_null_item(items[b]) ? nulls_first : descends);
  });
  for (const u32 place : order)
    kGivesPositions ? packed::put_integer(row.out, place + 1)
                    : static_cast<void>(row.out += items[place]);
  row.give();
}

// Whether the argument is the second of two words.
ExprPtr sort_option(const FunctionCall& call, size_t arg, Text usual, Text other) {
  if (arg >= call.args.size()) return truth_of(false);
  const ExprPtr given = as_text(call.name, call.args[arg]);
  if (is_null_constant(given)) return null_of(TypeId::Boolean);
  const Text word = constant_text(given).value_or("");
  if (!equal_ignoring_case(word, usual) && !equal_ignoring_case(word, other))
    fail(ErrorKind::Binding, "{} takes the constant '{}' or '{}' there", call.name, usual, other);
  return truth_of(equal_ignoring_case(word, other));
}

Operand bind_sort(const FunctionCall& call) {
  const ExprPtr list = as_list(call.name, call.args[0]);
  const bool is_reversed = call.name.ends_with("reverse_sort");
  return {call.node(call.name.ends_with("sort") ? list->type : Type::list(TypeId::BigInt),
                    {list, is_reversed ? truth_of(true) : sort_option(call, 1, "ASC", "DESC"),
                     sort_option(call, is_reversed ? 1 : 2, "NULLS LAST", "NULLS FIRST")})};
}

constexpr Arity kSome{1, Arity::kAny};

constexpr auto kListList = std::to_array<ScalarFunction>({
    lenient({.names = {"list_value list_pack array_value"},
             .arity = {0, Arity::kAny},
             .bind = bind_list_value,
             .kernel = pack_arguments,
             .nulls = Nulls::Never}),
    strict({.names = {"array_length"},
            .overloads = {"length len"},
            .over = TypeId::List,
            .arity = {1, 2},
            .bind = bind_length,
            .kernel = each<count_items>,
            .range = [](const BoundsArgs&) { return MaybeInterval({0, i128{1} << 48}); }}),
    strict({.names = {"list_extract list_element array_extract"},
            .arity = {2},
            .bind = bind_subscript,
            .kernel = each<pick_item>}),
    strict({.names = {"list_slice array_slice"},
            .arity = {3, 4},
            .bind = bind_slice,
            .kernel = each<cut_slice>,
            .fails = [](const BoundsArgs& in) { return in.range(3).contains({0, 0}); },
            .explains_itself = true}),
    rewritten("list_reverse array_reverse", {1},
              [](auto& f) { return Operand{slice_of(f.args[0], -1, 1, -1)}; }),
    rewritten("array_pop_back", {1}, [](auto& f) { return Operand{slice_of(f.args[0], 1, -2)}; }),
    rewritten("array_pop_front", {1}, [](auto& f) { return Operand{slice_of(f.args[0], 2, -1)}; }),
    lenient({.names = {"list_concat list_cat array_concat array_cat"},
             .overloads = {"concat"},
             .over = TypeId::List,
             .arity = kSome,
             .bind = bind_list_concat,
             .kernel = each<concatenate_lists>,
             .nulls = Nulls::Never}),
    strict({.overloads = {"||"},
            .over = TypeId::List,
            .arity = {2},
            .bind = bind_list_concat,
            .sign = " || ",
            .kernel = each<concatenate_lists>}),
    rewritten(
        "list_append array_append array_push_back list_prepend array_prepend array_push_front", {2},
        bind_adding),
    strict({.names = {"flatten"}, .bind = bind_flatten, .kernel = each<flatten_lists>}),
    strict({.overloads = {"repeat"},
            .over = TypeId::List,
            .arity = {2},
            .bind = bind_repeat,
            .label = "repeat",
            .kernel = each<repeat_items>,
            .explains_itself = true}),
    lenient({.names = {"list_resize array_resize"},
             .arity = {2, 3},
             .bind = bind_resize,
             .kernel = each<resize_list>,
             .explains_itself = true}),
    strict({.names = {"list_select array_select"},
            .arity = {2},
            .bind = bind_choice,
            .kernel = each<choose_items>,
            .explains_itself = true}),
    strict({.names = {"list_where array_where"},
            .arity = {2},
            .bind = bind_choice,
            .kernel = each<choose_items>,
            .explains_itself = true}),
    lenient({.names = {"list_zip array_zip"},
             .arity = kSome,
             .bind = bind_zip,
             .kernel = each<zip_lists>}),
    strict({.names = {"list_sort array_sort"},
            .arity = {1, 3},
            .bind = bind_sort,
            .kernel = each<sort_items<false>>}),
    strict({.names = {"list_reverse_sort array_reverse_sort"},
            .arity = {1, 2},
            .bind = bind_sort,
            .kernel = each<sort_items<false>>}),
    strict({.names = {"list_grade_up array_grade_up grade_up"},
            .arity = {1, 3},
            .bind = bind_sort,
            .kernel = each<sort_items<true>>}),
});

}  // namespace

constinit const Family kLists = kListList;

}  // namespace sluice::nested
