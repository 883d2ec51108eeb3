#include "logical/columns.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/expression_binder.h"

namespace sluice::sql {
namespace {

// Nothing for NULL or an absent clause, or for a count that waits for a subquery: that is `late`.
std::optional<u64> bind_row_count(const std::optional<syntax::Node>& node,
                                  const BindContext& context, ExprPtr& late) {
  if (!node) return std::nullopt;
  const Scope no_columns;
  const Term term = ExpressionBinder(no_columns, context.parameters, &context).bind(*node);
  forbid_aggregate(term, *node, "LIMIT or OFFSET");
  const ExprPtr& count = term.value.expr;
  if (!logical::columns_in(count).empty())
    refuse_at(node->offset, "a LIMIT or OFFSET that differs from row to row");
  std::vector<size_t> subqueries;
  collect_inputs(count, subqueries);
  if (!subqueries.empty()) {
    late = placed_at(node->offset, [&] { return cast_to(TypeId::BigInt, count); });
    return std::nullopt;
  }
  const Vector value = constant_value(count, TypeId::BigInt, node->offset);
  return placed_at(node->offset, [&] { return logical::row_count_of(value); });
}

}  // namespace

logical::NodePtr sort_and_limit(logical::NodePtr plan, std::vector<SortKey> order,
                                const syntax::Select& select, const BindContext& context) {
  std::erase_if(order, [](const SortKey& key) { return key.expr->op == Op::Constant; });
  if (!order.empty()) plan = logical::make_node(logical::Sort{std::move(order)}, std::move(plan));
  logical::Limit limit;
  limit.count = bind_row_count(select.limit, context, limit.late_count);
  limit.offset = bind_row_count(select.skip, context, limit.late_offset).value_or(0);
  if (!limit.count && limit.offset == 0 && !limit.late_count && !limit.late_offset) return plan;
  return logical::make_node(std::move(limit), std::move(plan));
}

}  // namespace sluice::sql
