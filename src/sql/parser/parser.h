// Recursive descent for statements, and precedence climbing (Pratt) for expressions.
#pragma once

#include "sql/parser/syntax.h"
#include "sql/parser/token_stream.h"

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

// Takes a comma, and says whether another entry follows: a list may end with one.
[[nodiscard]] bool list_continues(TokenStream& tokens);
// What follows GROUP.
void parse_group_by(TokenStream& tokens, syntax::Select& select);

// What follows ORDER.
[[nodiscard]] std::vector<syntax::Ordering> parse_orderings(TokenStream& tokens);

// What follows OVER.
void parse_over(TokenStream& tokens, syntax::Node& call);
// What follows WINDOW.
[[nodiscard]] std::vector<syntax::NamedWindow> parse_named_windows(TokenStream& tokens);
// Copies each named window to where the query mentions it.
void expand_named_windows(TokenStream& tokens, syntax::Select& select);

// Between the parentheses.
void parse_substring_arguments(TokenStream& tokens, syntax::Node& call);
void parse_trim_arguments(TokenStream& tokens, syntax::Node& call);

// A Cast node that lacks its argument.
[[nodiscard]] syntax::Node parse_type(TokenStream& tokens);
// Whether a literal such as DATE '2001-02-03' starts here.
[[nodiscard]] bool at_typed_literal(const TokenStream& tokens);

// Refuses a tree that has grown too tall.
void rise_above(syntax::Node& parent, u16 height);
// Appends an argument, and rises above it.
void adopt(syntax::Node& parent, syntax::Node child);
[[nodiscard]] syntax::Node wrap(syntax::Node parent, syntax::Node child);

}  // namespace sluice::sql
