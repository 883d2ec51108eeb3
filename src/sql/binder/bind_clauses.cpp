#include <algorithm>
#include <list>
#include <ranges>

#include "function/registry.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/columns.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/default_name.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/origins.h"
#include "sql/binder/plan_select.h"
#include "sql/diagnostics.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

bool is_dotted_name(const Node& node) {
  return node.kind == Kind::Column || (node.kind == Kind::Field && is_dotted_name(node.args[0]));
}

// The select list comes first, since every other clause may use its aliases.
class ClauseBinder {
 public:
  ClauseBinder(const syntax::Select& select, const Scope& scope, const BindContext& context)
      : select_(select),
        scope_(scope),
        context_(context),
        expressions_(scope, context.parameters, &context) {
    expressions_.allow_row_numbers();
  }

  BoundQuery bind(logical::NodePtr source) && {
    items_.reserve(select_.items.size());
    for (const syntax::Item& item : select_.items) {
      for (const syntax::Item& own : expanded(item)) bind_item(own);
    }
    if (items_.empty()) {
      fail_at(ErrorKind::Binding, select_.offset, "the select list has no columns");
    }
    if (select_.where) bind_where(*select_.where);
    bind_keys();
    if (select_.having) bind_having(*select_.having);
    for (const syntax::Ordering& ordering : select_.order_by) bind_ordering(ordering);
    if (select_.qualify) bind_qualify(*select_.qualify);
    for (const Node& key : select_.distinct_on)
      clauses_.distinct_on.push_back(typed(bind_sort_key(key).value.expr));
    source = logical::make_project(std::move(source), std::move(constant_keys_));
    BoundQuery bound = plan_select(select_, std::move(clauses_),
                                   {std::move(source), scope_, expressions_}, context_);
    bound.schema = std::move(schema_);
    return bound;
  }

 private:
  struct Item {
    std::string_view alias;
    Term term;
    std::string_view column;  // Its name, if it is a column without an alias.
  };

  // The item itself, or one for each column that it stands for.
  std::span<const syntax::Item> expanded(const syntax::Item& item) {
    if (!stands_for_columns(item.expr)) return {&item, 1};
    return expansions_.emplace_back(expand_columns(item, scope_, context_));
  }

  template <typename Bind>
  void for_each_column(const Node& node, Bind bind_one) {
    if (!stands_for_columns(node)) return bind_one(node);
    for (const syntax::Item& item : expanded({node})) bind_one(item.expr);
  }

  static ExprPtr filter_of(const Term& term, const Node& node) {
    return placed_at(node.offset, [&] { return as_filter(term.value.expr); });
  }

  void add_output(Item item, Field field, size_t offset) {
    placed_at(offset, [this] { require_few_columns(items_.size() + 1); });
    const ExprPtr& expr = item.term.value.expr;
    clauses_.outputs.push_back(field.unsupported.empty() ? typed(expr) : expr);
    schema_.push_back(std::move(field));
    if (!item.alias.empty()) expressions_.add_alias(item.alias, item.term);
    items_.push_back(std::move(item));
  }

  // A column for each field that the star does not exclude, down to that depth.
  void add_fields(const Term& whole, size_t depth, const Node& star) {
    const Type fields = whole.value.type();
    for (i64 position = 1; const auto& [name, type] : fields.children()) {
      Term term = whole;
      term.value = {
          call_named("struct_extract", {whole.value, {integer_of(TypeId::BigInt, position++)}})};
      const auto is_named = [&](const Node& excluded) {
        return equal_ignoring_case(excluded.text, name);
      };
      if (star.kind == Kind::Star && std::ranges::any_of(star.args, is_named)) continue;
      if (depth > 1 && type.id == TypeId::Struct) {
        add_fields(term, depth - 1, star);
      } else {
        add_output({"", term}, {name.empty() ? fmt::format("element{}", position - 1) : name, type},
                   star.offset);
      }
    }
  }

  void bind_star(const Node& star) {
    const Node whole{Kind::Column, star.offset, star.qualifier};
    const auto named = star.qualifier.empty() || scope_.has_source(star.qualifier)
                           ? std::nullopt
                           : scope_.find(whole);
    if (named && named->field->type.id == TypeId::Struct)
      return add_fields(expressions_.bind(whole), 1, star);
    if (select_.from.kind == syntax::Source::Kind::None) {
      fail_at(ErrorKind::Binding, star.offset, "* needs a FROM clause");
    }
    for (const Scope::Entry column : scope_.columns_of(star)) {
      add_output({"", expressions_.pass_column(column, star.offset), column.field->name},
                 *column.field, star.offset);
    }
  }

  [[nodiscard]] ExprPtr key_for(const ExprPtr& expr) const {
    const auto found = std::ranges::find_if(
        constant_keys_, [&](const logical::Computed& key) { return same_expr(key.expr, expr); });
    return found == constant_keys_.end() ? expr : found->input();
  }

