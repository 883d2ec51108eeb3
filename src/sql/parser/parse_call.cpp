// A call, with the clauses that an aggregate or a window function may have.
#include "sql/binder/calls/functions.h"
#include "sql/binder/calls/windows.h"
#include "sql/diagnostics.h"
#include "sql/parser/parser.h"
#include "storage/catalog.h"

namespace sluice::sql {

using syntax::Kind;
using syntax::Node;

namespace {

// What follows ORDER.
void parse_call_order(TokenStream& tokens, Node& call) {
  const size_t offset = tokens.offset();
  if (call.order) fail_at(ErrorKind::Syntax, offset, "this call has an ORDER BY already");
  call.order = std::make_shared<std::vector<syntax::Ordering>>(parse_orderings(tokens));
  for (const syntax::Ordering& key : *call.order) {
    if (!key.expr) refuse_at(offset, "ORDER BY ALL in a call");
    rise_above(call, key.expr->height);
  }
}

void parse_arguments(TokenStream& tokens, Node& call) {
  call.distinct = tokens.accept("distinct");
  if (!call.distinct) tokens.accept("all");
  while (!tokens.at(")") && !tokens.at("order")) {
    adopt(call, parse_argument(tokens, call));
    if (!tokens.accept(",")) break;
  }
  if (tokens.accept("order")) parse_call_order(tokens, call);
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

void parse_call_clauses(TokenStream& tokens, Node& call) {
  if (tokens.accept_all({"within", "group", "(", "order"})) {
    if (!orders_its_value(call)) {
      fail_at(ErrorKind::Binding, call.offset,
              "only mode(), percentile_cont(fraction) and percentile_disc(fraction) take WITHIN "
              "GROUP; others take ORDER BY after their arguments");
    }
    parse_call_order(tokens, call);
    tokens.expect(")");
  }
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
}

// Reads the arguments of a function that has a grammar of its own, and says whether this is one.
bool parse_special_arguments(TokenStream& tokens, Node& call) {
  if (!WordList{"substring trim position"}.contains(call.text)) return false;
  call.qualifier = "main";
  tokens.expect("(");
  if (call.text == "position") {
    parse_position_arguments(tokens, call);
  } else {
    call.text == "trim" ? parse_trim_arguments(tokens, call)
                        : parse_substring_arguments(tokens, call);
  }
  tokens.expect(")");
  return true;
}

}  // namespace

// Functions are checked here, since some that Sluice lacks have a grammar of their own.
Node parse_call(TokenStream& tokens, std::optional<Node> first) {
  Node call = leaf(Kind::Call, tokens.take_text());
  call.text = fold_name(call.text);
  if (!first && parse_special_arguments(tokens, call)) return call;
  if (first) adopt(call, std::move(*first));
  if (call.text == "grouping_id") call.text = "grouping";
  if (call.text == "row") call.qualifier = "main";
  if (WordList{"percentile_cont percentile_disc"}.contains(call.text))
    call.text = "quantile" + call.text.substr(call.text.find('_'));
  if (!WordList{"grouping date generate_subscripts regexp_split_to_table"}.contains(call.text))
    placed_at(call.offset, [&] { check_function_name(call.text); });
  tokens.expect("(");
  parse_arguments(tokens, call);
  if (call.text == "date") {
    if (call.args.size() != 1) fail_at(ErrorKind::Binding, call.offset, "date takes 1 argument");
    return wrap({.kind = Kind::Cast, .offset = call.offset, .text = "DATE", .type = TypeId::Date},
                std::move(call.args[0]));
  }
  if (call.text == "generate_subscripts") {
    if (call.args.size() != 2 || call.args[1].text != "1")
      refuse_at(call.offset, "generate_subscripts of anything but a list and the dimension 1");
    return unnested_positions(std::move(call.args[0]));
  }
  if (call.text == "regexp_split_to_table") {
    call.text = "string_split_regex";
    return wrap({Kind::Call, call.offset, "unnest"}, call);
  }
  parse_call_clauses(tokens, call);
  return call;
}

Node unnested_positions(Node list) {
  const size_t offset = list.offset;
  Node positions = wrap({Kind::Call, offset, "generate_series"}, {Kind::Number, offset, "1"});
  adopt(positions, wrap({Kind::Call, offset, "array_length"}, std::move(list)));
  return wrap({Kind::Call, offset, "unnest"}, std::move(positions));
}

}  // namespace sluice::sql
