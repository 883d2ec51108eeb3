#include "function/binding/intervals.h"
#include "sql/diagnostics.h"
#include "sql/parser/parser.h"
#include "types/keywords.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

Node parse_case(TokenStream& tokens) {
  Node node{Kind::Case, tokens.take().offset};
  if (!tokens.at("when")) {
    node.kind = Kind::SimpleCase;
    adopt(node, parse_expression(tokens));
  }
  tokens.expect("when");
  do {
    adopt(node, parse_expression(tokens));
    tokens.expect("then");
    adopt(node, parse_expression(tokens));
  } while (tokens.accept("when"));
  adopt(node, tokens.accept("else") ? parse_expression(tokens) : Node{Kind::Null, node.offset});
  tokens.expect("end");
  return node;
}

Node parse_cast(TokenStream& tokens) {
  const bool is_tried = tokens.take().text == "try_cast";
  tokens.expect("(");
  Node operand = parse_expression(tokens);
  tokens.expect("as");
  Node cast = wrap(parse_type(tokens), std::move(operand));
  if (is_tried) cast.qualifier = "TRY_";
  tokens.expect(")");
  return cast;
}

Node parse_typed_literal(TokenStream& tokens) {
  Node cast = parse_type(tokens);
  if (tokens.peek().kind != TokenKind::String) tokens.fail("a string");
  return wrap(std::move(cast), leaf(Kind::String, tokens.take_text()));
}

// DuckDB names a part that is a keyword, such as YEARS, by its singular.
Node parse_extract(TokenStream& tokens) {
  Node call{Kind::Call, tokens.take().offset, "date_part", "main"};
  tokens.expect("(");
  const std::string_view word = tokens.peek().text;
  Node part = leaf(Kind::String, tokens.expect_label("a date part"));
  if (classify_word(word) != Keyword::None) {
    part.text = word.substr(0, word.size() - (word.ends_with('s') ? 1 : 0));
    if (word == "centuries") part.text = "century";
    if (word == "millennia") part.text = "millennium";
  }
  adopt(call, std::move(part));
  tokens.expect("from");
  adopt(call, parse_expression(tokens));
  tokens.expect(")");
  return call;
}

// A dot before a call belongs to neither name.
bool at_qualifying_dot(const TokenStream& tokens) { return tokens.at(".") && !tokens.at("(", 2); }

Node parse_column(TokenStream& tokens) {
  // There is one database. The binder tells a schema from a table with a column of structs.
  if (tokens.at(".", 3) && tokens.at(".", 5) && !tokens.at("(", 7))
    tokens.accept_all({"memory", "."});
  Node column = leaf(Kind::Column, tokens.take_text());
  if (!at_qualifying_dot(tokens)) return column;
  tokens.take();
  column.qualifier = std::move(column.text);
  if (tokens.at(".", 1) && tokens.at("*", 2)) {
    column.qualifier += '.' + tokens.expect_label("a table").text;
    tokens.take();
  }
  if (tokens.at("*")) return parse_star(tokens, std::move(column.qualifier));
  column.text = tokens.expect_label("a column").text;
  return column;
}

// Empty unless the next word is a unit.
std::string interval_maker(const TokenStream& tokens) {
  const std::string word(tokens.peek().text);
  if (word == "century") return "to_centuries";
  if (word == "millennium") return "to_millennia";
  for (const std::string& maker : {"to_" + word, "to_" + word + 's'}) {
    if (binding::kIntervalMakers.contains(maker)) return maker;
  }
  return "";
}

Node parse_interval(TokenStream& tokens) {
  const size_t offset = tokens.take().offset;
  Node amount = parse_primary(tokens);
  std::string maker = interval_maker(tokens);
  if (maker.empty()) {
    if (amount.kind != Kind::String) tokens.fail("a unit such as DAY");
    return wrap(
        {.kind = Kind::Cast, .offset = offset, .text = "INTERVAL", .type = TypeId::Interval},
        std::move(amount));
  }
  tokens.take();
  if (tokens.at("to") && !tokens.at("(", 1)) tokens.refuse("an INTERVAL with a range of units");
  return wrap({Kind::Interval, offset, std::move(maker)}, std::move(amount));
}

Node parse_named(TokenStream& tokens) {
  const TokenKind next = tokens.peek(1).kind;
  const bool has_amount = next == TokenKind::Number || next == TokenKind::String ||
                          next == TokenKind::Parameter || tokens.at("(", 1);
  if (has_amount && tokens.at("interval")) return parse_interval(tokens);
  if (tokens.at("exists") && tokens.at("(", 1))
    return parse_subquery(tokens, {Kind::Exists, tokens.take().offset});
  if (tokens.at("(", 3)) tokens.accept_all({"main", "."});
  if (tokens.at("(", 1)) return tokens.at("extract") ? parse_extract(tokens) : parse_call(tokens);
  return at_typed_literal(tokens) ? parse_typed_literal(tokens) : parse_column(tokens);
}

Node parse_parenthesised(TokenStream& tokens) {
  Node row{Kind::Call, tokens.take().offset, "row", "main"};
  Node inner = parse_expression(tokens);
  if (tokens.at(",")) {
    adopt(row, std::move(inner));
    while (list_continues(tokens)) adopt(row, parse_expression(tokens));
    inner = std::move(row);
  }
  tokens.expect(")");
  return inner;
}

Node parse_reserved(TokenStream& tokens) {
  if (tokens.at("null")) return {Kind::Null, tokens.take().offset};
  if (tokens.at("true") || tokens.at("false")) {
    const Token& truth = tokens.take();
    return {Kind::Boolean, truth.offset, std::string(truth.text)};
  }
  if (tokens.at("case")) return parse_case(tokens);
  if (tokens.at("cast") || tokens.at("try_cast")) return parse_cast(tokens);
  if (tokens.at("columns")) return parse_columns(tokens);
  if (tokens.at("array")) return parse_list_literal(tokens);
  if (tokens.at("map") && tokens.at("{", 1)) return parse_map_literal(tokens);
  if (tokens.at("(", 1)) {
    if (tokens.at("left") || tokens.at("right") || tokens.at("map")) return parse_call(tokens);
  }
  tokens.fail("an expression");
}

Node parse_atom(TokenStream& tokens) {
  switch (tokens.peek().kind) {
    case TokenKind::Number: {
      const Token& number = tokens.take();
      Node node{Kind::Number, number.offset, std::string(number.text)};
      std::erase(node.text, '_');
      return node;
    }
    case TokenKind::String: return leaf(Kind::String, tokens.take_text());
    case TokenKind::Parameter: return leaf(Kind::Parameter, tokens.take_parameter());
    case TokenKind::Word:
    case TokenKind::QuotedName: return parse_named(tokens);
    case TokenKind::Reserved: return parse_reserved(tokens);
    default: break;
  }
  if (tokens.at_subquery()) return parse_subquery(tokens, {Kind::Subquery, tokens.offset()});
  if (tokens.at("(")) return parse_parenthesised(tokens);
  if (tokens.at("*")) return parse_star(tokens, "");
  if (tokens.at("[")) return parse_list_literal(tokens);
  if (tokens.at("{")) return parse_struct_literal(tokens);
  tokens.fail("an expression");
}

}  // namespace

Node parse_primary(TokenStream& tokens) { return parse_suffixes(tokens, parse_atom(tokens)); }

}  // namespace sluice::sql
