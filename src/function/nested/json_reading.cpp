// Functions that look into JSON.
#include "function/nested/family.h"
#include "function/nested/json_path.h"
#include "io/json/value_text.h"
#include "types/value_text.h"

namespace sluice::nested {
namespace {

using io::json::Member;
using io::json::Shape;
using io::json::Token;

void fail_as_malformed(Row& row) {
  row.fail("{}", row.in.raises ? io::json::fault_in(row.bytes(0)) : "");
}

// Each of these packs what its function says of one value.
void put_json(packed::Bytes& out, const Token& value) {
  std::string text;
  io::json::append_minified(text, value);
  packed::put_text(out, text);
}

void put_scalar(packed::Bytes& out, const Token& value) {
  value.shape == Shape::Null || value.shape >= Shape::List ? static_cast<void>(out += kNull)
                                                           : put_json(out, value);
}

void put_string(packed::Bytes& out, const Token& value) {
  if (value.shape == Shape::Null) {
    out += kNull;
  } else if (value.shape != Shape::String) {
    put_json(out, value);
  } else {
    value.escaped ? packed::put_text(out, unescape(value)) : packed::put_text(out, value.text);
  }
}

void put_type_name(packed::Bytes& out, const Token& value) {
  constexpr std::array kNames = {"NULL", "BOOLEAN", "DOUBLE", "VARCHAR", "ARRAY", "OBJECT"};
  const Type integer = value.text.starts_with('-') ? TypeId::BigInt : TypeId::UBigInt;
  const bool is_whole = value.shape == Shape::Number &&
                        value.text.find_first_of(".eE") == Text::npos &&
                        parse_integral(value.text, integer);
  packed::put_text(out, is_whole ? integer.name() : kNames.at(static_cast<size_t>(value.shape)));
}

void put_keys(packed::Bytes& out, const Token& value) {
  std::vector<Member> members;
  if (value.shape == Shape::Struct) io::json::list_children(value, members);
  out += packed::kOpen;
  for (const Member& member : members) packed::put_text(out, unescape(member.key));
  out += packed::kClose;
}

void put_length(packed::Bytes& out, const Token& value) {
  std::vector<Member> items;
  if (value.shape == Shape::List) io::json::list_children(value, items);
  packed::put_integer(out, items.size());
}

// Of the JSON, a path, and whether that has a wildcard and so gives a list.
Vector at_path(const KernelArgs& in, void (*put)(packed::Bytes&, const Token&)) {
  std::optional<JsonPath> path;
  Text last_path;
  std::vector<Token> found;
  return for_rows(in, [&](Row& row) {
    if (!path || row.bytes(1) != last_path) path = JsonPath::parse(last_path = row.bytes(1));
    if (!path) return row.fail("'{}' is not a JSON path that Sluice reads", last_path);
    const bool gives_list = row.integer(2) != 0;
    if (path->has_wildcard() && !gives_list)
      return row.fail("a JSON path with * must be one constant");
    if (!path->find(row.bytes(0), found)) return fail_as_malformed(row);
    for (const Token& value : found) put(row.out, value);
    if (gives_list) return row.give();
    if (!found.empty()) row.give_item(row.out);
  });
}

ExprPtr as_json(Text function, const Operand& operand) {
  return operand.type().id == TypeId::Json ? operand.expr : as_text(function, operand);
}

Operand bind_at_path(const FunctionCall& call, Type type) {
  const ExprPtr json = as_json(call.name, call.args[0]);
  const Operand given = call.args.size() > 1 ? call.args[1] : Operand{text_of("$")};
  const auto at = [&](const ExprPtr& key) {
    ExprPtr path = key;
    if (key->type.is_integer())
      path = call_named("||", {{call_named("||", {{text_of("$[")}, {key}})}, {text_of("]")}});
    const ExprPtr text = as_text(call.name, {path});
    const std::optional<JsonPath> known = JsonPath::parse(constant_text(text).value_or(""));
    const bool gives_list = known && known->has_wildcard();
    return call.node(gives_list ? Type::list(type) : type, {json, text, truth_of(gives_list)});
  };
  if (given.type().id != TypeId::List) return {at(given.expr)};
  return {unless_null(json, transform_items(given.expr, at))};
}

template <void (*kPut)(packed::Bytes&, const Token&), TypeId kType>
constexpr ScalarFunction by_path(Text names, Arity arity) {
  return strict({.names = {names},
                 .arity = arity,
                 .bind =
                     [](const FunctionCall& call) {
                       return bind_at_path(
                           call, kType == TypeId::List ? Type::list(TypeId::Text) : kType);
                     },
                 .kernel = [](const KernelArgs& in) { return at_path(in, kPut); },
                 .explains_itself = true});
}

Operand bind_exists(const FunctionCall& call) {
  const ExprPtr kind = bind_scalar_call("json_type", call.args).expr;
  const auto is_there = [](const ExprPtr& found) { return negation(is_null(found)); };
  if (kind->type.id == TypeId::List) return {transform_items(kind, is_there)};
  return {unless_null(call.args[0].expr, unless_null(call.args[1].expr, is_there(kind)))};
}

// The binder gives a NULL of the type in place of the structure.
Operand bind_from_json(const FunctionCall& call) {
  const ExprPtr json = cast_to(TypeId::Json, as_json(call.name, call.args[0]));
  return {call_named("TRY_CAST", {{try_cast_to(call.args[1].type(), json)}, {json}})};
}

void check_json(Row& row) {
  const bool is_sound = io::json::read_whole(row.bytes(0)).has_value();
  if (row.in.expr.type.id == TypeId::Boolean) return row.give_integer(is_sound);
  is_sound ? row.give_part(row.bytes(0)) : fail_as_malformed(row);
}

// Into a list, a struct or a map of JSON. Unless it tries, an object must have just a struct's
// keys.
void split_json(Row& row) {
  const Type type = row.in.expr.type;
  std::vector<Member> children;
  const std::optional<Token> whole = io::json::read_whole(row.bytes(0), children);
  if (!whole) return fail_as_malformed(row);
  const bool tries = row.integer(1) != 0;
  const bool is_by_place = type.id == TypeId::List;
  if (whole->shape != (is_by_place ? Shape::List : Shape::Struct)) {
    if (whole->shape == Shape::Null || tries) return;
    return row.fail("cannot cast {} from JSON, as it is no {}", row.bytes(0),
                    is_by_place ? "array" : "object");
  }
  const auto put = [&](const Token& value) {
    value.shape == Shape::Null ? static_cast<void>(row.out += kNull) : put_json(row.out, value);
  };
  if (type.id == TypeId::Struct) {
    size_t matches = 0;
    for (const TypeChild& field : type.children()) {
      const auto found = std::ranges::find(children, field.name,
                                           [](const Member& each) { return unescape(each.key); });
      matches += found != children.end() ? 1 : 0;
      put(found != children.end() ? found->value : Token());
    }
    if (tries || (matches == children.size() && matches == type.children().size()))
      return row.give();
    return row.fail(
        "cannot cast {} from JSON, as its keys are not the struct's fields; from_json allows that",
        row.bytes(0));
  }
  for (const auto& [key, value] : children) {
    if (!is_by_place) put_json(row.out += packed::kOpen, key);
    put(value);
    if (!is_by_place) row.out += packed::kClose;
  }
  row.give();
}

constexpr auto kJsonReadingList = std::to_array<ScalarFunction>({
    by_path<put_json, TypeId::Json>("json_extract json_extract_path ->", {2}),
    by_path<put_json, TypeId::Json>("json", {1}),
    by_path<put_string, TypeId::Text>("json_extract_string json_extract_path_text ->>", {2}),
    by_path<put_scalar, TypeId::Text>("json_value", {2}),
    by_path<put_type_name, TypeId::Text>("json_type", {1, 2}),
    by_path<put_keys, TypeId::List>("json_keys", {1, 2}),
    by_path<put_length, TypeId::UBigInt>("json_array_length", {1, 2}),
    rewritten("from_json json_transform", {2}, bind_from_json),
    rewritten("json_exists", {2}, bind_exists),
    strict({.names = {"json_valid"},
            .takes = {TypeId::Text},
            .returns = TypeId::Boolean,
            .kernel = each<check_json>}),
    strict({.names = {"CHECK_JSON"},
            .label = "json",
            .kernel = each<check_json>,
            .explains_itself = true}),
    strict({.names = {"SPLIT_JSON"},
            .label = "from_json",
            .kernel = each<split_json>,
            .explains_itself = true}),
});

}  // namespace

constinit const Family kJsonReading = kJsonReadingList;

}  // namespace sluice::nested
