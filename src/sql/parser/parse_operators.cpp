#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/word_list.h"
#include "sql/diagnostics.h"
#include "sql/limits.h"
#include "sql/parser/parser.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

// From the loosest to the tightest.
enum class Power : u8 {
  None,
  Or,
  And,
  Not,
  Is,
  Comparison,
  Range,
  Concat,  // And the operators on bits and patterns.
  Sum,
  Product,
  Exponent,
  Zone,
  Sign,
  Cast
};

struct Infix {
  std::string_view token;
  Power power;
};

constexpr std::array kInfixes = {
    Infix{"or", Power::Or},         Infix{"and", Power::And},       Infix{"is", Power::Is},
    Infix{"isnull", Power::Is},     Infix{"notnull", Power::Is},    Infix{"=", Power::Comparison},
    Infix{"==", Power::Comparison}, Infix{"!=", Power::Comparison}, Infix{"<>", Power::Comparison},
    Infix{"<", Power::Comparison},  Infix{"<=", Power::Comparison}, Infix{">", Power::Comparison},
    Infix{">=", Power::Comparison}, Infix{"between", Power::Range}, Infix{"in", Power::Range},
    Infix{"not", Power::Range},     Infix{"+", Power::Sum},         Infix{"-", Power::Sum},
    Infix{"*", Power::Product},     Infix{"/", Power::Product},     Infix{"//", Power::Product},
    Infix{"%", Power::Product},     Infix{"**", Power::Exponent},   Infix{"^", Power::Exponent},
    Infix{"::", Power::Cast},       Infix{"like", Power::Range},    Infix{"ilike", Power::Range},
    Infix{"||", Power::Concat},     Infix{"~~", Power::Concat},     Infix{"~~*", Power::Concat},
    Infix{"!~~", Power::Concat},    Infix{"!~~*", Power::Concat},   Infix{"&", Power::Concat},
    Infix{"|", Power::Concat},      Infix{"<<", Power::Concat},     Infix{">>", Power::Concat},
    Infix{"~", Power::Concat},      Infix{"!~", Power::Concat},     Infix{"^@", Power::Concat},
    Infix{"~~~", Power::Concat},    Infix{"glob", Power::Range},    Infix{"similar", Power::Range},
    Infix{"->", Power::Concat},     Infix{"->>", Power::Concat},    Infix{"@>", Power::Concat},
    Infix{"<@", Power::Concat},     Infix{"&&", Power::Concat},     Infix{"<->", Power::Concat},
    Infix{"<=>", Power::Concat},
};

Power power_of_next(const TokenStream& tokens) {
  if (tokens.at("not") && tokens.at("null", 1)) return Power::Is;
  if (tokens.at("at") && tokens.at("time", 1) && tokens.at("zone", 2)) return Power::Zone;
  const auto infix = std::ranges::find(kInfixes, tokens.peek().text, &Infix::token);
  return infix == kInfixes.end() ? Power::None : infix->power;
}

Node parse_above(TokenStream& tokens, Power floor);

// NOT moves into a comparison or an IN, which spares every back end a step.
Node negate(Node operand, size_t offset) {
  static constexpr std::array<std::string_view, 8> kOpposites = {
      "=", "!=", "<", ">=", ">", "<=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"};
  if (operand.kind == Kind::Comparison) {
    const auto place = std::ranges::find(kOpposites, operand.text) - kOpposites.begin();
    operand.text = kOpposites[static_cast<size_t>(place ^ 1)];
    return operand;
  }
  if (operand.kind == Kind::In) {
    operand.negated = !operand.negated;
    return operand;
  }
  return wrap({.kind = Kind::Not, .offset = offset}, std::move(operand));
}

// A minus sign becomes part of a number, which then still adapts to the other operand's type.
Node parse_sign(TokenStream& tokens) {
  const Token& sign = tokens.take();
  Node operand = parse_above(tokens, Power::Sign);
  if (sign.text == "+" || operand.kind != Kind::Number) {
    return wrap({Kind::Sign, sign.offset, std::string(sign.text)}, std::move(operand));
  }
  operand.text = operand.text.starts_with('-') ? operand.text.substr(1) : '-' + operand.text;
  operand.offset = sign.offset;
  return operand;
}

Node parse_prefix(TokenStream& tokens) {
  const size_t offset = tokens.offset();
  if (tokens.accept("not")) return negate(parse_above(tokens, Power::Not), offset);
  if (tokens.at("~") || tokens.at("@")) {
    Node sign{Kind::Sign, offset, std::string(tokens.take().text)};
    return wrap(std::move(sign), parse_above(tokens, Power::Concat));
  }
  return tokens.at("-") || tokens.at("+") ? parse_sign(tokens) : parse_primary(tokens);
}

