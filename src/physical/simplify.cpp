#include "physical/simplify.h"

#include <algorithm>

namespace sluice::physical {
namespace {

// Substituting can square an expression's size and add to its depth at each level.
constexpr size_t kLargestFold = 512;

// Calls `visit` on each expression over the source's columns. Some are null.
template <typename Query, typename Visit>
void for_source_exprs(Query& query, Visit visit) {
  visit(query.filter);
  for (auto& joined : query.joined) visit(joined.condition);
  for (auto& key : query.keys) visit(key);
  for (auto& aggregate : query.aggregates) {
    visit(aggregate.argument);
    visit(aggregate.second);
    visit(aggregate.filter);
  }
  if (query.grouped) return;
  for (auto& key : query.order) visit(key.expr);
  for (auto& output : query.outputs) visit(output.expr);
}

// Nodes in the tree, where Input i counts as `inputs[i]`, or as one.
size_t size_of(const ExprPtr& expr, std::span<const size_t> inputs) {
  if (!expr) return 0;
  if (expr->op == Op::Input && !inputs.empty()) return inputs[expr->index];
  size_t size = 1;
  for (const ExprPtr& arg : expr->args) size += size_of(arg, inputs);
  return size;
}

bool only_filters_and_projects(const sql::Query& query) {
  return !query.grouped && !arranges(query);
}

// Either may be null.
ExprPtr both(const ExprPtr& a, const ExprPtr& b) {
  if (!a || !b) return a ? a : b;
  return make_call(Op::And, TypeId::Boolean, {a, b});
}

bool can_fold(const sql::Query& query, const sql::Query& inner) {
  if (!only_filters_and_projects(inner) || !query.windows.empty()) return false;
  std::vector<size_t> sizes;
  sizes.reserve(inner.outputs.size());
  for (const sql::Output& output : inner.outputs) sizes.push_back(size_of(output.expr, {}));
  bool small = true;
  for_source_exprs(query, [&](const ExprPtr& expr) {
    small &= size_of(expr, sizes) <= std::max(kLargestFold, size_of(expr, {}));
  });
  return small;
}

void fold(sql::Query& query, const sql::Query& inner) {
  std::vector<ExprPtr> columns;
  columns.reserve(inner.outputs.size());
  for (const sql::Output& output : inner.outputs) columns.push_back(output.expr);
  for_source_exprs(query, [&](ExprPtr& expr) { expr = substitute(expr, columns); });
  query.filter = both(inner.filter, query.filter);
  query.table = inner.table;
  query.subquery = inner.subquery;
  query.branches = inner.branches;
  query.joined = inner.joined;
  query.windows = inner.windows;
}

// Keeps the used items, and returns for each old position the Input that now reads it.
template <typename Item, typename TypeOf>
std::vector<ExprPtr> keep_used(std::vector<Item>& items, std::span<const size_t> used,
                               size_t first_input, TypeOf type_of) {
  std::vector<ExprPtr> inputs(first_input + items.size());
  std::vector<Item> kept;
  for (const size_t input : used) {
    if (input < first_input) continue;
    kept.push_back(std::move(items[input - first_input]));
    inputs[input] = make_input(first_input + kept.size() - 1, type_of(kept.back()));
  }
  items = std::move(kept);
  return inputs;
}

void drop_unused_aggregates(sql::Query& query) {
  const auto for_result_exprs = [&query](auto visit) {
    visit(query.having);
    for (SortKey& key : query.order) visit(key.expr);
    for (sql::Output& output : query.outputs) visit(output.expr);
  };
  std::vector<size_t> used;
  for_result_exprs([&](const ExprPtr& expr) { collect_inputs(expr, used); });
  // A list decides how many rows there are, whether or not its items are read.
  for (size_t index = 0; index < query.aggregates.size(); ++index) {
    const AggregateCall& aggregate = query.aggregates[index];
    if (aggregate.is_list())
      collect_inputs(make_input(query.keys.size() + index, aggregate.type), used);
  }
  std::vector<ExprPtr> inputs = keep_used(query.aggregates, used, query.keys.size(),
                                          [](const AggregateCall& kept) { return kept.type; });
  for (size_t key = 0; key < query.keys.size(); ++key) {
    inputs[key] = make_input(key, query.keys[key]->type);
  }
  for_result_exprs([&](ExprPtr& expr) { expr = substitute(expr, inputs); });
}

sql::Query simplify(sql::Query query, bool order_matters);

// Keeps the outputs that are used. Returns, for each old position, the Input that now reads it.
std::vector<ExprPtr> narrow(std::shared_ptr<const sql::Query>& source, std::span<const size_t> used,
                            bool order_matters) {
  sql::Query inner = *source;
  std::vector<ExprPtr> inputs =
      keep_used(inner.outputs, used, 0, [](const sql::Output& kept) { return kept.expr->type; });
  if (inner.grouped) drop_unused_aggregates(inner);
  source = std::make_shared<sql::Query>(simplify(std::move(inner), order_matters));
  return inputs;
}

// The same for a source with windows. The order of their rows decides ties.
std::vector<ExprPtr> narrow_windows(sql::Query& query, std::span<const size_t> used) {
  const size_t count = query.windows.size();
  const auto columns = std::ranges::lower_bound(used, count);
  std::vector<ExprPtr> inputs = keep_used(query.windows, {used.begin(), columns}, 0,
                                          [](const WindowCall& kept) { return kept.call.type; });
  std::vector<size_t> below;
  for (const size_t column : std::span(columns, used.end())) below.push_back(column - count);
  for (const WindowCall& window : query.windows)
    for_window_exprs(window, [&](const ExprPtr& expr) { collect_inputs(expr, below); });
  const std::vector<ExprPtr> kept = narrow(query.subquery, below, true);
  for (WindowCall& window : query.windows)
    for_window_exprs(window, [&](ExprPtr& expr) { expr = substitute(expr, kept); });
  for (const ExprPtr& input : kept)
    inputs.push_back(input ? make_input(query.windows.size() + input->index, input->type) : input);
  return inputs;
}

// What the missing side of a left join computes must be NULL, as only a column is sure to be.
bool can_lift(const sql::Joined& joined) {
  constexpr size_t kLargestLift = 16;
  const sql::Query& rows = *joined.rows;
  return rows.table && only_filters_and_projects(rows) &&
         std::ranges::all_of(rows.outputs, [&](const sql::Output& output) {
           return joined.is_left ? output.expr->op == Op::Input
                                 : size_of(output.expr, {}) <= kLargestLift;
         });
}

// Leaves the source as its table's own columns, which start at `first` among the join's. Returns
// its former outputs and then its filter, over those.
std::vector<ExprPtr> lift(sql::Joined& joined, size_t first) {
  const sql::Query& rows = *joined.rows;
  sql::Query plain{.table = rows.table};
  std::vector<ExprPtr> columns(rows.table->schema().size());
  for (const size_t column : source_columns(rows)) {
    const Field& field = rows.table->schema()[column];
    columns[column] = make_input(first + plain.outputs.size(), field.type);
    plain.outputs.push_back({field.name, make_input(column, field.type)});
  }
  std::vector<ExprPtr> lifted;
  lifted.reserve(rows.outputs.size() + 1);
  for (const sql::Output& output : rows.outputs) lifted.push_back(substitute(output.expr, columns));
  lifted.push_back(substitute(rows.filter, columns));
  joined.rows = std::make_shared<sql::Query>(std::move(plain));
  return lifted;
}

// A source that only filters and projects a table is joined as that table, which is not copied.
void simplify_join(sql::Query& query, bool order_matters) {
  const std::vector<size_t> used = source_columns(query);
  std::vector<ExprPtr> inputs;
  std::vector<ExprPtr> filters;
  size_t first = 0;
  for (sql::Joined& joined : query.joined) {
    std::vector<size_t> own;
    for (const size_t column : used) {
      if (column >= inputs.size() && column - inputs.size() < joined.rows->outputs.size())
        own.push_back(column - inputs.size());
    }
    const std::vector<ExprPtr> kept = narrow(joined.rows, own, order_matters);
    std::vector<ExprPtr> columns;
    if (can_lift(joined)) {
      columns = lift(joined, first);
    } else {
      for (const sql::Output& output : joined.rows->outputs)
        columns.push_back(make_input(first + columns.size(), output.expr->type));
      columns.emplace_back();
    }
    filters.push_back(columns.back());
    for (const ExprPtr& input : kept) inputs.push_back(substitute(input, columns));
    first += joined.rows->outputs.size();
  }
  for_source_exprs(query, [&](ExprPtr& expr) { expr = substitute(expr, inputs); });
  for (size_t index = 0; index < filters.size(); ++index)
    query.joined[index].condition = both(filters[index], query.joined[index].condition);
}

// `order_matters` if a query around it sorts or cuts its rows, so that their order decides ties.
sql::Query simplify(sql::Query query, bool order_matters) {
  while (query.subquery && can_fold(query, *query.subquery)) {
    const auto inner = query.subquery;
    fold(query, *inner);
  }
  const bool is_arranged = arranges(query);
  // Groups come in an order that depends on the back end and on the partitions.
  if (order_matters && !is_arranged) {
    for (size_t key = 0; key < query.keys.size(); ++key)
      query.order.push_back({make_input(key, query.keys[key]->type)});
  }
  const bool source_order_matters = !query.grouped && (order_matters || is_arranged);
  if (!query.joined.empty()) simplify_join(query, source_order_matters);
  if (!query.subquery && query.branches.empty()) return query;

  const std::vector<size_t> used = source_columns(query);
  std::vector<ExprPtr> inputs;
  if (!query.windows.empty()) {
    inputs = narrow_windows(query, used);
  } else if (query.subquery) {
    inputs = narrow(query.subquery, used, source_order_matters);
  }
  for (auto& branch : query.branches) inputs = narrow(branch, used, source_order_matters);
  for_source_exprs(query, [&](ExprPtr& expr) { expr = substitute(expr, inputs); });
  return query;
}

}  // namespace

sql::Query simplify(sql::Query query) { return simplify(std::move(query), false); }

bool arranges(const sql::Query& query) {
  return !query.order.empty() || query.limit || query.offset != 0;
}

std::vector<size_t> source_columns(const sql::Query& query) {
  std::vector<size_t> columns;
  for_source_exprs(query, [&](const ExprPtr& expr) { collect_inputs(expr, columns); });
  return columns;
}

}  // namespace sluice::physical
