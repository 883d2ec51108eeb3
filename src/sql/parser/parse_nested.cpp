// Literals of lists, structs and maps, their subscripts and fields, and lambdas. A literal is a
// call of the function that makes it.
#include "base/word_list.h"
#include "sql/parser/parser.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

Node builtin_call(size_t offset, std::string name) {
  return {Kind::Call, offset, std::move(name), "main"};
}

Node parse_lambda_parameters(TokenStream& tokens, std::string spelling) {
  Node lambda{Kind::Lambda, tokens.offset(), std::move(spelling)};
  do {
    adopt(lambda, leaf(Kind::Column, tokens.expect_name("a parameter")));
  } while (tokens.accept(","));
  return lambda;
}

bool at_arrow_lambda(const TokenStream& tokens) {
  if (!tokens.at("(")) return tokens.at_name() && tokens.at("->", 1);
  size_t ahead = 1;
  while (tokens.at_name(ahead) && tokens.at(",", ahead + 1)) ahead += 2;
  return tokens.at_name(ahead) && tokens.at(")", ahead + 1) && tokens.at("->", ahead + 2);
}

// What follows FOR in [value FOR x IN list IF condition].
Node parse_comprehension(TokenStream& tokens, Node value, size_t offset) {
  const Node parameters = parse_lambda_parameters(tokens, "lambda");
  const auto apply = [&](std::string name, Node list, const Node& own, Node body) {
    return wrap(wrap(builtin_call(offset, std::move(name)), std::move(list)),
                wrap(own, std::move(body)));
  };
  tokens.expect("in");
  Node list = parse_expression(tokens);
  if (!tokens.accept("if"))
    return apply("list_apply", std::move(list), parameters, std::move(value));
  Node condition = parse_expression(tokens);
  if (parameters.args.size() == 1)
    return apply("list_apply",
                 apply("list_filter", std::move(list), parameters, std::move(condition)),
                 parameters, std::move(value));
  // A position counts the items that the condition drops too.
  Node choice = wrap({Kind::Case, offset}, std::move(condition));
  adopt(choice, wrap(builtin_call(offset, "list_value"), std::move(value)));
  adopt(choice, {Kind::Null, offset});
  return wrap(builtin_call(offset, "flatten"),
              apply("list_apply", std::move(list), parameters, std::move(choice)));
}

// Its rows in their order, or an empty list.
Node parse_array_of_query(TokenStream& tokens, size_t offset) {
  const size_t start = tokens.offset();
  const u16 tallest_outside = std::exchange(tokens.tallest(), 0);
  tokens.expect("(");
  syntax::Source rows{.kind = syntax::Source::Kind::Subquery, .subquery = parse_query(tokens)};
  tokens.expect(")");
  rows.alias.columns.push_back({"item", offset});
  Node all = wrap(builtin_call(offset, "coalesce"),
                  wrap({Kind::Call, offset, "list"}, {Kind::Column, offset, "item"}));
  adopt(all, builtin_call(offset, "list_value"));
  std::unique_ptr<syntax::Select> query = select_all(std::move(rows), offset);
  query->items.front().expr = std::move(all);
  Node node{.kind = Kind::Subquery,
            .offset = offset,
            .text = "array" + std::string(tokens.text_since(start)),
            .query = std::move(query)};
  rise_above(node, std::exchange(tokens.tallest(), tallest_outside));
  return node;
}

// The least and the greatest BIGINT stand for a bound that is left out.
Node parse_slice_bound(TokenStream& tokens, i64 omitted) {
  if (tokens.at("-") && tokens.at(":", 1)) tokens.take();
  if (!tokens.at(":") && !tokens.at("]")) return parse_expression(tokens);
  return {Kind::Number, tokens.offset(), std::to_string(omitted), "omitted"};
}

