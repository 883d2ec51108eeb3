#include <algorithm>
#include <ranges>

#include "sql/binder/binder.h"
#include "sql/binder/calls/build.h"
#include "sql/binder/calls/windows.h"
#include "sql/binder/default_name.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/grouping.h"
#include "sql/binder/origins.h"
#include "sql/diagnostics.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

// Nothing for NULL or an absent clause.
std::optional<u64> bind_row_count(const std::optional<Node>& node,
                                  const ParameterValues& parameters) {
  if (!node) return std::nullopt;
  const Vector count =
      constant_value(bind_constant(*node, parameters).expr, TypeId::BigInt, node->offset);
  if (!count.valid(0)) return std::nullopt;
  if (count.integer(0) < 0) {
    fail_at(ErrorKind::Binding, node->offset, "LIMIT and OFFSET cannot be negative");
  }
  return static_cast<u64>(count.integer(0));
}

// The select list comes first, since every other clause may use its aliases.
class ClauseBinder {
 public:
  ClauseBinder(const syntax::Select& select, const Scope& scope, const BindContext& context)
      : select_(select),
        scope_(scope),
        parameters_(context.parameters),
        expressions_(scope, parameters_, &context) {}

  BoundQuery bind(Query source) && {
    bound_.query = std::move(source);
    Query& query = bound_.query;
    items_.reserve(select_.items.size());
    for (const syntax::Item& item : select_.items) bind_item(item);
    if (items_.empty()) {
      fail_at(ErrorKind::Binding, select_.offset, "the select list has no columns");
    }
    if (select_.where) bind_where(*select_.where);
    bind_keys();
    if (select_.having) bind_having(*select_.having);
    for (const syntax::Ordering& ordering : select_.order_by) bind_ordering(ordering);
    if (select_.qualify) bind_qualify(*select_.qualify);
    query.windows = expressions_.take_windows();
    group();
    if (!query.windows.empty() || select_.qualify) lift();
    if (select_.distinct) query = make_distinct(std::move(query), select_.offset);
    bind_slice(select_, parameters_, query);
    return std::move(bound_);
  }

 private:
  struct Item {
    std::string_view alias;
    Term term;
    std::string_view column;  // Its name, if it is a column without an alias.
  };

  static ExprPtr filter_of(const Term& term, const Node& node) {
    return placed_at(node.offset, [&] { return as_filter(term.value.expr); });
  }

  void add_output(Item item, Field field, size_t offset) {
    placed_at(offset, [this] { require_few_columns(items_.size() + 1); });
    const ExprPtr& expr = item.term.value.expr;
    bound_.query.outputs.push_back(
        {field.name, field.unsupported.empty() ? typed(expr) : expr, field.origin});
    bound_.schema.push_back(std::move(field));
    // An aggregate's argument is computed before the groups are, so it is no part of the extent.
    bound_.extents.push_back(scope_.check_extent(*expr, offset));
    if (!item.alias.empty()) expressions_.add_alias(item.alias, item.term);
    items_.push_back(std::move(item));
  }

  void bind_star(const Node& star) {
    if (select_.from.kind == syntax::Source::Kind::None) {
      fail_at(ErrorKind::Binding, star.offset, "* needs a FROM clause");
    }
    for (const size_t index : scope_.columns_of(star)) {
      const Field& field = scope_.fields()[index];
      add_output({"", expressions_.pass_column(index, star.offset), field.name}, field,
                 star.offset);
    }
  }

  void bind_item(const syntax::Item& item) {
    const Node& node = item.expr;
    if (node.kind == Kind::Star) {
      if (!item.alias.empty()) refuse_at(node.offset, "an alias for *");
      bind_star(node);
      return;
    }
    const std::optional<size_t> column =
        node.kind == Kind::Column ? scope_.find(node) : std::nullopt;
    Term term = column ? expressions_.pass_column(*column, node.offset) : expressions_.bind(node);
    Field field = column ? scope_.fields()[*column]
                         : Field{.type = term.value.type(), .origin = term.value.origin};
    if (!item.alias.empty()) {
      field.name = item.alias;
    } else if (!column) {
      field.name = node.kind == Kind::Column ? node.text : default_name(node);
    }
    const bool lends_name = column && item.alias.empty();
    add_output({item.alias, std::move(term), lends_name ? node.text : std::string_view()},
               std::move(field), node.offset);
  }

  void bind_where(const Node& node) {
    const Term term = expressions_.bind(node);
    forbid_aggregate(term, node, "WHERE");
    bound_.query.filter = filter_of(term, node);
  }

  // The item that a whole number stands for, if the node is one.
  [[nodiscard]] const Item* item_at_position(const Node& node) const {
    const std::optional<size_t> index = bind_position(node, items_.size());
    return index ? &items_[*index] : nullptr;
  }

  [[nodiscard]] const Item* item_with_alias(const Node& node) const {
    if (node.kind != Kind::Column || !node.qualifier.empty()) return nullptr;
    for (const Item& item : std::views::reverse(items_)) {
      if (equal_ignoring_case(item.alias, node.text)) return &item;
    }
    return nullptr;
  }

