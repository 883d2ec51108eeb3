#include <algorithm>

#include "base/word_list.h"
#include "sql/diagnostics.h"
#include "sql/export/scripts.h"
#include "sql/parser/parser.h"
#include "types/keywords.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

// Passes tokens up to one of `stops` outside brackets, and returns their text.
std::string take_until(TokenStream& tokens, WordList stops) {
  const size_t start = tokens.offset();
  size_t end = start;
  for (int depth = 0; tokens.peek().kind != TokenKind::End && !tokens.at(";");) {
    if (depth == 0 && stops.contains(tokens.peek().text)) break;
    const Token& token = tokens.take();
    if (WordList{"( [ {"}.contains(token.text)) ++depth;
    if (WordList{") ] }"}.contains(token.text)) --depth;
    end = token.offset + token.text.size();
  }
  return std::string(tokens.text_since(start).substr(0, end - start));
}

Type read_type(TokenStream& tokens, const ExportedDatabase& database) {
  const syntax::Node cast = parse_type(tokens);
  return placed_at(cast.offset, [&] { return resolve_type(cast.type, &database.named_types); });
}

void read_column(TokenStream& tokens, ExportedTable& table, ExportedDatabase& database) {
  const syntax::Name name = tokens.expect_label("a column");
  if (std::ranges::any_of(table.columns, [&](const Field& field) {
        return equal_ignoring_case(field.name, name.text);
      }))
    fail_at(ErrorKind::Binding, name.offset, "the column \"{}\" is named twice", name.text);
  table.columns.push_back({name.text, read_type(tokens, database)});
  const size_t start = tokens.offset();
  const bool is_generated = tokens.accept_all({"generated", "always", "as", "("});
  table.formulas.push_back(is_generated ? take_until(tokens, {")"}) : "");
  if (is_generated) tokens.expect(")");
  std::string rest(tokens.text_since(start));
  rest += take_until(tokens, {", )"});
  if (!rest.empty())
    database.left_out.push_back(fmt::format("{}.{} {}", table.name, name.text, rest));
}

ExportedTable read_table(TokenStream& tokens, ExportedDatabase& database) {
  ExportedTable table{parse_table_name(tokens).text};
  tokens.expect("(");
  do {
    if (WordList{"primary unique check foreign constraint"}.contains(tokens.peek().text)) {
      database.left_out.push_back(table.name + ' ' + take_until(tokens, {", )"}));
    } else {
      read_column(tokens, table, database);
    }
  } while (tokens.accept(",") && !tokens.at(")"));
  tokens.expect(")");
  return table;
}

void read_definition(TokenStream& tokens, ExportedDatabase& database) {
  tokens.expect("create");
  if (tokens.accept("schema")) {
    tokens.accept_all({"if", "not", "exists"});
    database.schemas.push_back(tokens.expect_label("a schema").text);
  } else if (tokens.accept("type")) {
    const std::string name = tokens.expect_label("a name").text;
    tokens.expect("as");
    database.named_types.name_type(name, read_type(tokens, database));
  } else if (tokens.accept("table")) {
    database.tables.push_back(read_table(tokens, database));
  } else if (tokens.accept("view")) {
    ExportedView view{parse_table_name(tokens).text};
    for (syntax::Name& alias : parse_column_names(tokens))
      view.view.aliases.push_back(std::move(alias.text));
    tokens.expect("as");
    view.view.query = take_until(tokens, {});
    database.views.push_back(std::move(view));
  } else if (WordList{"index unique sequence macro"}.contains(tokens.peek().text)) {
    database.left_out.push_back(take_until(tokens, {"( as on increment"}));
    take_until(tokens, {});
  } else {
    tokens.fail("SCHEMA, TYPE, TABLE or VIEW");
  }
}

void read_copy(TokenStream& tokens, ExportedDatabase& database) {
  tokens.expect("copy");
  const syntax::Name name = parse_table_name(tokens);
  const auto table = std::ranges::find_if(database.tables, [&](const ExportedTable& own) {
    return equal_ignoring_case(own.name, name.text) && own.file.empty();
  });
  if (table == database.tables.end())
    fail_at(ErrorKind::Binding, name.offset, "\"{}\" is no table of schema.sql, or is loaded twice",
            name.text);
  tokens.expect("from");
  if (tokens.peek().kind != TokenKind::String) tokens.fail("a path");
  const syntax::Name path = tokens.take_text();
  table->file = path.text.substr(path.text.find_last_of("/\\") + 1);
  const std::string options = fold_name(take_until(tokens, {}));
  if (table->file.empty() || (options.find("format 'parquet'") == std::string::npos &&
                              options.find("format parquet") == std::string::npos))
    fail_at(ErrorKind::Unsupported, path.offset,
            "only Parquet files can be imported; export with (FORMAT parquet)");
}

void read_script(std::string_view name, const std::string& text, ExportedDatabase& database,
                 void (*read_statement)(TokenStream&, ExportedDatabase&)) {
  try {
    for (TokenStream tokens(text); tokens.peek().kind != TokenKind::End;) {
      if (tokens.accept(";")) continue;
      read_statement(tokens, database);
      if (tokens.peek().kind != TokenKind::End) tokens.expect(";");
    }
  } catch (const PlacedError& error) {
    fail(error.kind(), "{}, {}", name, error.shown_in(text).what());
  }
}

}  // namespace

ExportedDatabase read_scripts(const std::string& schema, const std::string& load) {
  ExportedDatabase database;
  read_script("schema.sql", schema, database, read_definition);
  read_script("load.sql", load, database, read_copy);
  return database;
}

}  // namespace sluice::sql
