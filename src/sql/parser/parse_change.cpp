// UPDATE, DELETE and ALTER TABLE.
#include "base/word_list.h"
#include "sql/parser/parser.h"

namespace sluice::sql {

using syntax::Kind;
using syntax::Node;

namespace {

using ChangeKind = syntax::Statement::Kind;

syntax::Statement start_change(TokenStream& tokens, ChangeKind kind) {
  syntax::Statement change{kind, std::make_unique<syntax::Select>()};
  change.query->offset = tokens.offset();
  change.table.name = parse_table_name(tokens);
  return change;
}

void parse_changed_alias(TokenStream& tokens, syntax::Statement& change) {
  if (tokens.accept("as") || (tokens.at_name() && !tokens.at("set")))
    change.alias = tokens.expect_label("an alias");
}

// `word` starts the other sources.
void parse_changed_rows(TokenStream& tokens, std::string_view word, syntax::Select& rows) {
  if (tokens.accept(word)) rows.from = parse_source(tokens);
  if (tokens.accept("where")) rows.where = parse_expression(tokens);
  if (tokens.at("returning")) tokens.refuse("RETURNING");
}

void refuse_column_rules(const TokenStream& tokens) {
  if (WordList{
          "constraint primary unique check foreign references default not null generated collate"}
          .contains(tokens.peek().text))
    tokens.refuse("a constraint or a default in ALTER TABLE");
}

void parse_added_column(TokenStream& tokens, syntax::Statement& alter) {
  alter.kind = ChangeKind::AddColumn;
  alter.column_is_conditional = tokens.accept_all({"if", "not", "exists"});
  refuse_column_rules(tokens);
  alter.column = tokens.expect_name("a column");
  alter.query->items.push_back(
      {wrap(parse_type(tokens), {Kind::Null, alter.column.offset}), alter.column.text});
  refuse_column_rules(tokens);
}

void parse_changed_type(TokenStream& tokens, syntax::Statement& alter) {
  alter.kind = ChangeKind::ChangeType;
  alter.column = tokens.expect_name("a column");
  tokens.accept_all({"set", "data"});
  if (tokens.at("set") || tokens.at("drop"))
    tokens.refuse("a constraint or a default in ALTER TABLE");
  tokens.expect("type");
  Node cast = parse_type(tokens);
  adopt(cast, tokens.accept("using") ? parse_expression(tokens) : leaf(Kind::Column, alter.column));
  alter.query->items.push_back({std::move(cast), alter.column.text});
}

}  // namespace

syntax::Statement parse_update(TokenStream& tokens) {
  syntax::Statement update = start_change(tokens, ChangeKind::Update);
  parse_changed_alias(tokens, update);
  tokens.expect("set");
  do {
    if (tokens.at("(")) tokens.refuse("SET of several columns in parentheses");
    update.table.columns.push_back(tokens.expect_name("a column"));
    tokens.expect("=");
    // No column has a default, so DEFAULT is NULL.
    update.query->items.push_back(
        {tokens.at("default") ? Node{Kind::Null, tokens.take().offset} : parse_expression(tokens)});
  } while (list_continues(tokens));
  parse_changed_rows(tokens, "from", *update.query);
  return update;
}

syntax::Statement parse_delete(TokenStream& tokens) {
  syntax::Statement removal = start_change(tokens, ChangeKind::Delete);
  parse_changed_alias(tokens, removal);
  parse_changed_rows(tokens, "using", *removal.query);
  return removal;
}

syntax::Statement parse_alter(TokenStream& tokens) {
  if (!tokens.accept("table")) tokens.refuse("ALTER of anything but a table");
  const bool conditional = tokens.accept_all({"if", "exists"});
  syntax::Statement alter = start_change(tokens, ChangeKind::RenameTable);
  alter.conditional = conditional;
  if (tokens.accept_all({"rename", "to"})) {
    alter.alias = tokens.expect_name("a table");
    return alter;
  }
  if (tokens.at("set") || tokens.at("reset")) tokens.refuse("a setting in ALTER TABLE");
  if (!WordList{"add alter drop rename"}.contains(tokens.peek().text))
    tokens.fail("ADD, ALTER, DROP or RENAME");
  const std::string_view verb = tokens.take().text;
  tokens.accept("column");
  if (verb == "add") {
    parse_added_column(tokens, alter);
  } else if (verb == "alter") {
    parse_changed_type(tokens, alter);
  } else if (verb == "drop") {
    alter.kind = ChangeKind::DropColumn;
    refuse_column_rules(tokens);
    alter.column_is_conditional = tokens.accept_all({"if", "exists"});
    alter.column = tokens.expect_name("a column");
    if (!tokens.accept("cascade")) tokens.accept("restrict");
  } else {
    alter.kind = ChangeKind::RenameColumn;
    alter.column = tokens.expect_name("a column");
    tokens.expect("to");
    alter.alias = tokens.expect_name("a column");
  }
  return alter;
}

}  // namespace sluice::sql
