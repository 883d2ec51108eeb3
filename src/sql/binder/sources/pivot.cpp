// PIVOT is a grouping that has each aggregate once for each value, with a filter.
#include "logical/columns.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/columns.h"
#include "sql/binder/default_name.h"
#include "sql/binder/expression_binder.h"
#include "sql/parser/parser.h"
#include "types/value_text.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

// Some values of the keys: the name of their column, and the test for their rows.
struct PivotCell {
  std::string name;
  Node test;
};

// Values are matched as text.
Node as_pivot_text(const Node& key) {
  return wrap({.kind = Kind::Cast, .offset = key.offset, .text = "VARCHAR", .type = TypeId::Text},
              key);
}

// It takes the rows if it must ask for the values, and then binding starts again.
const std::vector<std::string>& values_in_rows(const Node& key, Relation& rows,
                                               const BindContext& context) {
  constexpr std::string_view kFeature = "a PIVOT without IN";
  const auto& known = context.circumstances(kFeature, key.offset).wanted_values;
  if (context.state.answers < known.size()) return known[context.state.answers++];
  syntax::Select select{.offset = key.offset, .distinct = true, .items = {{as_pivot_text(key)}}};
  select.where = wrap({.kind = Kind::IsNull, .offset = key.offset, .negated = true}, key);
  select.order_by.emplace_back();
  select.limit = {Kind::Number, key.offset, std::to_string(kMostColumns + 1)};
  BoundQuery values = bind_clauses(select, std::move(rows), context);
  if (context.is_in_recursion() || !logical::free_columns(*values.plan).empty())
    refuse_at(key.offset, std::string(kFeature) + " in a recursive or correlated query");
  throw ValuesWanted{
      std::make_shared<logical::Plan>(finish_plan(std::move(values), context.state))};
}

std::vector<PivotCell> cells_of_key(const syntax::Pivot::Key& key, Relation& rows,
                                    const BindContext& context) {
  std::vector<PivotCell> cells;
  const auto add = [&](const std::optional<std::string>& value, const std::string& alias) {
    Node test =
        wrap({Kind::Comparison, key.expr.offset, "IS NOT DISTINCT FROM"}, as_pivot_text(key.expr));
    adopt(test, {value ? Kind::String : Kind::Null, key.expr.offset, value.value_or("")});
    cells.push_back({alias.empty() ? value.value_or("NULL") : alias, std::move(test)});
  };
  if (key.values.empty()) {
    for (const std::string& value : values_in_rows(key.expr, rows, context)) add(value, "");
  }
  for (const auto& [value, alias] : key.values) {
    // A bare name is a string here.
    const Vector text = value.kind == Kind::Column
                            ? Vector::of_text(value.text)
                            : constant_value(bind_constant(value, context.parameters).expr,
                                             TypeId::Text, value.offset);
    add(text.valid(0) ? std::optional(to_text(text, 0)) : std::nullopt, alias);
  }
  return cells;
}

// Every combination of the keys' values.
std::vector<PivotCell> cells_of(const syntax::Source& source, Relation& rows,
                                const BindContext& context) {
  std::vector<PivotCell> all = {{"", {Kind::And, source.name.offset}}};
  for (const syntax::Pivot::Key& key : source.pivot->keys) {
    const std::vector<PivotCell> own = cells_of_key(key, rows, context);
    placed_at(key.expr.offset, [&] { require_few_columns(all.size() * own.size()); });
    for (const PivotCell& before : std::exchange(all, {})) {
      for (const PivotCell& cell : own) {
        all.push_back({before.test.args.empty() ? cell.name : before.name + '_' + cell.name,
                       wrap(before.test, cell.test)});
      }
    }
  }
  return all;
}

// Returns how many aggregates it found.
size_t filter_aggregates(Node& node, const Node& test) {
  size_t found = 0;
  if (!is_aggregate(node)) {
    for (Node& arg : node.args) found += filter_aggregates(arg, test);
    return found;
  }
  if (std::exchange(node.filtered, true)) {
    node.args.back() = wrap(test, std::move(node.args.back()));
  } else {
    adopt(node, test);
  }
  return 1;
}

}  // namespace

BoundQuery bind_pivot(const syntax::Source& source, const BindContext& context) {
  const syntax::Pivot& pivot = *source.pivot;
  const size_t offset = source.name.offset;
  if (pivot.keys.empty() && pivot.items.empty() && pivot.group_by.empty())
    fail_at(ErrorKind::Syntax, offset, "PIVOT needs ON, USING or GROUP BY");
  Relation rows = bind_source(pivot.source, context);
  std::vector<syntax::Item> aggregates = pivot.items;
  if (aggregates.empty() && !pivot.keys.empty())
    aggregates.push_back({{Kind::Call, offset, "count_star"}});

  syntax::Select select{.offset = offset, .group_by = pivot.group_by};
  if (pivot.group_by.empty() && !pivot.keys.empty()) {
    std::vector<Node> used;
    for (const syntax::Item& item : aggregates) used.push_back(item.expr);
    for (const syntax::Pivot::Key& key : pivot.keys) used.push_back(key.expr);
    for (const Scope::Entry column : columns_besides(used, rows.scope))
      select.group_by->push_back(name_of_column(column, offset));
  }
  for (const Node& key : *select.group_by) select.items.push_back({key});
  for (const PivotCell& cell : cells_of(source, rows, context)) {
    for (syntax::Item item : aggregates) {
      placed_at(offset, [&] { require_few_columns(select.items.size() + 1); });
      const std::string own = item.alias.empty() ? default_name(item.expr) : item.alias;
      if (filter_aggregates(item.expr, cell.test) == 0)
        fail_at(ErrorKind::Binding, item.expr.offset,
                "PIVOT needs an aggregate here, such as sum(x) or first(x)");
      const bool is_named = aggregates.size() > 1 || !item.alias.empty();
      item.alias = pivot.keys.empty() ? own : cell.name + (is_named ? '_' + own : "");
      select.items.push_back(std::move(item));
    }
  }
  return bind_clauses(select, std::move(rows), context);
}

}  // namespace sluice::sql
