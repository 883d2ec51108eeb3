// PIVOT, UNPIVOT and samples.
#include "base/word_list.h"
#include "sql/diagnostics.h"
#include "sql/parser/parser.h"

namespace sluice::sql {

using syntax::Kind;
using syntax::Node;
using syntax::Pivot;
using syntax::Source;

namespace {

std::vector<syntax::Item> parse_pivot_items(TokenStream& tokens) {
  std::vector<syntax::Item> items;
  do {
    items.push_back(parse_item(tokens));
  } while (list_continues(tokens) && !tokens.at("for") && !tokens.at("into"));
  return items;
}

std::vector<syntax::Item> parse_listed_items(TokenStream& tokens) {
  if (!tokens.at("(") || tokens.at_subquery()) tokens.refuse("IN without a list of values here");
  tokens.take();
  std::vector<syntax::Item> items = parse_pivot_items(tokens);
  tokens.expect(")");
  return items;
}

Pivot::Key parse_pivot_key(TokenStream& tokens) {
  Pivot::Key key{parse_operand(tokens)};
  if (tokens.accept("in")) key.values = parse_listed_items(tokens);
  return key;
}

void parse_pivot_groups(TokenStream& tokens, Pivot& pivot) {
  if (!tokens.accept_all({"group", "by"})) return;
  do {
    pivot.group_by.push_back(leaf(Kind::Column, tokens.expect_name("a column")));
  } while (list_continues(tokens));
}

std::vector<syntax::Name> parse_value_columns(TokenStream& tokens) {
  if (tokens.at("(")) return parse_column_names(tokens);
  std::vector<syntax::Name> names;
  do {
    names.push_back(tokens.expect_label("a column"));
  } while (list_continues(tokens));
  return names;
}

Source pivoted(Pivot pivot, size_t offset) {
  return {.kind = Source::Kind::Pivot,
          .name = {"", offset},
          .pivot = std::make_shared<Pivot>(std::move(pivot))};
}

bool reverses_pivot(const Token& word) {
  return word.text == "unpivot" || word.text == "pivot_longer";
}

void parse_sample_size(TokenStream& tokens, syntax::Sample& sample) {
  if (tokens.peek().kind != TokenKind::Number && tokens.peek().kind != TokenKind::Parameter)
    tokens.fail("the size of the sample");
  sample.amount = parse_primary(tokens);
  sample.is_percentage = tokens.accept("%") || tokens.accept("percent");
  if (!sample.is_percentage) tokens.accept("rows");
}

std::string_view parse_sample_method(TokenStream& tokens) {
  if (!WordList{"reservoir bernoulli system"}.contains(tokens.peek().text))
    tokens.fail("reservoir, bernoulli or system");
  return tokens.take().text;
}

}  // namespace

bool at_pivot(const TokenStream& tokens, size_t ahead) {
  return WordList{"pivot unpivot pivot_wider pivot_longer"}.contains(tokens.peek(ahead).text);
}

Source parse_pivot(TokenStream& tokens) {
  const Token& word = tokens.take();
  Pivot pivot{parse_source(tokens), reverses_pivot(word)};
  if (pivot.is_reverse) {
    tokens.expect("on");
    pivot.items = parse_pivot_items(tokens);
    pivot.value_columns = {{"value", word.offset}};
    if (tokens.accept_all({"into", "name"})) {
      pivot.name_column = tokens.expect_label("a column").text;
      if (!tokens.accept("values")) tokens.expect("value");
      pivot.value_columns = parse_value_columns(tokens);
    }
    return pivoted(std::move(pivot), word.offset);
  }
  if (tokens.accept("on")) {
    do {
      pivot.keys.push_back(parse_pivot_key(tokens));
    } while (list_continues(tokens) && !tokens.at("using"));
  }
  if (tokens.accept("using")) pivot.items = parse_pivot_items(tokens);
  parse_pivot_groups(tokens, pivot);
  return pivoted(std::move(pivot), word.offset);
}

Source parse_pivot_of(TokenStream& tokens, Source source) {
  const Token& word = tokens.take();
  Pivot pivot{std::move(source), reverses_pivot(word)};
  if (pivot.is_reverse) {
    pivot.keeps_nulls = tokens.accept_all({"include", "nulls"});
    if (!pivot.keeps_nulls) tokens.accept_all({"exclude", "nulls"});
    tokens.expect("(");
    pivot.value_columns = parse_value_columns(tokens);
    tokens.expect("for");
    pivot.name_column = tokens.expect_label("a column").text;
    tokens.expect("in");
    pivot.items = parse_listed_items(tokens);
  } else {
    tokens.expect("(");
    pivot.items = parse_pivot_items(tokens);
    tokens.expect("for");
    do {
      pivot.keys.push_back(parse_pivot_key(tokens));
      if (pivot.keys.back().values.empty()) tokens.fail("IN");
    } while (!tokens.at(")") && !tokens.at("group"));
    parse_pivot_groups(tokens, pivot);
  }
  tokens.expect(")");
  return pivoted(std::move(pivot), word.offset);
}

// `10% (bernoulli, 42)`, or `bernoulli(10%) REPEATABLE (42)`.
std::shared_ptr<const syntax::Sample> parse_sample(TokenStream& tokens) {
  const auto sample = std::make_shared<syntax::Sample>();
  const size_t offset = tokens.offset();
  std::string_view method = tokens.at_name() ? parse_sample_method(tokens) : "";
  const bool is_enclosed = tokens.accept("(");
  parse_sample_size(tokens, *sample);
  if (!is_enclosed && tokens.accept("(")) {
    method = parse_sample_method(tokens);
    if (tokens.accept(",")) sample->seed = parse_primary(tokens);
    tokens.expect(")");
  }
  if (is_enclosed) tokens.expect(")");
  if (tokens.accept_all({"repeatable", "("})) {
    sample->seed = parse_primary(tokens);
    tokens.expect(")");
  }
  if (method == "reservoir" && sample->is_percentage)
    refuse_at(offset, "a reservoir sample of a percentage, and not of a number of rows,");
  if (!method.empty() && method != "reservoir" && !sample->is_percentage)
    fail_at(ErrorKind::Binding, offset, "a {} sample takes a percentage, such as 10%", method);
  return sample;
}

}  // namespace sluice::sql