  // Several sources of a join may have the name, and the select list just one of those columns.
  [[nodiscard]] const Item* only_joined_column(const Node& node) const {
    if (select_.from.kind != syntax::Source::Kind::Join || node.kind != Kind::Column ||
        !node.qualifier.empty())
      return nullptr;
    const auto is_named = [&](const Item& item) {
      return equal_ignoring_case(item.column, node.text);
    };
    return std::ranges::count_if(items_, is_named) == 1 ? &*std::ranges::find_if(items_, is_named)
                                                        : nullptr;
  }

  void add_key(const Term& term) { intern(bound_.query.keys, typed(term.value.expr)); }

  void bind_key(const Node& node) {
    const Item* item = item_at_position(node);
    if (item == nullptr && node.kind == Kind::Column && !scope_.find(node)) {
      item = item_with_alias(node);
    }
    const Term term = item != nullptr ? item->term : expressions_.bind(node);
    forbid_aggregate(term, node, "GROUP BY");
    add_key(term);
  }

  void bind_keys() {
    if (select_.group_by) {
      for (const Node& node : *select_.group_by) bind_key(node);
    } else if (select_.group_by_all) {
      for (const Item& item : items_) {
        const Term& term = item.term;
        if (term.has_column && !term.has_aggregate && !term.has_window) add_key(term);
      }
    }
  }

  // The keys of GROUP BY ALL hide no alias.
  void bind_having(const Node& node) {
    const std::span<const ExprPtr> keys = bound_.query.keys;
    const Term term = expressions_.bind_having(node, select_.group_by_all ? keys.first(0) : keys);
    if (term.has_list) fail_at(ErrorKind::Binding, node.offset, "HAVING cannot contain unnest");
    forbid_window(term, node, "HAVING");
    bound_.query.having = filter_of(term, node);
  }

  // It is the last output until the windows have been lifted, so as to be rewritten with them.
  void bind_qualify(const Node& node) {
    const ExprPtr filter = filter_of(expressions_.bind(node), node);
    bound_.query.outputs.push_back({"", filter});
  }

  void lift() {
    Query& query = bound_.query;
    if (query.windows.empty())
      fail_at(ErrorKind::Binding, select_.qualify.value().offset,
              "QUALIFY needs a window function");
    if (std::ranges::any_of(query.aggregates, &AggregateCall::is_list))
      refuse_at(select_.offset, "unnest beside a window function");
    query = lift_windows(std::move(query));
    if (!select_.qualify) return;
    query.filter = query.outputs.back().expr;
    query.outputs.pop_back();
  }

  // A bare name here is an alias before it is a column.
  Term bind_sort_key(const Node& node) {
    if (const Item* item = item_at_position(node)) return item->term;
    if (const Item* item = item_with_alias(node)) return item->term;
    if (const Item* item = only_joined_column(node)) return item->term;
    if (node.kind == Kind::Parameter) refuse_at(node.offset, "a parameter as a sort key");
    if (node.kind == Kind::String || node.kind == Kind::Number) {
      fail_at(ErrorKind::Binding, node.offset,
              "ordering by this literal has no effect; a name goes in double quotes");
    }
    return expressions_.bind(node);
  }

  void bind_ordering(const syntax::Ordering& ordering) {
    const auto add = [&](const Term& term) {
      refuse_doubt(term.value.origin, ordering.expr ? ordering.expr->offset : select_.offset);
      if (term.value.expr->op == Op::Constant) return;
      bound_.query.order.push_back({term.value.expr, ordering.descending, ordering.nulls_first});
    };
    if (ordering.expr) {
      add(bind_sort_key(*ordering.expr));
    } else {
      for (const Item& item : items_) add(item.term);
    }
  }

  void group() {
    Query& query = bound_.query;
    query.aggregates = expressions_.take_aggregates();
    query.grouped =
        select_.group_by || select_.having || !query.keys.empty() || !query.aggregates.empty();
    if (!query.grouped) return;
    const std::span<const Field> columns = scope_.fields();
    read_groups(query, query.keys, [&](const Expr& input) {
      if (input.index >= kFirstWindowInput) return make_input(input.index, input.type);
      if (input.index >= columns.size()) {
        return make_input(query.keys.size() + input.index - columns.size(), input.type);
      }
      fail_at(ErrorKind::Binding, expressions_.offset_of(input),
              "column \"{}\" must be in GROUP BY or inside an aggregate",
              columns[input.index].name);
    });
  }

  const syntax::Select& select_;
  const Scope& scope_;
  const ParameterValues& parameters_;
  ExpressionBinder expressions_;
  std::vector<Item> items_;

  BoundQuery bound_;
};

}  // namespace

void bind_slice(const syntax::Select& select, const ParameterValues& parameters, Query& query) {
  query.limit = bind_row_count(select.limit, parameters);
  query.offset = bind_row_count(select.skip, parameters).value_or(0);
}

std::optional<size_t> bind_position(const Node& node, size_t columns) {
  if (node.kind != Kind::Number || node.text.find_first_of(".e") != std::string::npos) {
    return std::nullopt;
  }
  const i128 position =
      constant_value(bind_constant(node, {}).expr, TypeId::BigInt, node.offset).integer(0);
  if (position < 1 || position > static_cast<i128>(columns)) {
    fail_at(ErrorKind::Binding, node.offset, "a position must be from 1 to {}", columns);
  }
  return static_cast<size_t>(position - 1);
}

BoundQuery bind_clauses(const syntax::Select& select, const Scope& scope, Query source,
                        const BindContext& context) {
  return ClauseBinder(select, scope, context).bind(std::move(source));
}

}  // namespace sluice::sql
