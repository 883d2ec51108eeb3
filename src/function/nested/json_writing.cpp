// Functions that make JSON.
#include "function/nested/family.h"
#include "io/json/value_text.h"

namespace sluice::nested {
namespace {

Vector write_json(const KernelArgs& in) {
  std::string text;
  return for_rows(in, [&](Row& row) {
    text.clear();
    io::json::append_value(text, in[0], row.place_in(0), io::json::Numbers::AsDoubles);
    row.give_copy(text);
  });
}

// Each argument becomes JSON first, so that they have one type.
Operand bind_container(const FunctionCall& call) {
  const bool is_object = call.name == "json_object";
  if (is_object && call.args.size() % 2 != 0)
    fail(ErrorKind::Binding, "json_object takes a value after each key");
  if (call.args.empty()) return {relabel(TypeId::Json, text_of(is_object ? "{}" : "[]"))};
  std::vector<ExprPtr> items;
  for (size_t at = is_object ? 1 : 0; at < call.args.size(); at += is_object ? 2 : 1) {
    const ExprPtr value = call_named("to_json", {call.args[at]});
    items.push_back(is_object ? struct_of({as_text(call.name, call.args[at - 1]), value}) : value);
  }
  const ExprPtr list = list_of(std::move(items));
  return {call_named("to_json",
                     {{is_object ? relabel(Type::map(TypeId::Text, TypeId::Json), list) : list}})};
}

constexpr auto kJsonWritingList = std::to_array<ScalarFunction>({
    strict({.names = {"to_json json_quote array_to_json row_to_json"},
            .bind =
                [](const FunctionCall& call) {
                  return Operand{call.node(TypeId::Json, {without_enums(call.args[0].expr)})};
                },
            .kernel = write_json}),
    rewritten("json_array json_object", {0, Arity::kAny}, bind_container),
});

}  // namespace

constinit const Family kJsonWriting = kJsonWritingList;

}  // namespace sluice::nested
