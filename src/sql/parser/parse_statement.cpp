#include <set>

#include "base/word_list.h"
#include "sql/diagnostics.h"
#include "sql/parser/parser.h"
#include "storage/catalog.h"

namespace sluice::sql {
namespace {

constexpr WordList kOtherStatements{
    "abort analyse analyze attach begin call checkpoint comment commit deallocate "
    "detach end execute export force import install load merge pragma prepare reset rollback set "
    "start use vacuum"};

// CREATE and DROP know many kinds of object. Returns whether this one is a view.
bool expect_table_or_view(TokenStream& tokens, std::string_view verb) {
  constexpr WordList kOtherObjects{
      "function index macro materialized persistent secret sequence unique recursive"};
  if (kOtherObjects.contains(tokens.peek().text)) {
    tokens.refuse(std::string(verb) + ' ' + upper_case(tokens.peek().text));
  }
  if (tokens.accept("view")) return true;
  if (!tokens.accept("table")) tokens.fail("TABLE or VIEW");
  return false;
}

// As a query without rows that has those columns.
std::unique_ptr<syntax::Select> parse_column_types(TokenStream& tokens) {
  constexpr WordList kConstraints{
      "not null primary unique check default references foreign constraint collate generated as"};
  const auto refuse_constraint = [&] {
    if (!tokens.at_name() && kConstraints.contains(tokens.peek().text))
      tokens.refuse("a constraint or a default in CREATE TABLE");
  };
  auto select = std::make_unique<syntax::Select>();
  select->offset = tokens.take().offset;
  select->limit = {syntax::Kind::Number, select->offset, "0"};
  std::set<std::string> names;
  do {
    refuse_constraint();
    syntax::Name name = tokens.expect_name("a column");
    if (!names.insert(fold_name(name.text)).second)
      fail_at(ErrorKind::Binding, name.offset, "the column \"{}\" is named twice", name.text);
    select->items.push_back(
        {wrap(parse_type(tokens), {syntax::Kind::Null, name.offset}), std::move(name.text)});
    refuse_constraint();
  } while (list_continues(tokens));
  tokens.expect(")");
  return select;
}

syntax::Statement parse_create_type(TokenStream& tokens, syntax::Statement create) {
  create.kind = syntax::Statement::Kind::CreateType;
  create.conditional = !create.or_replace && tokens.accept_all({"if", "not", "exists"});
  create.table.name = tokens.expect_label("a name");
  if (tokens.at(".")) tokens.refuse("a type in a schema");
  tokens.expect("as");
  if (tokens.at("enum") && tokens.at_query(2)) {
    tokens.take();
    create.query = parse_query(tokens);
  } else {
    create.type = parse_type(tokens).type;
  }
  return create;
}

syntax::Statement parse_create(TokenStream& tokens) {
  syntax::Statement create{.kind = syntax::Statement::Kind::Create};
  if (tokens.accept("schema")) {
    create.kind = syntax::Statement::Kind::CreateSchema;
    create.conditional = tokens.accept_all({"if", "not", "exists"});
    create.table.name = parse_table_name(tokens);
    return create;
  }
  create.or_replace = tokens.accept_all({"or", "replace"});
  if (tokens.at("schema")) tokens.refuse("CREATE OR REPLACE SCHEMA");
  if (!tokens.accept("temp")) tokens.accept("temporary");
  if (tokens.accept("type")) return parse_create_type(tokens, std::move(create));
  create.is_view = expect_table_or_view(tokens, "CREATE");
  create.conditional = !create.or_replace && tokens.accept_all({"if", "not", "exists"});
  create.is_qualified = tokens.at(".", 1);
  create.table.name = parse_table_name(tokens);
  if (!create.is_view && tokens.at("(") && !tokens.at(",", 2) && !tokens.at(")", 2)) {
    create.query = parse_column_types(tokens);
    return create;
  }
  create.table.columns = parse_column_names(tokens);
  tokens.expect("as");
  const size_t start = tokens.offset();
  const size_t parameters_before = tokens.parameters().size();
  create.query = parse_query(tokens);
  if (tokens.parameters().size() == parameters_before) {
    create.query_text = tokens.text_since(start);
  } else if (create.is_view) {
    refuse_at(tokens.parameters()[parameters_before].offset, "a parameter in a view");
  }
  return create;
}

// No column has a default, so DEFAULT is NULL.
std::vector<syntax::Node> parse_inserted_row(TokenStream& tokens) {
  std::vector<syntax::Node> row;
  tokens.expect("(");
  do {
    row.push_back(tokens.at("default") ? syntax::Node{syntax::Kind::Null, tokens.take().offset}
                                       : parse_expression(tokens));
  } while (list_continues(tokens));
  tokens.expect(")");
  return row;
}

syntax::Statement parse_insert(TokenStream& tokens) {
  syntax::Statement insert{.kind = syntax::Statement::Kind::Insert};
  if (tokens.at("or")) tokens.refuse("INSERT OR REPLACE or OR IGNORE");
  tokens.expect("into");
  insert.table.name = parse_table_name(tokens);
  if (tokens.at("as")) tokens.refuse("an alias in INSERT");
  insert.by_name = tokens.accept_all({"by", "name"});
  if (!insert.by_name) tokens.accept_all({"by", "position"});
  if (!insert.by_name && !tokens.at_subquery()) insert.table.columns = parse_column_names(tokens);
  if (tokens.at("default")) tokens.refuse("DEFAULT VALUES");
  if (!insert.by_name && tokens.accept("values")) {
    do {
      insert.rows.push_back(parse_inserted_row(tokens));
    } while (list_continues(tokens));
    if (WordList{"union order limit offset fetch"}.contains(tokens.peek().text))
      tokens.refuse("a clause after the VALUES of INSERT, unless they are in parentheses,");
  } else {
    insert.query = parse_query(tokens);
  }
  if (tokens.at("on")) tokens.refuse("ON CONFLICT");
  if (tokens.at("returning")) tokens.refuse("RETURNING");
  return insert;
}

syntax::Statement parse_drop(TokenStream& tokens) {
  syntax::Statement drop{.kind = syntax::Statement::Kind::Drop};
  if (tokens.accept("schema")) {
    drop.kind = syntax::Statement::Kind::DropSchema;
  } else if (tokens.accept("type")) {
    drop.kind = syntax::Statement::Kind::DropType;
  } else {
    drop.is_view = expect_table_or_view(tokens, "DROP");
  }
  drop.conditional = tokens.accept_all({"if", "exists"});
  drop.table.name = parse_table_name(tokens);
  drop.cascades = tokens.accept("cascade");
  if (!drop.cascades) tokens.accept("restrict");
  return drop;
}

std::unique_ptr<syntax::Select> select_columns(const syntax::Alias& table) {
  std::unique_ptr<syntax::Select> select =
      select_all({.kind = syntax::Source::Kind::Table, .name = table.name}, table.name.offset);
  if (!table.columns.empty()) select->items.clear();
  for (const syntax::Name& column : table.columns)
    select->items.push_back({leaf(syntax::Kind::Column, column)});
  return select;
}

// An option without a value is true.
syntax::NamedArgument parse_copy_option(TokenStream& tokens) {
  syntax::Name name = tokens.expect_label("the name of an option");
  syntax::Node value{syntax::Kind::String, name.offset, "true"};
  if (fold_name(name.text) == "partition_by") {
    syntax::NamedArgument option{std::move(name)};
    for (syntax::Name& column :
         tokens.at("(") ? parse_column_names(tokens) : std::vector{tokens.expect_label("a column")})
      option.items.push_back({std::move(column)});
    return option;
  }
  if (!tokens.at(",") && !tokens.at(")")) {
    if (tokens.peek().kind == TokenKind::Symbol || tokens.peek().kind == TokenKind::Parameter)
      refuse_at(name.offset, "this value for the option " + upper_case(name.text) + " of COPY");
    value.text = tokens.take_text().text;
  }
  return {std::move(name), std::move(value)};
}

void parse_copy_options(TokenStream& tokens, syntax::Statement& statement) {
  if (!tokens.accept("(")) return;
  do {
    statement.options.push_back(parse_copy_option(tokens));
  } while (tokens.accept(",") && !tokens.at(")"));
  tokens.expect(")");
}

syntax::Statement parse_transfer(TokenStream& tokens, syntax::Statement::Kind kind) {
  syntax::Statement transfer{.kind = kind};
  if (tokens.at_name()) tokens.refuse("the name of a database");
  transfer.path = parse_primary(tokens);
  if (kind == syntax::Statement::Kind::Export) parse_copy_options(tokens, transfer);
  return transfer;
}

syntax::Statement parse_copy(TokenStream& tokens) {
  syntax::Statement copy{.kind = syntax::Statement::Kind::Copy};
  if (tokens.at("from")) tokens.refuse("COPY FROM DATABASE");
  if (tokens.accept("(")) {
    copy.query = parse_query(tokens);
    tokens.expect(")");
  } else {
    copy.table = {parse_table_name(tokens), parse_column_names(tokens)};
  }
  if (!copy.query && tokens.accept("from")) {
    copy.kind = syntax::Statement::Kind::CopyFrom;
  } else {
    tokens.expect("to");
    if (!copy.query) copy.query = select_columns(copy.table);
  }
  if (tokens.at_name()) tokens.refuse("COPY with anything but a path in single quotes");
  copy.path = parse_primary(tokens);
  tokens.accept("with");
  if (tokens.at_name()) tokens.refuse("an option of COPY outside parentheses");
  parse_copy_options(tokens, copy);
  return copy;
}

syntax::Statement parse_explain(TokenStream& tokens) {
  const bool analyze = tokens.accept("analyze") || tokens.accept("analyse") ||
                       tokens.accept_all({"(", "analyze", ")"});
  if (tokens.at("(") && !tokens.at("(", 1) && !tokens.at_query(1))
    tokens.refuse("an option of EXPLAIN");
  if (WordList{"alter copy create delete drop insert show summarize truncate update"}.contains(
          tokens.peek().text) ||
      kOtherStatements.contains(tokens.peek().text)) {
    tokens.refuse("EXPLAIN of anything but a query");
  }
  return {analyze ? syntax::Statement::Kind::ExplainAnalyze : syntax::Statement::Kind::Explain,
          parse_query(tokens)};
}

syntax::Name parse_setting(TokenStream& tokens, bool has_sign) {
  if (has_sign && !tokens.accept("to")) tokens.expect("=");
  if (tokens.peek().kind != TokenKind::String) tokens.fail("a string");
  return tokens.take_text();
}

syntax::Statement parse_statement(TokenStream& tokens) {
  if (tokens.at_query() || tokens.at("("))
    return {syntax::Statement::Kind::Select, parse_query(tokens)};
  if (tokens.accept("create")) return parse_create(tokens);
  if (tokens.accept("insert")) return parse_insert(tokens);
  if (tokens.accept("update")) return parse_update(tokens);
  if (tokens.accept_all({"delete", "from"}) || tokens.accept_all({"truncate", "table"}) ||
      tokens.accept("truncate"))
    return parse_delete(tokens);
  if (tokens.accept("alter")) return parse_alter(tokens);
  if (tokens.accept("drop")) return parse_drop(tokens);
  if (tokens.accept("describe") || tokens.accept("desc"))
    return {syntax::Statement::Kind::Describe, parse_query_or_source(tokens)};
  if (tokens.accept("summarize"))
    return {syntax::Statement::Kind::Summarize, parse_query_or_source(tokens)};
  if (tokens.accept("copy")) return parse_copy(tokens);
  if (tokens.accept_all({"export", "database"}))
    return parse_transfer(tokens, syntax::Statement::Kind::Export);
  if (tokens.accept_all({"import", "database"}))
    return parse_transfer(tokens, syntax::Statement::Kind::Import);
  if (tokens.accept_all({"show", "tables"})) return {syntax::Statement::Kind::ShowTables};
  if (tokens.at("show")) tokens.refuse("SHOW of anything but TABLES");
  if (tokens.accept_all({"set", "timezone"}))
    return {.kind = syntax::Statement::Kind::SetTimeZone, .setting = parse_setting(tokens, true)};
  if (tokens.accept_all({"set", "time", "zone"}))
    return {.kind = syntax::Statement::Kind::SetTimeZone, .setting = parse_setting(tokens, false)};
  if (tokens.accept_all({"reset", "timezone"}))
    return {.kind = syntax::Statement::Kind::SetTimeZone, .setting = {"UTC"}};
  if (tokens.accept_all({"set", "disabled_optimizers"}))
    return {.kind = syntax::Statement::Kind::DisableRules, .setting = parse_setting(tokens, true)};
  if (tokens.accept_all({"reset", "disabled_optimizers"}))
    return {syntax::Statement::Kind::DisableRules};
  if (tokens.accept("explain")) return parse_explain(tokens);
  if (kOtherStatements.contains(tokens.peek().text)) tokens.refuse(upper_case(tokens.peek().text));
  tokens.fail(
      "SELECT, FROM, WITH, CREATE, INSERT, UPDATE, DELETE FROM, ALTER, DROP, COPY, DESCRIBE, "
      "SUMMARIZE, SHOW or EXPLAIN");
}

}  // namespace

std::unique_ptr<syntax::Select> parse_query_or_source(TokenStream& tokens) {
  if (tokens.at_query() || tokens.at("(")) return parse_query(tokens);
  auto everything = std::make_unique<syntax::Select>();
  everything->items.push_back({{syntax::Kind::Star, tokens.offset()}});
  everything->from = parse_source(tokens);
  return everything;
}

std::vector<syntax::Statement> parse_statements(TokenStream& tokens) {
  std::vector<syntax::Statement> statements;
  while (tokens.peek().kind != TokenKind::End) {
    if (tokens.accept(";")) continue;
    statements.push_back(parse_statement(tokens));
    if (!tokens.at(";") && tokens.peek().kind != TokenKind::End) {
      tokens.fail("the end of the statement");
    }
  }
  return statements;
}

}  // namespace sluice::sql
