// Recursive descent for statements, and precedence climbing (Pratt) for expressions.
#pragma once

#include "sql/syntax.h"
#include "sql/token_stream.h"

namespace sluice::sql {

// Reads to the end of the text.
[[nodiscard]] std::vector<syntax::Statement> parse_statements(TokenStream& tokens);
[[nodiscard]] std::unique_ptr<syntax::Select> parse_query(TokenStream& tokens);
// What follows FROM.
[[nodiscard]] syntax::Source parse_source(TokenStream& tokens);
[[nodiscard]] syntax::Name parse_table_name(TokenStream& tokens);
// An optional list of names in parentheses.
[[nodiscard]] std::vector<syntax::Name> parse_column_names(TokenStream& tokens);

[[nodiscard]] syntax::Node parse_expression(TokenStream& tokens);
// An expression without operators around it: a literal, a column, a call, a CASE or a CAST.
[[nodiscard]] syntax::Node parse_primary(TokenStream& tokens);
// Appends expressions separated by commas, and takes the closing symbol.
void parse_list(TokenStream& tokens, std::string_view close, std::vector<syntax::Node>& list);

// Reads a query in parentheses into the node.
[[nodiscard]] syntax::Node parse_subquery(TokenStream& tokens, syntax::Node node);

// Between the parentheses.
void parse_substring_arguments(TokenStream& tokens, syntax::Node& call);
void parse_trim_arguments(TokenStream& tokens, syntax::Node& call);

// A Cast node that lacks its argument.
[[nodiscard]] syntax::Node parse_type(TokenStream& tokens);
// Whether a literal such as DATE '2001-02-03' starts here.
[[nodiscard]] bool at_typed_literal(const TokenStream& tokens);

// Appends an argument, and refuses a tree that has grown too tall.
void adopt(syntax::Node& parent, syntax::Node child);
[[nodiscard]] syntax::Node wrap(syntax::Node parent, syntax::Node child);

}  // namespace sluice::sql
