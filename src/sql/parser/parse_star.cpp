// A star with its EXCLUDE, REPLACE and RENAME, and COLUMNS.
#include <utility>

#include "sql/parser/parser.h"

namespace sluice::sql {

using syntax::Kind;
using syntax::Node;

namespace {

Node parse_starred_column(TokenStream& tokens) {
  if (tokens.peek().kind == TokenKind::String)
    return leaf(Kind::Column, tokens.expect_label("a column"));
  Node column = leaf(Kind::Column, tokens.expect_name("a column"));
  if (tokens.accept("."))
    column.qualifier = std::exchange(column.text, tokens.expect_label("a column").text);
  return column;
}

Node parse_replacement(TokenStream& tokens) {
  Node value = parse_expression(tokens);
  tokens.expect("as");
  return wrap(leaf(Kind::Replace, tokens.expect_label("a column")), std::move(value));
}

Node parse_renaming(TokenStream& tokens) {
  Node column = parse_starred_column(tokens);
  column.kind = Kind::Rename;
  tokens.expect("as");
  return wrap(std::move(column), leaf(Kind::String, tokens.expect_label("a name")));
}

// One entry needs no parentheses.
void parse_star_entries(TokenStream& tokens, Node& star, Node (*parse_entry)(TokenStream&)) {
  const bool is_listed = tokens.accept("(");
  do {
    adopt(star, parse_entry(tokens));
  } while (is_listed && tokens.accept(",") && !tokens.at(")"));
  if (is_listed) tokens.expect(")");
}

}  // namespace

Node parse_star(TokenStream& tokens, std::string qualifier) {
  Node star{Kind::Star, tokens.take().offset, "", std::move(qualifier)};
  if (tokens.accept("exclude")) parse_star_entries(tokens, star, parse_starred_column);
  if (tokens.accept("replace")) parse_star_entries(tokens, star, parse_replacement);
  if (tokens.accept("rename")) parse_star_entries(tokens, star, parse_renaming);
  return star;
}

Node parse_columns(TokenStream& tokens) {
  Node columns{Kind::Columns, tokens.take().offset};
  tokens.expect("(");
  if (tokens.accept("[")) {
    columns.text = "list";
    parse_list(tokens, "]", columns.args);
    for (const Node& name : columns.args) rise_above(columns, name.height);
  } else {
    adopt(columns, parse_expression(tokens));
  }
  tokens.expect(")");
  return columns;
}

}  // namespace sluice::sql
