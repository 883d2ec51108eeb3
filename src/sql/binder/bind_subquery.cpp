#include "logical/columns.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/rows.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/origins.h"
#include "sql/limits.h"

namespace sluice::sql {
namespace {

using syntax::Kind;
using syntax::Node;

void require_columns(const BoundQuery& bound, size_t count, size_t offset) {
  if (bound.schema.size() != count) {
    fail_at(ErrorKind::Binding, offset, "this subquery has {} columns, but must have {}",
            bound.schema.size(), count == 1 ? "one" : std::to_string(count));
  }
  for (const Field& field : bound.schema) require_readable(field, offset);
}

// For a reader that asks only whether there is a row.
void drop_limit_and_order(logical::NodePtr& plan) {
  const auto* const limit = plan->as<logical::Limit>();
  if (limit != nullptr && limit->count != 0 && limit->offset == 0 && !limit->late_count &&
      !limit->late_offset)
    logical::bypass(plan);
  if (plan->is<logical::Sort>()) logical::bypass(plan);
}

logical::Comparison test_of(const Node& any, const Operand& operand, const BoundQuery& bound,
                            size_t column) {
  const Type own = bound.schema[column].type;
  refuse_doubt(operand.origin, any.offset);
  refuse_doubt(bound.schema[column].origin, any.offset);
  // DuckDB is stricter here than with a list: text is not cast to the other side's type.
  const std::array<Operand, 2> sides{{operand, {null_of(own)}}};
  Type type = placed_at(any.offset, [&] { return common_type(sides, Meeting::Choice); });
  if (type.id == TypeId::Null) type = TypeId::Integer;
  const Operand sample{make_input(0, type)};
  return {comparison(any.qualifier, sample, sample)->op, cast_to(type, operand.expr),
          own.id == TypeId::Null ? null_of(type) : cast_to(type, bound.outputs[column])};
}

// Where NULL is as good as FALSE, a row is IN a query if one EXISTS that meets these.
std::vector<ExprPtr> equal_to_row(const Node& any, std::span<const Operand> row,
                                  const BoundQuery& bound) {
  require_columns(bound, row.size(), any.offset);
  std::vector<ExprPtr> conditions;
  for (const Operand& value : row)
    conditions.push_back(logical::as_condition(test_of(any, value, bound, conditions.size())));
  return conditions;
}

bool can_run_first(const PendingSubquery& subquery) {
  return !subquery.test && logical::free_columns(*subquery.plan).empty() &&
         (!subquery.value ||
          logical::reads_only(subquery.value, logical::columns_of(*subquery.plan)));
}

}  // namespace

// The same text gets the same Input, so that an expression matches its key in GROUP BY. Each `?`
// is a parameter of its own, though.
ExprPtr ExpressionBinder::input_for(const Node& node, PendingSubquery subquery) {
  const ExprPtr operand = subquery.test ? subquery.test->left : nullptr;
  for (const KnownSubquery& known : known_subqueries_) {
    if (known.node->kind == node.kind && known.node->text == node.text &&
        known.node->qualifier == node.qualifier && same_expr(known.operand, operand))
      return known.input;
  }
  BindState& state = query_->state;
  const bool runs_first = can_run_first(subquery);
  subquery.id =
      runs_first ? logical::kFirstSubqueryValue + state.subqueries.size() : state.ids.take();
  ExprPtr input = make_input(subquery.id, subquery.type());
  if (runs_first) {
    // A second row is enough for the error.
    const logical::Limit limit{subquery.value ? 2 : 1};
    state.subqueries.push_back(
        {logical::make_node(limit, std::move(subquery.plan)), subquery.value});
  } else {
    subqueries_.push_back(std::move(subquery));
  }
  if (node.text.find('?') == std::string::npos && !tests_row_by_query(node))
    known_subqueries_.push_back({&node, operand, input});
  return input;
}

Operand ExpressionBinder::bind_subquery(const Node& node, std::span<const Operand> args,
                                        Context context, Term& uses) {
  if (query_ == nullptr) refuse_at(node.offset, "a subquery in a table function or an option");
  Enclosing enclosing{*this, context};
  BindContext inner = *query_;
  inner.outer = &enclosing;
  inner.levels += context.levels;
  if (inner.levels > kMostSyntaxLevels) refuse_height(node.offset);
  BoundQuery bound = bind_query(*node.query, inner);
  uses.include(enclosing.uses);

  PendingSubquery subquery{.plan = std::move(bound.plan)};
  if (node.kind == Kind::Exists) {
    drop_limit_and_order(subquery.plan);
  } else if (tests_row_by_query(node)) {
    subquery.plan = logical::make_filter(std::move(subquery.plan), equal_to_row(node, args, bound));
  } else {
    require_columns(bound, 1, node.offset);
    if (node.kind == Kind::Any) subquery.test = test_of(node, args[0], bound, 0);
  }
  if (node.kind != Kind::Subquery) return {input_for(node, std::move(subquery))};
  const Type own = bound.schema[0].type;
  subquery.value = bound.outputs[0];
  ExprPtr input = input_for(node, std::move(subquery));
  if (own.id != TypeId::Null) return {.expr = std::move(input), .origin = bound.schema[0].origin};
  if (input->index >= logical::kFirstSubqueryValue)
    query_->state.subqueries[input->index - logical::kFirstSubqueryValue].always_runs = true;
  return {null_of(own)};
}

}  // namespace sluice::sql