// A chain of any length is one node.
Node parse_connective(TokenStream& tokens, Node left, Power power) {
  const Kind kind = power == Power::And ? Kind::And : Kind::Or;
  const size_t offset = tokens.take().offset;
  Node chain = left.kind == kind ? std::move(left) : wrap({kind, offset}, std::move(left));
  Node right = parse_above(tokens, power);
  if (right.kind != kind) return wrap(std::move(chain), std::move(right));
  for (Node& link : right.args) adopt(chain, std::move(link));
  return chain;
}

Node parse_is(TokenStream& tokens, Node left) {
  Node test = wrap({Kind::IsNull, tokens.offset()}, std::move(left));
  if (!tokens.accept("is")) {
    test.negated = !tokens.at("isnull");
    if (!tokens.accept_all({"not", "null"})) tokens.take();
    return test;
  }
  const bool negated = tokens.accept("not");
  if (tokens.accept_all({"distinct", "from"})) {
    test.kind = Kind::Comparison;
    test.text = negated ? "IS NOT DISTINCT FROM" : "IS DISTINCT FROM";
    return wrap(std::move(test), parse_above(tokens, Power::Is));
  }
  test.negated = negated;
  if (tokens.at("true") || tokens.at("false")) {
    test.kind = Kind::IsTruth;
    test.text = tokens.take().text;
  } else if (!tokens.accept("null") && !tokens.accept("unknown")) {
    tokens.fail("NULL, TRUE, FALSE or DISTINCT FROM");
  }
  return test;
}

void parse_in_list(TokenStream& tokens, Node& test) {
  tokens.expect("(");
  parse_list(tokens, ")", test.args);
  for (const Node& item : test.args) rise_above(test, item.height);
}

Node parse_like(TokenStream& tokens, Node left, size_t offset, bool negated) {
  const bool ignores_case = tokens.take().text == "ilike";
  Node test = wrap({Kind::Infix, offset}, std::move(left));
  adopt(test, parse_above(tokens, Power::Range));
  if (tokens.accept("escape")) {
    adopt(test, parse_above(tokens, Power::Range));
    test.kind = Kind::Call;
    test.qualifier = "main";
    test.text = fmt::format("{}{}like_escape", negated ? "not_" : "", ignores_case ? "i" : "");
  } else {
    test.text = fmt::format("{}~~{}", negated ? "!" : "", ignores_case ? "*" : "");
  }
  if (tokens.at("like") || tokens.at("ilike"))
    fail_at(ErrorKind::Syntax, tokens.offset(), "LIKE does not chain; join the tests with AND");
  return test;
}

// SIMILAR TO and ~ are calls of regexp_full_match.
Node parse_whole_match(TokenStream& tokens, Node left, size_t offset, Power power, bool negated) {
  Node test = wrap({Kind::Call, offset, "regexp_full_match"}, std::move(left));
  adopt(test, parse_above(tokens, power));
  if (tokens.at("escape")) tokens.refuse("ESCAPE after SIMILAR TO");
  return negated ? negate(std::move(test), offset) : std::move(test);
}

Node parse_range(TokenStream& tokens, Node left) {
  const size_t offset = tokens.offset();
  const bool negated = tokens.accept("not");
  if (tokens.at("like") || tokens.at("ilike"))
    return parse_like(tokens, std::move(left), offset, negated);
  if (tokens.accept_all({"similar", "to"}))
    return parse_whole_match(tokens, std::move(left), offset, Power::Range, negated);
  Node test = wrap({Kind::In, offset}, std::move(left));
  if (tokens.accept("glob")) {
    test.kind = Kind::Infix;
    test.text = "~~~";
    adopt(test, parse_above(tokens, Power::Range));
  } else if (tokens.accept("in")) {
    if (tokens.at_subquery()) {
      test.kind = Kind::Any;
      test.qualifier = "=";
      test = parse_subquery(tokens, std::move(test));
    } else if (tokens.at("(")) {
      parse_in_list(tokens, test);
    } else {
      test = wrap(wrap({Kind::Call, offset, "contains"}, parse_above(tokens, Power::Range)),
                  std::move(test.args[0]));
    }
  } else {
    if (!tokens.accept("between")) tokens.fail("IN, BETWEEN or LIKE");
    test.kind = Kind::Between;
    adopt(test, parse_above(tokens, Power::Range));
    tokens.expect("and");
    adopt(test, parse_above(tokens, Power::Range));
  }
  return negated ? negate(std::move(test), offset) : std::move(test);
}

