#include "sql/binder/calls/json_structure.h"

#include "function/binding/arguments.h"
#include "io/json/scanner.h"
#include "sql/diagnostics.h"
#include "sql/parser/parser.h"

namespace sluice::sql {
namespace {

using io::json::Shape;

Type described_type(const io::json::Token& value) {
  if (value.shape == Shape::String) return type_spelled(unescape(value), 0);
  std::vector<io::json::Member> children;
  io::json::list_children(value, children);
  if (value.shape == Shape::List && children.size() == 1)
    return Type::list(described_type(children[0].value));
  if (value.shape != Shape::Struct)
    fail(ErrorKind::Binding,
         "in the structure of from_json, {} is no type, array of one, or object", value.text);
  std::vector<TypeChild> fields;
  for (const auto& [key, child] : children)
    fields.push_back({unescape(key), described_type(child)});
  return Type::structure(fields);
}

}  // namespace

Type type_of_structure(const Operand& structure) {
  const auto text = binding::constant_text(as_text("from_json", structure));
  std::vector<io::json::Member> children;
  const auto whole = text ? io::json::read_whole(*text, children) : std::nullopt;
  if (!whole)
    fail(ErrorKind::Binding,
         R"(the structure of from_json is a constant, such as '{{"a": ["INTEGER"]}}')");
  return described_type(*whole);
}

}  // namespace sluice::sql
