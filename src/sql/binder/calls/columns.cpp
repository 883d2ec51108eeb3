#include "sql/binder/calls/columns.h"

#include <set>

#include "function/text_tests.h"
#include "sql/binder/default_name.h"
#include "sql/limits.h"
#include "text/regex.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

template <typename AnyNode>
void find_choices(AnyNode& node, std::vector<AnyNode*>& found) {
  if (node.kind == Kind::Columns) return found.push_back(&node);
  for (AnyNode& arg : node.args) find_choices(arg, found);
}

void find_column_names(const Node& node, std::vector<const Node*>& found) {
  if (node.kind == Kind::Column) found.push_back(&node);
  for (const Node& arg : node.args) find_column_names(arg, found);
  if (!node.order) return;
  for (const syntax::Ordering& key : *node.order) find_column_names(*key.expr, found);
}

size_t count_nodes(const Node& node) {
  size_t count = 1;
  for (const Node& arg : node.args) count += count_nodes(arg);
  return count;
}

std::vector<syntax::Item> items_of_star(const Node& star, const Scope& scope) {
  std::vector<syntax::Item> items;
  for (const Scope::Entry column : scope.columns_of(star)) {
    syntax::Item& item =
        items.emplace_back(syntax::Item{name_of_column(column, star.offset), column.field->name});
    for (const Node& entry : star.args) {
      if (entry.kind == Kind::Column || !equal_ignoring_case(entry.text, column.field->name) ||
          !(entry.qualifier.empty() || names_source(entry.qualifier, column.source)))
        continue;
      if (entry.kind == Kind::Replace) item.expr = entry.args[0];
      item.alias = entry.kind == Kind::Replace ? entry.text : entry.args[0].text;
    }
  }
  return items;
}

std::vector<syntax::Item> listed_columns(const Node& list, const Scope& scope,
                                         const BindContext& context) {
  std::vector<syntax::Item> all = items_of_star({Kind::Star, list.offset}, scope);
  std::set<std::string> wanted;
  for (const Node& given : list.args) {
    const Node column{Kind::Column, given.offset, constant_text(given, context)};
    if (scope.types_named(column.text).empty()) scope.fail_unknown(column);
    wanted.insert(fold_name(column.text));
  }
  std::erase_if(all,
                [&](const syntax::Item& item) { return !wanted.contains(fold_name(item.alias)); });
  return all;
}

// In an alias, \0 is the column's name, and \1 the first group of the pattern.
std::string alias_for(std::string_view alias, const std::string& name,
                      const std::optional<text::RegexMatcher>& pattern) {
  std::string result = alias.empty() ? name : "";
  for (size_t at = 0; at < alias.size(); ++at) {
    const char next = alias[at] == '\\' && at + 1 < alias.size() ? alias[++at] : '\0';
    if (next == '0') {
      result += name;
    } else if (is_digit(next)) {
      if (pattern) result += pattern->extract(name, next - '0');
    } else {
      result += alias[at];
    }
  }
  return result.empty() ? name : result;
}

}  // namespace

bool stands_for_columns(const Node& node) {
  if (node.kind == Kind::Star) return !node.args.empty() && node.args.back().kind != Kind::Column;
  std::vector<const Node*> found;
  find_choices(node, found);
  return !found.empty();
}

std::vector<syntax::Item> expand_columns(const syntax::Item& item, const Scope& scope,
                                         const BindContext& context) {
  if (item.expr.kind == Kind::Star) return items_of_star(item.expr, scope);
  std::vector<const Node*> found;
  find_choices(item.expr, found);
  const Node& choice = *found.front();
  for (const Node* other : found) {
    if (other != &choice && default_name(*other) != default_name(choice))
      fail_at(ErrorKind::Binding, other->offset, "each COLUMNS in one expression must be the same");
  }
  std::vector<syntax::Item> items;
  std::optional<text::RegexMatcher> pattern;
  if (choice.text == "list") {
    items = listed_columns(choice, scope, context);
  } else if (choice.args[0].kind == Kind::Star) {
    items = items_of_star(choice.args[0], scope);
  } else {
    const text::Regex regex{constant_text(choice.args[0], context)};
    if (const std::string fault = fault_in(regex); !fault.empty())
      fail_at(ErrorKind::Binding, choice.offset, "{}", fault);
    pattern.emplace(regex);
    items = items_of_star({Kind::Star, choice.offset}, scope);
    std::erase_if(items, [&](const syntax::Item& own) { return !pattern->matches(own.alias); });
  }
  if (items.empty()) fail_at(ErrorKind::Binding, choice.offset, "this COLUMNS matches no column");
  if (u64{items.size()} * count_nodes(item.expr) * found.size() > kMostNodes)
    refuse_at(choice.offset, fmt::format("a COLUMNS that makes more than {} terms", kMostNodes));
  for (syntax::Item& own : items) {
    Node copy = item.expr;
    std::vector<Node*> places;
    find_choices(copy, places);
    for (Node* const place : places) *place = own.expr;
    own = {std::move(copy), alias_for(item.alias, own.alias, pattern)};
  }
  return items;
}

Node name_of_column(Scope::Entry column, size_t offset) {
  return {Kind::Column, offset, column.field->name, std::string(column.source)};
}

std::vector<Scope::Entry> columns_besides(std::span<const Node> exprs, const Scope& scope) {
  std::vector<const Node*> names;
  for (const Node& expr : exprs) find_column_names(expr, names);
  std::set<logical::ColumnId> named;
  for (const Node* const name : names) {
    if (const std::optional<Scope::Entry> column = scope.find(*name)) named.insert(column->id);
  }
  std::vector<Scope::Entry> rest = scope.columns_of({Kind::Star});
  std::erase_if(rest, [&](const Scope::Entry& column) { return named.contains(column.id); });
  return rest;
}

}  // namespace sluice::sql
