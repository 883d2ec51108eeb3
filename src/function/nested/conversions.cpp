#include "function/nested/conversions.h"

#include "function/nested/family.h"
#include "types/blob_text.h"
#include "types/calendar.h"
#include "types/nested_text.h"

namespace sluice::nested {
namespace {

// Whether every value of the first type has the same bytes as the second.
bool packs_alike(Type from, Type to) {
  if (from == to || from.id == TypeId::Null) return true;
  if (from.is_integer() && to.is_integer()) return to.range().contains(from.range());
  if (from.id == TypeId::Float) return to.id == TypeId::Double;
  return from.is_nested() && from.id == to.id &&
         std::ranges::equal(from.children(), to.children(),
                            [](const TypeChild& a, const TypeChild& b) {
                              return (a.name == b.name || a.name.empty() || b.name.empty()) &&
                                     packs_alike(a.type, b.type);
                            });
}

Type with_children_as(Type type, Type child) {
  std::vector<TypeChild> children(type.children().begin(), type.children().end());
  for (TypeChild& each : children) each.type = child;
  return Type::nested_like(type, children);
}

[[noreturn]] void fail_to_cast(Type from, Type to) {
  fail(ErrorKind::Binding, "cannot cast {} to {}", from.name(), to.name());
}

ExprPtr unquoted(const ExprPtr& json) {
  return call_named("json_extract_string", {{json}, {text_of("$")}});
}

ExprPtr convert_child(Type type, const ExprPtr& child, bool tries) {
  if (child->type.id == TypeId::Json && type.id == TypeId::Text) return unquoted(child);
  if (!tries) return cast_to(type, child);
  return call_named("TRY_CAST", {{try_cast_to(type, child)}, {child}});
}

// By name, unless one of them has none.
ExprPtr convert_fields(Type type, const ExprPtr& value, bool tries) {
  const Type from = value->type;
  const bool by_place = from.children()[0].name.empty() || type.children()[0].name.empty();
  if (by_place && from.children().size() != type.children().size()) fail_to_cast(from, type);
  std::vector<ExprPtr> fields;
  bool has_match = false;
  for (const auto& [name, child] : type.children()) {
    const std::optional<size_t> place = by_place ? fields.size() : from.find_field(name);
    has_match |= place.has_value();
    fields.push_back(place ? convert_child(child, field_of(value, *place), tries) : null_of(child));
  }
  if (!has_match) fail_to_cast(from, type);
  return unless_null(value, call_typed("struct_pack", type, std::move(fields)));
}

ExprPtr convert_children(Type type, const ExprPtr& value, bool tries) {
  const Type from = value->type;
  if (packs_alike(from, type)) return relabel(type, value);
  if (type.id == TypeId::Struct) return convert_fields(type, value, tries);
  const ExprPtr items = transform_items(
      relabel(Type::list(from.element()), value),
      [&](const ExprPtr& item) { return convert_child(type.element(), item, tries); });
  const bool keeps_keys =
      type.id == TypeId::List || packs_alike(from.children()[0].type, type.children()[0].type);
  return keeps_keys ? relabel(type, items) : call_typed("map_from_entries", type, {items});
}

// Each field's name is a key.
ExprPtr map_of_fields(Type type, const ExprPtr& value, bool tries) {
  const Type from = value->type;
  std::vector<ExprPtr> entries;
  for (const TypeChild& field : from.children()) {
    if (field.name.empty()) fail_to_cast(from, type);
    entries.push_back(struct_of(
        {cast_to(type.children()[0].type, text_of(field.name)),
         convert_child(type.children()[1].type, field_of(value, entries.size()), tries)}));
  }
  return unless_null(value, call_typed("map_from_entries", type, {list_of(entries)}));
}

// A JSON number with a fraction is a DOUBLE first, and true is 1.
ExprPtr from_json_scalar(Type type, const ExprPtr& json) {
  const ExprPtr text = unquoted(json);
  ExprPtr value = cast_to(type, text);
  if (!type.is_integer()) return value;
  for (const Type own : {TypeId::Double, TypeId::Boolean}) {
    value = either_of(comparison("=", {call_named("json_type", {{json}})}, {text_of(own.name())}),
                      cast_to(type, cast_to(own, text)), value);
  }
  return value;
}

ExprPtr time_of_day(const ExprPtr& moment) {
  const ExprPtr time = cast_to(TypeId::Timestamp, moment);
  const ExprPtr midnight = call_named("date_trunc", {{text_of("day")}, {time}});
  return relabel(TypeId::Time,
                 call(Op::Subtract, TypeId::BigInt,
                      {relabel(TypeId::BigInt, time), relabel(TypeId::BigInt, midnight)}));
}

void read_text(Row& row) {
  const Type type = row.in.expr.type;
  const Text text = row.bytes(0);
  if (type.is_nested()) {
    if (split_nested(row.out, type, text)) return row.give();
    const Text kind = type.id == TypeId::List
                          ? "list"
                          : (type.id == TypeId::Map ? "map" : "struct of those fields");
    return row.fail("cannot cast '{}' from VARCHAR to a {}", text, kind);
  }
  const std::optional<std::string> bytes =
      type.id == TypeId::Blob ? parse_blob(text) : parse_uuid(text);
  if (!bytes) return row.fail("cannot cast '{}' from VARCHAR to {}", text, type.name());
  row.give_copy(*bytes);
}

Vector relabel_bytes(const KernelArgs& in) {
  Vector values = in[0];
  values.set_type(in.expr.type);
  return values;
}

std::string spell_as_cast(const Expr& expr, SpeltArgs args) {
  return fmt::format("CAST({} AS {})", args[0], expr.type.name());
}

constexpr auto kConversionList = std::to_array<ScalarFunction>({
    strict({.names = {"RELABEL"},
            .spell = [](const Expr&, SpeltArgs args) { return args[0]; },
            .kernel = relabel_bytes}),
    strict({.names = {"FROM_TEXT"},
            .spell = spell_as_cast,
            .kernel = each<read_text>,
            .explains_itself = true}),
});

}  // namespace

ExprPtr convert(Type type, const ExprPtr& value, bool tries) {
  const Type from = value->type;
  if (from == type) return value;
  if (from.id == TypeId::Null || is_null_constant(value)) return null_of(type);
  if (type.id == TypeId::Json && from.id == TypeId::Text)
    return call_typed("CHECK_JSON", type, {value});
  if (type.id == TypeId::Json) return call_named("to_json", {{value}});
  if (from.id == TypeId::Enum && type.id != TypeId::Text)
    return cast_to(type, without_enums(value));
  if (from.id == TypeId::Json) {
    if (type.id == TypeId::Text) return relabel(type, value);
    if (!type.is_nested()) return from_json_scalar(type, value);
    const ExprPtr parts =
        call_typed("SPLIT_JSON", with_children_as(type, from), {value, truth_of(tries)});
    return convert_children(type, parts, tries);
  }
  if (type.id == TypeId::Text || (from.id == TypeId::Text && !type.is_bytes()))
    return call(Op::Cast, type, {from.is_nested() ? ready_to_write(value) : value});
  if (from.id == TypeId::Text && !type.is_nested()) return call_typed("FROM_TEXT", type, {value});
  if (from.id == TypeId::Text) {
    ExprPtr parts = call_typed("FROM_TEXT", with_children_as(type, from), {value});
    if (type.id == TypeId::Map) parts = call_typed("map_from_entries", parts->type, {parts});
    return convert_children(type, parts, tries);
  }
  if (from.is_nested() && from.id == type.id) return convert_children(type, value, tries);
  if (from.id == TypeId::Struct && type.id == TypeId::Map) return map_of_fields(type, value, tries);
  if (type.id == TypeId::Time && from.is_temporal() && from.id != TypeId::Date)
    return time_of_day(value);
  if (type.id == TypeId::Period && from.id == TypeId::Interval)
    return call_typed("PERIOD", type, {integer_of(TypeId::BigInt, 0), value});
  if (type.id == TypeId::Interval && from.id == TypeId::Period)
    return call_typed("WITHOUT_MONTHS", type, {value});
  fail_to_cast(from, type);
}

constinit const Family kConversions = kConversionList;

}  // namespace sluice::nested
