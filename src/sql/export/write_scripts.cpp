#include <fmt/ranges.h>

#include "sql/export/scripts.h"
#include "sql/parser/lexer.h"
#include "types/keywords.h"

namespace sluice::sql {
namespace {

std::string spelled_with_schema(std::string_view name, const Catalog& catalog) {
  const size_t length = catalog.schema_length(name);
  return (length == 0 ? "" : spelled_name(name.substr(0, length - 1)) + '.') +
         spelled_name(name.substr(length));
}

// A comment at its end would hide the semicolon that follows.
std::string to_last_token(const std::string& query) {
  size_t end = 0;
  for (const Token& token : tokenize(query)) {
    if (token.kind != TokenKind::End) end = token.offset + token.text.size();
  }
  return query.substr(0, end);
}

std::string string_literal(std::string_view text) {
  std::string literal = "'";
  for (const char letter : text) literal.append(letter == '\'' ? 2 : 1, letter);
  return literal + '\'';
}

}  // namespace

std::string create_view_text(const ExportedView& view, const Catalog& catalog) {
  std::vector<std::string> aliases;
  for (const std::string& alias : view.view.aliases) aliases.push_back(spelled_name(alias));
  return fmt::format("CREATE VIEW {}{} AS {}", spelled_with_schema(view.name, catalog),
                     aliases.empty() ? "" : fmt::format(" ({})", fmt::join(aliases, ", ")),
                     to_last_token(view.view.query));
}

std::string schema_script(const ExportedDatabase& database, const Catalog& catalog) {
  std::string script;
  for (const std::string& schema : database.schemas)
    script += fmt::format("CREATE SCHEMA {};\n", spelled_name(schema));
  for (const auto& [name, type] : catalog.types())
    script += fmt::format("CREATE TYPE {} AS {};\n", spelled_name(name), type.name());
  for (const ExportedTable& table : database.tables) {
    std::vector<std::string> columns;
    for (const Field& field : table.columns)
      columns.push_back(spelled_name(field.name) + ' ' + field.type.name());
    script += fmt::format("CREATE TABLE {}({});\n", spelled_with_schema(table.name, catalog),
                          fmt::join(columns, ", "));
  }
  for (const ExportedView& view : database.views) script += create_view_text(view, catalog) + ";\n";
  return script;
}

std::string load_script(const ExportedDatabase& database, const Catalog& catalog) {
  std::string script;
  for (const ExportedTable& table : database.tables) {
    script += fmt::format("COPY {} FROM {} (FORMAT 'parquet');\n",
                          spelled_with_schema(table.name, catalog), string_literal(table.file));
  }
  return script;
}

}  // namespace sluice::sql
