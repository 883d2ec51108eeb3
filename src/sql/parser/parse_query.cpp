#include <algorithm>
#include <iterator>

#include "base/word_list.h"
#include "sql/diagnostics.h"
#include "sql/limits.h"
#include "sql/parser/parser.h"

namespace sluice::sql {
namespace {

using syntax::Source;

std::vector<syntax::CommonTable> parse_with(TokenStream& tokens) {
  std::vector<syntax::CommonTable> with;
  const bool may_recurse = tokens.at_name(1) && tokens.accept("recursive");
  do {
    syntax::Alias alias{tokens.expect_name("a name"), parse_column_names(tokens)};
    if (tokens.at("using")) tokens.refuse("USING KEY");
    tokens.expect("as");
    std::string hint = tokens.accept_all({"not", "materialized"}) ? "NOT MATERIALIZED " : "";
    if (hint.empty() && tokens.accept("materialized")) hint = "MATERIALIZED ";
    tokens.expect("(");
    with.push_back({std::move(alias), parse_query(tokens), std::move(hint), may_recurse});
    tokens.expect(")");
  } while (tokens.accept(",") && !tokens.at_query());
  return with;
}

void parse_items(TokenStream& tokens, syntax::Select& select) {
  constexpr size_t kTypicalItems = 4;
  select.distinct = tokens.accept("distinct");
  if (select.distinct && tokens.accept_all({"on", "("}))
    parse_list(tokens, ")", select.distinct_on);
  if (!select.distinct) tokens.accept("all");
  select.items.reserve(kTypicalItems);
  do {
    select.items.push_back(parse_item(tokens));
  } while (list_continues(tokens));
}

// SELECT ... FROM or FROM ... SELECT, up to and including its sample.
void parse_core(TokenStream& tokens, syntax::Select& select) {
  if (tokens.accept("from")) {
    select.from = parse_source(tokens);
    if (tokens.accept("select")) parse_items(tokens, select);
  } else {
    tokens.expect("select");
    parse_items(tokens, select);
    if (tokens.accept("from")) select.from = parse_source(tokens);
  }
  if (tokens.accept("where")) select.where = parse_expression(tokens);
  if (tokens.accept("group")) parse_group_by(tokens, select);
  if (tokens.accept("having")) select.having = parse_expression(tokens);
  if (tokens.accept("window")) select.windows = parse_named_windows(tokens);
  if (tokens.accept("qualify")) select.qualify = parse_expression(tokens);
  if (tokens.accept_all({"using", "sample"})) select.sample = parse_sample(tokens);
  expand_named_windows(tokens, select);
}

syntax::Ordering parse_ordering(TokenStream& tokens) {
  syntax::Ordering ordering;
  if (!tokens.accept("all") && !tokens.accept("*")) ordering.expr = parse_expression(tokens);
  ordering.descending = tokens.accept("desc");
  if (ordering.descending || tokens.accept("asc"))
    ordering.spelling = ordering.descending ? " DESC" : " ASC";
  if (tokens.accept("nulls")) {
    ordering.nulls_first = tokens.accept("first");
    if (!ordering.nulls_first && !tokens.accept("last")) tokens.fail("FIRST or LAST");
    ordering.spelling += ordering.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  }
  return ordering;
}

syntax::Node parse_limit(TokenStream& tokens) {
  const size_t offset = tokens.offset();
  if (tokens.accept("all")) return {syntax::Kind::Null, offset};
  const bool ends_in_sign = tokens.at("%", 1) && tokens.peek(2).kind != TokenKind::Number;
  if (ends_in_sign || tokens.at("percent", 1)) tokens.refuse("LIMIT as a percentage");
  return parse_expression(tokens);
}

// What follows FETCH.
syntax::Node parse_fetch(TokenStream& tokens) {
  if (!tokens.accept("next")) tokens.expect("first");
  syntax::Node count{syntax::Kind::Number, tokens.offset(), "1"};
  if (!tokens.at("row") && !tokens.at("rows")) count = parse_primary(tokens);
  if (!tokens.accept("row")) tokens.expect("rows");
  tokens.expect("only");
  return count;
}

void parse_order_and_slice(TokenStream& tokens, syntax::Select& select) {
  if (tokens.accept("order")) {
    select.order_by = parse_orderings(tokens);
    expand_named_windows(tokens, select);
  }
  if (tokens.accept("limit")) select.limit = parse_limit(tokens);
  if (tokens.accept("offset")) {
    select.skip = parse_expression(tokens);
    if (!tokens.accept("rows")) tokens.accept("row");
    if (!select.limit && tokens.accept("limit")) select.limit = parse_limit(tokens);
  }
  if (!select.limit && tokens.accept("fetch")) select.limit = parse_fetch(tokens);
}

// A query without WITH, ORDER BY or LIMIT, unless it is in parentheses.
std::unique_ptr<syntax::Select> parse_branch(TokenStream& tokens) {
  const size_t offset = tokens.offset();
  if (tokens.accept("(")) {
    std::unique_ptr<syntax::Select> inner = parse_query(tokens);
    tokens.expect(")");
    return inner;
  }
  if (tokens.at("values")) return select_all(parse_values(tokens), offset);
  if (at_pivot(tokens)) return select_all(parse_pivot(tokens), offset);
  if (tokens.accept("table"))
    return select_all({.kind = Source::Kind::Table, .name = parse_table_name(tokens)}, offset);
  auto select = std::make_unique<syntax::Select>();
  select->offset = offset;
  parse_core(tokens, *select);
  if (select->items.empty()) select->items.push_back({{syntax::Kind::Star, offset}});
  return select;
}

bool at_set_operator(const TokenStream& tokens) {
  return tokens.at("union") || tokens.at("intersect") || tokens.at("except");
}

syntax::SetOperator parse_set_operator(TokenStream& tokens) {
  using Kind = syntax::SetOperator::Kind;
  const std::string_view word = tokens.take().text;
  syntax::SetOperator result{word == "union" ? Kind::Union : Kind::Intersect};
  if (word == "except") result.kind = Kind::Except;
  result.all = tokens.accept("all");
  if (!result.all) tokens.accept("distinct");
  result.by_name = result.kind == Kind::Union && tokens.accept_all({"by", "name"});
  return result;
}

// Parentheses alone do not make a union of their own, whose types would be settled first.
bool continues_union(const syntax::Select& side, syntax::SetOperator next) {
  return next.kind == syntax::SetOperator::Kind::Union &&
         side.from.kind == Source::Kind::SetOperation && side.from.set_operator == next &&
         side.with.empty() && side.order_by.empty() && !side.limit && !side.skip;
}

// INTERSECT binds more tightly than the other two.
std::unique_ptr<syntax::Select> parse_set_operations(TokenStream& tokens, bool only_intersect) {
  const auto parse_side = [&] {
    return only_intersect ? parse_branch(tokens) : parse_set_operations(tokens, true);
  };
  std::unique_ptr<syntax::Select> left = parse_side();
  for (unsigned depth = 0; only_intersect ? tokens.at("intersect") : at_set_operator(tokens);) {
    const syntax::SetOperator next = parse_set_operator(tokens);
    if (!continues_union(*left, next)) {
      const size_t offset = left->offset;
      if (++depth > kMostNesting) refuse_nesting(offset);
      Source operation{.kind = Source::Kind::SetOperation, .set_operator = next};
      operation.branches.push_back(std::move(left));
      left = select_all(std::move(operation), offset);
    }
    std::unique_ptr<syntax::Select> right = parse_side();
    if (continues_union(*right, next)) {
      std::ranges::move(right->from.branches, std::back_inserter(left->from.branches));
    } else {
      left->from.branches.push_back(std::move(right));
    }
  }
  return left;
}

// Clauses around parentheses belong to the query inside them, which must lack its own.
void check_outer_clauses(const TokenStream& tokens, const syntax::Select& inner, bool has_with) {
  const bool continues = WordList{"order limit offset fetch"}.contains(tokens.peek().text);
  if (continues && (inner.limit || inner.skip || (tokens.at("order") && !inner.order_by.empty())))
    tokens.refuse("ORDER BY or LIMIT both inside and after parentheses");
  if (has_with && !inner.with.empty())
    refuse_at(inner.offset, "WITH both before and inside parentheses");
}

}  // namespace

syntax::Item parse_item(TokenStream& tokens) {
  if (tokens.at_name() && tokens.at(":", 1)) {
    std::string alias = tokens.take_text().text;
    tokens.take();
    return {parse_expression(tokens), std::move(alias)};
  }
  syntax::Item item{parse_expression(tokens)};
  if (tokens.accept("as") || tokens.at_name()) item.alias = tokens.expect_label("an alias").text;
  return item;
}

Source parse_values(TokenStream& tokens) {
  Source source{.kind = Source::Kind::Values, .name = {"valueslist", tokens.take().offset}};
  do {
    tokens.expect("(");
    parse_list(tokens, ")", source.rows.emplace_back());
  } while (list_continues(tokens));
  return source;
}

std::unique_ptr<syntax::Select> select_all(Source source, size_t offset) {
  auto select = std::make_unique<syntax::Select>();
  select->offset = offset;
  select->items.push_back({{syntax::Kind::Star, offset}});
  select->from = std::move(source);
  return select;
}

bool list_continues(TokenStream& tokens) {
  constexpr WordList kEnds{
      "from where group having window qualify order limit offset fetch union intersect except ) ;"};
  return tokens.accept(",") && tokens.peek().kind != TokenKind::End &&
         (tokens.at_name() || !kEnds.contains(tokens.peek().text));
}

std::vector<syntax::Ordering> parse_orderings(TokenStream& tokens) {
  std::vector<syntax::Ordering> orderings;
  tokens.expect("by");
  do {
    orderings.push_back(parse_ordering(tokens));
  } while (list_continues(tokens));
  return orderings;
}

std::unique_ptr<syntax::Select> parse_query(TokenStream& tokens) {
  const TokenStream::Nesting nesting(tokens);
  const size_t offset = tokens.offset();
  std::vector<syntax::CommonTable> with;
  if (tokens.accept("with")) with = parse_with(tokens);
  std::unique_ptr<syntax::Select> select = parse_set_operations(tokens, false);
  check_outer_clauses(tokens, *select, !with.empty());
  if (!with.empty()) {
    select->with = std::move(with);
    select->offset = offset;
  }
  parse_order_and_slice(tokens, *select);
  if (at_set_operator(tokens)) {
    fail_at(ErrorKind::Syntax, tokens.offset(),
            "a query with ORDER BY or LIMIT needs parentheses before {}",
            upper_case(tokens.peek().text));
  }
  return select;
}

}  // namespace sluice::sql
