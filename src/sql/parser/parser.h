// Recursive descent for statements, and precedence climbing (Pratt) for expressions.
#pragma once

#include "sql/parser/syntax.h"
#include "sql/parser/token_stream.h"

namespace sluice {
class Catalog;
}

namespace sluice::sql {

// Reads to the end of the text.
[[nodiscard]] std::vector<syntax::Statement> parse_statements(TokenStream& tokens);
[[nodiscard]] std::unique_ptr<syntax::Select> parse_query(TokenStream& tokens);
// What DESCRIBE and SUMMARIZE take.
[[nodiscard]] std::unique_ptr<syntax::Select> parse_query_or_source(TokenStream& tokens);
// What follows FROM.
[[nodiscard]] syntax::Source parse_source(TokenStream& tokens);
[[nodiscard]] syntax::Name parse_table_name(TokenStream& tokens);
// An optional list of names in parentheses.
[[nodiscard]] std::vector<syntax::Name> parse_column_names(TokenStream& tokens);

[[nodiscard]] syntax::Node parse_expression(TokenStream& tokens);
// One that stops before IN, BETWEEN, LIKE and any comparison.
[[nodiscard]] syntax::Node parse_operand(TokenStream& tokens);
// An expression without operators around it: a literal, a column, a call, a CASE or a CAST.
[[nodiscard]] syntax::Node parse_primary(TokenStream& tokens);
// Appends expressions separated by commas, and takes the closing symbol.
void parse_list(TokenStream& tokens, std::string_view close, std::vector<syntax::Node>& list);

// A call, from its name on. In `x.f(y)`, `first` is x.
[[nodiscard]] syntax::Node parse_call(TokenStream& tokens, std::optional<syntax::Node> first = {});
// One of that call's, which may be named or a lambda.
[[nodiscard]] syntax::Node parse_argument(TokenStream& tokens, const syntax::Node& call);
// From `[` or ARRAY, from `{`, and from MAP on.
[[nodiscard]] syntax::Node parse_list_literal(TokenStream& tokens);
[[nodiscard]] syntax::Node parse_struct_literal(TokenStream& tokens);
[[nodiscard]] syntax::Node parse_map_literal(TokenStream& tokens);
// Any subscripts, fields and chained calls.
[[nodiscard]] syntax::Node parse_suffixes(TokenStream& tokens, syntax::Node node);
// A row for each position in the list.
[[nodiscard]] syntax::Node unnested_positions(syntax::Node list);
// From the star on, and from COLUMNS on.
[[nodiscard]] syntax::Node parse_star(TokenStream& tokens, std::string qualifier);
[[nodiscard]] syntax::Node parse_columns(TokenStream& tokens);
// An expression and its optional alias.
[[nodiscard]] syntax::Item parse_item(TokenStream& tokens);
[[nodiscard]] syntax::Source parse_values(TokenStream& tokens);
[[nodiscard]] std::unique_ptr<syntax::Select> select_all(syntax::Source source, size_t offset);

[[nodiscard]] bool at_pivot(const TokenStream& tokens, size_t ahead = 0);
// PIVOT or UNPIVOT as a query, and after a source.
[[nodiscard]] syntax::Source parse_pivot(TokenStream& tokens);
[[nodiscard]] syntax::Source parse_pivot_of(TokenStream& tokens, syntax::Source source);
// What follows USING SAMPLE or TABLESAMPLE.
[[nodiscard]] std::shared_ptr<const syntax::Sample> parse_sample(TokenStream& tokens);

// What follows each of these three words. TRUNCATE is a DELETE.
[[nodiscard]] syntax::Statement parse_update(TokenStream& tokens);
[[nodiscard]] syntax::Statement parse_delete(TokenStream& tokens);
[[nodiscard]] syntax::Statement parse_alter(TokenStream& tokens);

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
void parse_position_arguments(TokenStream& tokens, syntax::Node& call);
void parse_trim_arguments(TokenStream& tokens, syntax::Node& call);

// A Cast node that lacks its argument.
[[nodiscard]] syntax::Node parse_type(TokenStream& tokens);
// Looks up the names in a parsed type that are not built in. The catalogue may be null.
[[nodiscard]] Type resolve_type(Type type, const Catalog* catalog);
[[nodiscard]] bool is_built_in_type(std::string_view name);
// Of a text that is just a type. Its errors point at the offset.
[[nodiscard]] Type type_spelled(const std::string& text, size_t offset);
// Whether a literal such as DATE '2001-02-03' starts here.
[[nodiscard]] bool at_typed_literal(const TokenStream& tokens);

[[nodiscard]] syntax::Node leaf(syntax::Kind kind, syntax::Name name);
// Refuses a tree that has grown too tall.
void rise_above(syntax::Node& parent, u16 height);
// Appends an argument, and rises above it.
void adopt(syntax::Node& parent, syntax::Node child);
[[nodiscard]] syntax::Node wrap(syntax::Node parent, syntax::Node child);

}  // namespace sluice::sql
