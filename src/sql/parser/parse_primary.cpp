#include "function/binding/intervals.h"
#include "sql/binder/calls/functions.h"
#include "sql/binder/calls/windows.h"
#include "sql/diagnostics.h"
#include "sql/parser/keywords.h"
#include "sql/parser/parser.h"
#include "storage/catalog.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

Node leaf(Kind kind, syntax::Name name) { return {kind, name.offset, std::move(name.text)}; }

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
  tokens.take();
  tokens.expect("(");
  Node operand = parse_expression(tokens);
  tokens.expect("as");
  Node cast = wrap(parse_type(tokens), std::move(operand));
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

void parse_arguments(TokenStream& tokens, Node& call) {
  call.distinct = tokens.accept("distinct");
  if (!call.distinct) tokens.accept("all");
  while (!tokens.at(")")) {
    adopt(call, parse_expression(tokens));
    if (!tokens.accept(",")) break;
  }
  if (tokens.at("order")) tokens.refuse("ORDER BY in a call");
  call.ignores_nulls = tokens.accept_all({"ignore", "nulls"});
  if (!call.ignores_nulls) tokens.accept_all({"respect", "nulls"});
  tokens.expect(")");
  const bool counts_rows =
      call.args.empty() || (call.args.size() == 1 && call.args[0].kind == Kind::Star);
  if (call.text == "count" && counts_rows && !call.distinct) {
    call.text = "count_star";
    call.args.clear();
  }
}

// Functions are checked here, since some that Sluice lacks have a grammar of their own.
Node parse_call(TokenStream& tokens) {
  Node call = leaf(Kind::Call, tokens.take_text());
  call.text = fold_name(call.text);
  if (call.text == "substring" || call.text == "trim") {
    call.qualifier = "main";
    tokens.expect("(");
    call.text == "trim" ? parse_trim_arguments(tokens, call)
                        : parse_substring_arguments(tokens, call);
    tokens.expect(")");
    return call;
  }
  if (call.text == "grouping_id") call.text = "grouping";
  if (call.text != "grouping") placed_at(call.offset, [&] { check_function_name(call.text); });
  tokens.expect("(");
  parse_arguments(tokens, call);
  if (tokens.accept_all({"filter", "("})) {
    tokens.accept("where");
    adopt(call, parse_expression(tokens));
    call.filtered = true;
    tokens.expect(")");
  }
  if (tokens.accept("over")) parse_over(tokens, call);
  if (call.ignores_nulls && !(call.window && takes_ignore_nulls(call.text))) {
    fail_at(ErrorKind::Binding, call.offset,
            "only lag, lead, first_value, last_value and nth_value take IGNORE NULLS");
  }
  if (tokens.at("within") && tokens.at("group", 1)) tokens.refuse("WITHIN GROUP");
  return call;
}

Node parse_star(TokenStream& tokens, std::string qualifier) {
  Node star{Kind::Star, tokens.take().offset, "", std::move(qualifier)};
  if (tokens.accept("exclude")) {
    const bool is_listed = tokens.accept("(");
    do {
      Node column = leaf(Kind::Column, tokens.expect_name("a column"));
      if (tokens.accept("."))
        column.qualifier = std::exchange(column.text, tokens.expect_label("a column").text);
      adopt(star, std::move(column));
    } while (is_listed && tokens.accept(",") && !tokens.at(")"));
    if (is_listed) tokens.expect(")");
  }
  if (tokens.at("replace") || tokens.at("rename")) {
    tokens.refuse("* " + upper_case(tokens.peek().text));
  }
  return star;
}

Node parse_column(TokenStream& tokens) {
  Node column = leaf(Kind::Column, tokens.take_text());
  if (!tokens.accept(".")) return column;
  column.qualifier = std::move(column.text);
  if (tokens.at("*")) return parse_star(tokens, std::move(column.qualifier));
  column.text = tokens.expect_label("a column").text;
  if (tokens.at(".")) tokens.refuse("a name of more than two parts");
  if (tokens.at("(")) tokens.refuse("a call after a dot");
  return column;
}

// Empty unless the next word is a unit.
std::string interval_maker(const TokenStream& tokens) {
  const std::string word(tokens.peek().text);
  if (word == "century") return "to_centuries";
  if (word == "millennium") return "to_millennia";
  for (const std::string& maker : {"to_" + word, "to_" + word + 's'}) {
    if (kIntervalMakers.contains(maker)) return maker;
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
  if (tokens.at("(", 1)) return tokens.at("extract") ? parse_extract(tokens) : parse_call(tokens);
  return at_typed_literal(tokens) ? parse_typed_literal(tokens) : parse_column(tokens);
}

Node parse_parenthesised(TokenStream& tokens) {
  tokens.take();
  Node inner = parse_expression(tokens);
  if (tokens.at(",")) tokens.refuse("a row of several values");
  tokens.expect(")");
  if (tokens.at(".")) tokens.refuse("a field or a call after a dot");
  return inner;
}

Node parse_reserved(TokenStream& tokens) {
  if (tokens.at("null")) return {Kind::Null, tokens.take().offset};
  if (tokens.at("true") || tokens.at("false")) {
    const Token& truth = tokens.take();
    return {Kind::Boolean, truth.offset, std::string(truth.text)};
  }
  if (tokens.at("case")) return parse_case(tokens);
  if (tokens.at("cast")) return parse_cast(tokens);
  if (tokens.at("(", 1)) {
    if (tokens.at("left") || tokens.at("right")) return parse_call(tokens);
  }
  tokens.fail("an expression");
}

}  // namespace

Node parse_primary(TokenStream& tokens) {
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
  tokens.fail("an expression");
}

}  // namespace sluice::sql