// `x < ALL (query)` is `NOT x >= ANY (query)`.
Node parse_quantified(TokenStream& tokens, Node comparison) {
  const size_t offset = comparison.offset;
  const bool is_all = tokens.take().text == "all";
  if (is_all) comparison = negate(std::move(comparison), offset);
  comparison.kind = tokens.at_subquery() ? Kind::Any : Kind::AnyItem;
  comparison.qualifier = comparison.text;
  if (!tokens.at("(")) tokens.fail(R"("(")");
  Node any = tokens.at_subquery() ? parse_subquery(tokens, std::move(comparison))
                                  : wrap(std::move(comparison), parse_primary(tokens));
  return is_all ? negate(std::move(any), offset) : std::move(any);
}

Node parse_binary(TokenStream& tokens, Node left, Power power) {
  const Token& sign = tokens.take();
  if (sign.text == "~" || sign.text == "!~")
    return parse_whole_match(tokens, std::move(left), sign.offset, power, sign.text == "!~");
  Node node{power == Power::Comparison ? Kind::Comparison : Kind::Arithmetic, sign.offset,
            std::string(sign.text)};
  if (power == Power::Concat) node.kind = Kind::Infix;
  if (sign.text == "==") node.text = "=";
  if (sign.text == "<>") node.text = "!=";
  node.args.reserve(2);
  adopt(node, std::move(left));
  if (power == Power::Comparison && WordList{"any some all"}.contains(tokens.peek().text))
    return parse_quantified(tokens, std::move(node));
  Node right = parse_above(tokens, power);
  // As in DuckDB, `j -> 'a' || b` has a path of two parts, though `->>` binds as || does.
  while (sign.text == "->" && tokens.at("||"))
    right = parse_binary(tokens, std::move(right), power);
  adopt(node, std::move(right));
  if (power == Power::Comparison && power_of_next(tokens) == power) {
    fail_at(ErrorKind::Syntax, tokens.offset(), "comparisons do not chain; join them with AND");
  }
  return node;
}

Node parse_zone(TokenStream& tokens, Node moment) {
  Node call{Kind::Call, tokens.offset(), "timezone", "main"};
  tokens.accept_all({"at", "time", "zone"});
  adopt(call, parse_above(tokens, Power::Zone));
  return wrap(std::move(call), std::move(moment));
}

Node parse_infix(TokenStream& tokens, Node left, Power power) {
  switch (power) {
    case Power::Or:
    case Power::And: return parse_connective(tokens, std::move(left), power);
    case Power::Is: return parse_is(tokens, std::move(left));
    case Power::Range: return parse_range(tokens, std::move(left));
    case Power::Zone: return parse_zone(tokens, std::move(left));
    case Power::Cast: tokens.take(); return wrap(parse_type(tokens), std::move(left));
    default: return parse_binary(tokens, std::move(left), power);
  }
}

// An expression whose operators all bind more tightly than `floor`.
Node parse_above(TokenStream& tokens, Power floor) {
  const TokenStream::Nesting nesting(tokens);
  Node left = parse_prefix(tokens);
  for (Power power = power_of_next(tokens); power > floor; power = power_of_next(tokens)) {
    left = parse_infix(tokens, std::move(left), power);
  }
  return left;
}

}  // namespace

void rise_above(Node& parent, u16 height) {
  if (height >= kMostSyntaxLevels) refuse_height(parent.offset);
  parent.height = std::max(parent.height, static_cast<u16>(height + 1));
}

Node leaf(Kind kind, syntax::Name name) { return {kind, name.offset, std::move(name.text)}; }

void adopt(Node& parent, Node child) {
  rise_above(parent, child.height);
  parent.args.push_back(std::move(child));
}

Node wrap(Node parent, Node child) {
  adopt(parent, std::move(child));
  return parent;
}

Node parse_expression(TokenStream& tokens) {
  Node expr = parse_above(tokens, Power::None);
  tokens.tallest() = std::max(tokens.tallest(), expr.height);
  return expr;
}

Node parse_operand(TokenStream& tokens) { return parse_above(tokens, Power::Range); }

Node parse_subquery(TokenStream& tokens, Node node) {
  tokens.expect("(");
  const size_t start = tokens.offset();
  const u16 tallest_outside = std::exchange(tokens.tallest(), 0);
  node.query = parse_query(tokens);
  rise_above(node, std::exchange(tokens.tallest(), tallest_outside));
  node.text = tokens.text_since(start);
  tokens.expect(")");
  return node;
}

void parse_list(TokenStream& tokens, std::string_view close, std::vector<Node>& list) {
  do {
    list.push_back(parse_expression(tokens));
  } while (tokens.accept(",") && !tokens.at(close));
  tokens.expect(close);
}

}  // namespace sluice::sql