Node parse_subscript(TokenStream& tokens, Node whole) {
  Node node = wrap({Kind::Subscript, tokens.take().offset, "array_extract"}, std::move(whole));
  if (tokens.at("]")) tokens.fail("an index");
  adopt(node, parse_slice_bound(tokens, INT64_MIN));
  if (tokens.accept(":")) {
    node.text = "array_slice";
    adopt(node, parse_slice_bound(tokens, INT64_MAX));
    if (tokens.accept(":") && !tokens.at("]")) adopt(node, parse_expression(tokens));
  }
  tokens.expect("]");
  return node;
}

}  // namespace

Node parse_list_literal(TokenStream& tokens) {
  Node list = builtin_call(tokens.offset(), "list_value");
  if (tokens.accept("array")) {
    if (tokens.at("(")) return parse_array_of_query(tokens, list.offset);
    list.qualifier = "ARRAY";
  }
  tokens.expect("[");
  while (!tokens.at("]")) {
    Node item = parse_expression(tokens);
    if (list.args.empty() && tokens.accept("for")) {
      list = parse_comprehension(tokens, std::move(item), list.offset);
      break;
    }
    adopt(list, std::move(item));
    if (!tokens.accept(",")) break;
  }
  tokens.expect("]");
  return list;
}

Node parse_struct_literal(TokenStream& tokens) {
  Node call = builtin_call(tokens.take().offset, "struct_pack");
  do {
    Node field = leaf(Kind::Named, tokens.expect_label("the name of a field"));
    tokens.expect(":");
    adopt(call, wrap(std::move(field), parse_expression(tokens)));
  } while (tokens.accept(",") && !tokens.at("}"));
  tokens.expect("}");
  return call;
}

Node parse_map_literal(TokenStream& tokens) {
  const size_t offset = tokens.take().offset;
  Node keys = builtin_call(offset, "list_value");
  Node values = keys;
  tokens.expect("{");
  while (!tokens.at("}")) {
    adopt(keys, parse_expression(tokens));
    tokens.expect(":");
    adopt(values, parse_expression(tokens));
    if (!tokens.accept(",")) break;
  }
  tokens.expect("}");
  return wrap(wrap(builtin_call(offset, "map"), std::move(keys)), std::move(values));
}

Node parse_suffixes(TokenStream& tokens, Node node) {
  while (tokens.at("[") || tokens.at(".")) {
    if (tokens.at("[")) {
      node = parse_subscript(tokens, std::move(node));
    } else if (tokens.take(); tokens.at("(", 1)) {
      node = parse_call(tokens, std::move(node));
    } else if (tokens.at("*")) {
      node = wrap({Kind::Call, tokens.take().offset, "unnest"}, std::move(node));
    } else {
      node = wrap(leaf(Kind::Field, tokens.expect_label("a field")), std::move(node));
    }
  }
  return node;
}

Node parse_argument(TokenStream& tokens, const Node& call) {
  // Elsewhere an arrow looks into JSON.
  constexpr WordList kTakeLambdas{
      "list_transform list_apply array_transform array_apply apply list_filter array_filter filter "
      "list_reduce array_reduce reduce"};
  if (tokens.at(":=", 1) || tokens.at("=>", 1)) {
    Node named = leaf(Kind::Named, tokens.expect_label("the name of an argument"));
    tokens.take();
    return wrap(std::move(named), parse_expression(tokens));
  }
  if (call.args.size() != 1 || !kTakeLambdas.contains(call.text)) return parse_expression(tokens);
  const bool has_keyword = tokens.accept("lambda");
  if (!has_keyword && !at_arrow_lambda(tokens)) return parse_expression(tokens);
  const bool is_enclosed = !has_keyword && tokens.accept("(");
  Node lambda = parse_lambda_parameters(tokens, has_keyword ? "lambda" : "->");
  if (is_enclosed) tokens.expect(")");
  tokens.expect(has_keyword ? ":" : "->");
  return wrap(std::move(lambda), parse_expression(tokens));
}

}  // namespace sluice::sql
