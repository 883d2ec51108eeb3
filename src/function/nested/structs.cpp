// Functions that make a struct, or take its fields.
#include "function/binding/suggest.h"
#include "function/nested/family.h"
#include "types/text_cursor.h"

namespace sluice::nested {
namespace {

struct Fields {
  std::vector<ExprPtr> values;
  std::vector<std::string> names;

  void add(Text name, ExprPtr value) {
    names.emplace_back(name);
    values.push_back(std::move(value));
  }
  void add_all(const ExprPtr& whole) {
    for (size_t place = 0; const TypeChild& field : whole->type.children())
      add(field.name, field_of(whole, place++));
  }
  [[nodiscard]] Operand finish() const { return {struct_of(values, names)}; }
};

const ExprPtr& as_struct(const FunctionCall& call, size_t arg = 0) {
  const Type type = call.args[arg].type();
  if (type.id != TypeId::Struct)
    fail(ErrorKind::Binding, "{} takes a struct, not {}", call.name, type.name());
  return call.args[arg].expr;
}

Text name_of_field(const FunctionCall& call, const Operand& arg) {
  if (arg.name.empty())
    fail(ErrorKind::Binding, "{} needs a name for each field, as in a := 1", call.name);
  return arg.name;
}

Operand bind_struct(const FunctionCall& call) {
  Fields fields;
  for (const Operand& arg : call.args)
    fields.add(call.name == "row" ? "" : name_of_field(call, arg), arg.expr);
  return fields.finish();
}

Operand bind_field(const FunctionCall& call) {
  const Type type = call.args[0].type();
  if (type.id == TypeId::Null) return call.args[0];
  if (type.id == TypeId::Map || type.id == TypeId::Json)
    return bind_scalar_call("list_extract", call.args);
  const ExprPtr& key = call.args[1].expr;
  const std::span<const TypeChild> fields = as_struct(call)->type.children();
  if (key->op != Op::Constant || is_null_constant(key) ||
      (!key->type.is_integer() && key->type.id != TypeId::Text))
    fail(ErrorKind::Binding,
         "the field of a struct must be a constant: its name, or its position if it has none");
  if (key->type.is_integer()) {
    const i128 position = key->values->integer(0);
    if (position < 1 || position > std::ssize(fields))
      fail(ErrorKind::Binding, "this struct has fields from 1 to {}, not {}", fields.size(),
           position);
    return {field_of(call.args[0].expr, static_cast<size_t>(position - 1))};
  }
  const Text name = constant_text(key).value();
  if (const std::optional<size_t> place = type.find_field(name); place && !name.empty())
    return {field_of(call.args[0].expr, *place)};
  std::vector<Text> names;
  for (const TypeChild& field : fields) names.push_back(field.name);
  fail(ErrorKind::Binding, "unknown field \"{}\"{}", name, suggest(name, names));
}

void pick_field(Row& row) {
  row.give_item(packed::item_at(row.bytes(0), static_cast<size_t>(row.integer(1))));
}

std::string spell_field(const Expr& expr, SpeltArgs args) {
  const auto place = static_cast<size_t>(expr.args[1]->values->integer(0));
  const std::string& name = expr.args[0]->type.children()[place].name;
  return name.empty() ? fmt::format("{}[{}]", args[0], place + 1) : args[0] + '.' + name;
}

Operand bind_with_fields(const FunctionCall& call) {
  Fields fields;
  fields.add_all(as_struct(call));
  for (const Operand& arg : call.args.subspan(1)) {
    const std::optional<size_t> place = call.args[0].type().find_field(name_of_field(call, arg));
    if (place && call.name == "struct_update") {
      fields.values[*place] = arg.expr;
      fields.names[*place] = arg.name;
    } else {
      fields.add(arg.name, arg.expr);
    }
  }
  return fields.finish();
}

Operand bind_struct_concat(const FunctionCall& call) {
  Fields fields;
  for (size_t arg = 0; arg < call.args.size(); ++arg) fields.add_all(as_struct(call, arg));
  return fields.finish();
}

Operand bind_keys_or_values(const FunctionCall& call) {
  const ExprPtr& whole = as_struct(call);
  std::vector<ExprPtr> names;
  std::vector<TypeChild> unnamed;
  for (const auto& [name, type] : whole->type.children()) {
    names.push_back(text_of(name));
    unnamed.push_back({"", type});
  }
  if (call.name == "struct_values") return {relabel(Type::structure(unnamed), whole)};
  if (whole->type.children()[0].name.empty())
    fail(ErrorKind::Binding, "this struct's fields have no names");
  return {unless_null(whole, list_of(names))};
}

constexpr auto kStructList = std::to_array<ScalarFunction>({
    lenient({.names = {"struct_pack row"},
             .arity = {1, Arity::kAny},
             .bind = bind_struct,
             .kernel = pack_arguments,
             .nulls = Nulls::Never}),
    strict({.names = {"struct_extract"},
            .arity = {2},
            .bind = bind_field,
            .spell = spell_field,
            .kernel = each<pick_field>}),
    rewritten("struct_insert struct_update", {2, Arity::kAny}, bind_with_fields),
    rewritten("struct_concat", {1, Arity::kAny}, bind_struct_concat),
    rewritten("struct_keys struct_values", {1}, bind_keys_or_values),
});

}  // namespace

constinit const Family kStructs = kStructList;

}  // namespace sluice::nested
