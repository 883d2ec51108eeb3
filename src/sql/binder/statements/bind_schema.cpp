#include "sql/binder/binder.h"
#include "sql/diagnostics.h"

namespace sluice::sql {

Statement bind_schema(const syntax::Statement& statement, const Catalog& catalog) {
  const syntax::Name& name = statement.table.name;
  const std::string folded = fold_name(name.text);
  const bool is_built_in = folded == "main" || folded == "information_schema";
  const bool exists = is_built_in || catalog.has_schema(name.text);
  const bool creates = statement.kind == syntax::Statement::Kind::CreateSchema;
  if (exists == creates) {
    if (statement.conditional) return Nothing{};
    fail_at(ErrorKind::Binding, name.offset, "the schema \"{}\" {}", name.text,
            exists ? "already exists" : "does not exist");
  }
  if (is_built_in) fail_at(ErrorKind::Binding, name.offset, "\"{}\" cannot be dropped", name.text);
  if (folded == "memory" || folded == "temp" || folded.find('.') != std::string::npos)
    refuse_at(name.offset, "a schema of this name");
  const std::vector<std::string> members = catalog.names_in(name.text);
  if (!members.empty() && !statement.cascades) {
    fail_at(ErrorKind::Binding, name.offset, "{} \"{}\"; {}",
            creates ? "the schema would take in" : "the schema holds", members.front(),
            creates ? "rename that first" : "CASCADE would drop that too");
  }
  return ChangeSchema{name.text, creates};
}

}  // namespace sluice::sql