  // Of the next item. A constant needs a column then, as other sets make it NULL.
  [[nodiscard]] bool is_in_grouping_set(const syntax::Item& item) const {
    if (select_.grouping_sets.empty() || !select_.group_by) return false;
    const std::string text = default_name(item.expr);
    return std::ranges::any_of(*select_.group_by, [&](const Node& key) {
      if (key.kind == Kind::Number) return key.text == std::to_string(items_.size() + 1);
      if (key.kind != Kind::Column) return default_name(key) == text;
      const auto named = std::ranges::find_if(
          std::views::reverse(select_.items),
          [&](const syntax::Item& each) { return equal_ignoring_case(each.alias, key.text); });
      return named != select_.items.rend() && default_name(named->expr) == text &&
             !scope_.find(key);
    });
  }

  void bind_item(const syntax::Item& item) {
    const Node& node = item.expr;
    if (node.kind == Kind::Star) {
      if (!item.alias.empty()) refuse_at(node.offset, "an alias for *");
      bind_star(node);
      return;
    }
    const std::optional<Scope::Entry> column =
        node.kind == Kind::Column ? scope_.find(node) : std::nullopt;
    size_t struct_depth = 0;
    Term term = column ? expressions_.pass_column(*column, node.offset)
                : node.kind == Kind::Call && node.text == "unnest" && !node.window
                    ? expressions_.bind_unnest_item(node, struct_depth)
                    : expressions_.bind(node);
    if (struct_depth != 0) return add_fields(term, struct_depth, node);
    Field field =
        column ? *column->field : Field{.type = term.value.type(), .origin = term.value.origin};
    if (!item.alias.empty()) {
      field.name = item.alias;
    } else if (!column) {
      field.name = is_dotted_name(node) ? node.text : default_name(node);
    }
    if (term.value.expr->op == Op::Constant && is_in_grouping_set(item)) {
      const ExprPtr value = typed(term.value.expr);
      if (key_for(value) == value) constant_keys_.push_back({context_.state.ids.take(), value});
      term.value = {key_for(value)};
    }
    const bool lends_name = column && item.alias.empty();
    add_output({item.alias, std::move(term), lends_name ? node.text : std::string_view()},
               std::move(field), node.offset);
  }

  void bind_where(const Node& node) {
    for_each_column(node, [this](const Node& own) {
      const Term term = expressions_.bind_where(own);
      forbid_aggregate(term, own, "WHERE");
      const ExprPtr filter = filter_of(term, own);
      if (filter)
        clauses_.where = clauses_.where ? connect(Op::And, {clauses_.where, filter}) : filter;
    });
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
    if (!scope_.is_join() || node.kind != Kind::Column || !node.qualifier.empty()) return nullptr;
    const auto is_named = [&](const Item& item) {
      return equal_ignoring_case(item.column, node.text);
    };
    return std::ranges::count_if(items_, is_named) == 1 ? &*std::ranges::find_if(items_, is_named)
                                                        : nullptr;
  }

  void add_key(const Term& term) {
    clauses_.key_places.push_back(clauses_.keys.intern(key_for(typed(term.value.expr))));
  }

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
        if (!term.has_column || term.has_aggregate || term.has_window) continue;
        forbid_unnest(term, {.offset = select_.offset}, "GROUP BY ALL");
        add_key(term);
      }
    }
  }

  // The keys of GROUP BY ALL hide no alias.
  void bind_having(const Node& node) {
    const std::span<const ExprPtr> keys = clauses_.keys.all();
    const Term term = expressions_.bind_having(node, select_.group_by_all ? keys.first(0) : keys);
    if (term.has_list) fail_at(ErrorKind::Binding, node.offset, "HAVING cannot contain unnest");
    forbid_window(term, node, "HAVING");
    clauses_.having = filter_of(term, node);
  }

  void bind_qualify(const Node& node) {
    const Term term = expressions_.bind(node);
    forbid_unnest(term, node, "QUALIFY");
    clauses_.qualify = filter_of(term, node);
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
      clauses_.order.push_back({term.value.expr, ordering.descending, ordering.nulls_first});
    };
    if (ordering.expr) {
      for_each_column(*ordering.expr, [&](const Node& key) { add(bind_sort_key(key)); });
    } else {
      for (const Item& item : items_) add(item.term);
    }
  }

  const syntax::Select& select_;
  const Scope& scope_;
  const BindContext& context_;
  ExpressionBinder expressions_;
  std::vector<Item> items_;
  std::list<std::vector<syntax::Item>> expansions_;  // What is bound points into them.
  std::vector<logical::Computed> constant_keys_;

  Schema schema_;
  BoundClauses clauses_;
};

}  // namespace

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

BoundQuery bind_clauses(const syntax::Select& select, Relation source, const BindContext& context) {
  return ClauseBinder(select, source.scope, context).bind(std::move(source.plan));
}

}  // namespace sluice::sql
