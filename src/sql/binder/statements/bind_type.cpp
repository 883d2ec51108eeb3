#include <set>

#include "function/binding/build.h"
#include "sql/binder/binder.h"
#include "sql/diagnostics.h"
#include "sql/parser/parser.h"

namespace sluice::sql {
namespace {

Type enum_of_rows(const syntax::Select& query, const BindContext& context) {
  BoundQuery bound = bind_query(query, context);
  if (bound.outputs.size() != 1)
    fail_at(ErrorKind::Binding, query.offset, "the query of an ENUM must have one column");
  const auto& answers = context.circumstances("an ENUM of a query", query.offset).wanted_values;
  if (context.state.answers == answers.size()) {
    bound.outputs[0] = binding::cast_to(TypeId::Text, bound.outputs[0]);
    throw ValuesWanted{
        std::make_shared<logical::Plan>(finish_plan(std::move(bound), context.state))};
  }
  std::vector<std::string> labels = answers.back();
  std::set<std::string> seen;
  std::erase_if(labels, [&](const std::string& label) { return !seen.insert(label).second; });
  return Type::enumeration(labels);
}

}  // namespace

Statement bind_type(const syntax::Statement& statement, const BindContext& context) {
  const Catalog& catalog = context.environment.catalog;
  const syntax::Name& name = statement.table.name;
  const bool exists = catalog.find_type(name.text).has_value();
  const bool creates = statement.kind == syntax::Statement::Kind::CreateType;
  if (exists == creates && !statement.or_replace) {
    if (statement.conditional) return Nothing{};
    fail_at(ErrorKind::Binding, name.offset, "the type \"{}\" {}", name.text,
            exists ? "already exists" : "does not exist");
  }
  if (!creates) return NameType{name.text};
  if (is_built_in_type(name.text))
    fail_at(ErrorKind::Binding, name.offset, "\"{}\" is a built-in type", name.text);
  return NameType{name.text, placed_at(name.offset, [&] {
                    return statement.query ? enum_of_rows(*statement.query, context)
                                           : resolve_type(statement.type, &catalog);
                  })};
}

}  // namespace sluice::sql
