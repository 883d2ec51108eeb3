#include "sql/diagnostics.h"
#include "sql/parser.h"
#include "sql/word_list.h"

namespace sluice::sql {
namespace {

using syntax::Statement;

constexpr WordList kOtherStatements{
    "abort alter analyse analyze attach begin call checkpoint comment commit copy deallocate "
    "delete "
    "detach end execute export force import insert install load merge pragma prepare reset "
    "rollback "
    "set start truncate update use vacuum"};

// CREATE and DROP know many kinds of object. Returns whether this one is a view.
bool expect_table_or_view(TokenStream& tokens, std::string_view verb) {
  constexpr WordList kOtherObjects{
      "function index macro materialized persistent schema secret sequence type unique recursive"};
  if (kOtherObjects.contains(tokens.peek().text)) {
    tokens.refuse(std::string(verb) + ' ' + upper_case(tokens.peek().text));
  }
  if (tokens.accept("view")) return true;
  if (!tokens.accept("table")) tokens.fail("TABLE or VIEW");
  return false;
}

syntax::Name parse_own_table(TokenStream& tokens) {
  const bool quoted = tokens.peek().kind == TokenKind::QuotedName && !tokens.at(".", 1);
  syntax::Name name = parse_table_name(tokens);
  if (!quoted && name.text.find('.') != std::string::npos) {
    refuse_at(name.offset, "a schema other than main");
  }
  return name;
}

Statement parse_create(TokenStream& tokens) {
  Statement create{.kind = Statement::Kind::Create};
  create.or_replace = tokens.accept_all({"or", "replace"});
  if (!tokens.accept("temp")) tokens.accept("temporary");
  create.is_view = expect_table_or_view(tokens, "CREATE");
  create.conditional = !create.or_replace && tokens.accept_all({"if", "not", "exists"});
  create.table = {parse_own_table(tokens), parse_column_names(tokens)};
  tokens.expect("as");
  const size_t start = tokens.offset();
  const size_t parameters_before = tokens.parameters().size();
  create.query = parse_query(tokens);
  if (!create.is_view) return create;
  if (tokens.parameters().size() > parameters_before)
    refuse_at(tokens.parameters()[parameters_before].offset, "a parameter in a view");
  create.query_text = tokens.text_since(start);
  return create;
}

Statement parse_drop(TokenStream& tokens) {
  Statement drop{.kind = Statement::Kind::Drop};
  drop.is_view = expect_table_or_view(tokens, "DROP");
  drop.conditional = tokens.accept_all({"if", "exists"});
  drop.table.name = parse_own_table(tokens);
  if (!tokens.accept("cascade")) tokens.accept("restrict");
  return drop;
}

Statement parse_describe(TokenStream& tokens) {
  if (tokens.at_query() || tokens.at("(")) return {Statement::Kind::Describe, parse_query(tokens)};
  auto everything = std::make_unique<syntax::Select>();
  everything->items.push_back({{syntax::Kind::Star, tokens.offset()}});
  everything->from = parse_source(tokens);
  return {Statement::Kind::Describe, std::move(everything)};
}

Statement parse_explain(TokenStream& tokens) {
  const bool analyze = tokens.accept("analyze") || tokens.accept("analyse") ||
                       tokens.accept_all({"(", "analyze", ")"});
  if (tokens.at("(") && !tokens.at("(", 1) && !tokens.at_query(1))
    tokens.refuse("an option of EXPLAIN");
  if (tokens.at("create") || tokens.at("drop") || tokens.at("show") ||
      kOtherStatements.contains(tokens.peek().text)) {
    tokens.refuse("EXPLAIN of anything but a query");
  }
  return {analyze ? Statement::Kind::ExplainAnalyze : Statement::Kind::Explain,
          parse_query(tokens)};
}

Statement parse_statement(TokenStream& tokens) {
  if (tokens.at_query() || tokens.at("(")) return {Statement::Kind::Select, parse_query(tokens)};
  if (tokens.accept("create")) return parse_create(tokens);
  if (tokens.accept("drop")) return parse_drop(tokens);
  if (tokens.accept("describe") || tokens.accept("desc")) return parse_describe(tokens);
  if (tokens.accept_all({"show", "tables"})) return {Statement::Kind::ShowTables};
  if (tokens.at("show")) tokens.refuse("SHOW of anything but TABLES");
  if (tokens.accept("explain")) return parse_explain(tokens);
  if (kOtherStatements.contains(tokens.peek().text)) tokens.refuse(upper_case(tokens.peek().text));
  tokens.fail("SELECT, FROM, WITH, CREATE, DROP, DESCRIBE, SHOW or EXPLAIN");
}

}  // namespace

std::vector<Statement> parse_statements(TokenStream& tokens) {
  std::vector<Statement> statements;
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
