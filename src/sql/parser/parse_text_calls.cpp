// The standard's own grammar for the arguments of SUBSTRING, POSITION and TRIM.

#include <algorithm>

#include "sql/parser/parser.h"

namespace sluice::sql {

using syntax::Kind;
using syntax::Node;

void parse_substring_arguments(TokenStream& tokens, Node& call) {
  adopt(call, parse_expression(tokens));
  while (tokens.accept(",")) adopt(call, parse_expression(tokens));
  if (call.args.size() > 1) return;
  std::optional<Node> length;
  if (tokens.accept("for")) length = parse_expression(tokens);
  if (tokens.accept("from")) {
    adopt(call, parse_expression(tokens));
    if (!length && tokens.accept("for")) length = parse_expression(tokens);
  } else if (length) {
    adopt(call, {Kind::Number, call.offset, "1"});
    length = wrap(
        {.kind = Kind::Cast, .offset = call.offset, .text = "INTEGER", .type = TypeId::Integer},
        std::move(*length));
  }
  if (length) adopt(call, std::move(*length));
}

void parse_position_arguments(TokenStream& tokens, Node& call) {
  Node part = parse_operand(tokens);
  tokens.expect("in");
  adopt(call, parse_expression(tokens));
  adopt(call, std::move(part));
}

void parse_trim_arguments(TokenStream& tokens, Node& call) {
  if (tokens.accept("leading")) {
    call.text = "ltrim";
  } else if (tokens.accept("trailing")) {
    call.text = "rtrim";
  } else {
    tokens.accept("both");
  }
  tokens.accept("from");
  adopt(call, parse_expression(tokens));
  const bool characters_come_first = tokens.accept("from");
  if (characters_come_first) adopt(call, parse_expression(tokens));
  while (tokens.accept(",")) adopt(call, parse_expression(tokens));
  if (characters_come_first) std::ranges::rotate(call.args, call.args.begin() + 1);
}

}  // namespace sluice::sql
