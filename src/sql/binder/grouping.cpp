#include "sql/binder/grouping.h"

#include "logical/columns.h"
#include "logical/copy.h"
#include "logical/idioms.h"
#include "sql/binder/calls/type_rules.h"

namespace sluice::sql {
namespace {

using logical::Aggregate;
using logical::Aggregated;
using logical::NodePtr;

// Whether its values for some groups give exactly that for their union. A float sum is rounded.
bool can_be_regrouped(const Aggregated& column) {
  const AggregateCall& call = column.call;
  if (call.kind == AggregateKind::Min || call.kind == AggregateKind::Max) return true;
  return !call.distinct && (call.kind == AggregateKind::Count ||
                            (call.kind == AggregateKind::Sum && !call.type.is_real()));
}

// Groups the input by every key. The aggregate then groups those groups.
NodePtr group_finest(NodePtr input, Aggregate& aggregate, logical::ColumnIds& ids) {
  Aggregate finest;
  for (logical::Computed& key : aggregate.keys)
    key.expr = finest.keys.emplace_back(logical::Computed{ids.take(), key.expr}).input();
  for (Aggregated& column : aggregate.aggregates) {
    finest.aggregates.push_back({ids.take(), column.call});
    const ExprPtr partial = make_input(finest.aggregates.back().id, column.call.type);
    column.call = column.call.kind == AggregateKind::Count
                      ? AggregateCall{AggregateKind::Sum, TypeId::HugeInt, partial}
                      : AggregateCall{column.call.kind, column.call.type, partial};
  }
  return logical::make_node(std::move(finest), std::move(input));
}

ExprPtr grouping_value(std::span<const size_t> args, std::span<const size_t> set) {
  i128 bits = 0;
  for (const size_t key : args) bits = (2 * bits) + (std::ranges::count(set, key) == 0 ? 1 : 0);
  return integer_of(TypeId::BigInt, bits);
}

// The aggregate by one set of its keys, with new ids. Adds what stands for its columns.
Aggregate by_set(const Aggregate& whole, std::span<const size_t> set, logical::ColumnIds& ids,
                 std::vector<ExprPtr>& columns) {
  Aggregate own;
  for (size_t key = 0; key < whole.keys.size(); ++key) {
    const ExprPtr& expr = whole.keys[key].expr;
    columns.push_back(std::ranges::count(set, key) == 0
                          ? null_of(expr->type)
                          : own.keys.emplace_back(logical::Computed{ids.take(), expr}).input());
  }
  for (const Aggregated& column : whole.aggregates) {
    own.aggregates.push_back({ids.take(), column.call});
    columns.push_back(make_input(own.aggregates.back().id, column.call.type));
  }
  return own;
}

}  // namespace

NodePtr group_by_sets(NodePtr input, Aggregate aggregate, const GroupingSets& sets,
                      logical::ColumnIds& ids) {
  logical::UnionAll all{.is_ordered = false};
  for (const logical::Computed& key : aggregate.keys)
    all.columns.push_back({key.id, key.expr->type});
  for (const auto& [id, call] : aggregate.aggregates) all.columns.push_back({id, call.type});
  for (const auto& call : sets.calls) all.columns.push_back({call.first, TypeId::BigInt});

  if (sets.sets.size() > 1 && std::ranges::all_of(aggregate.aggregates, can_be_regrouped))
    input = group_finest(std::move(input), aggregate, ids);
  const std::vector<ExprPtr> read =
      logical::mentions_of(logical::columns_of(*input), *logical::make_node(aggregate));
  const logical::SharedRows shared(std::move(input), read, "the input of the grouping sets", ids);

  NodePtr result = logical::make_node({});
  for (const std::vector<size_t>& set : sets.sets) {
    std::vector<ExprPtr>& columns = all.branches.emplace_back();
    logical::Copy rows = shared.read(ids);
    result->inputs.push_back(
        logical::make_node(by_set(aggregate, set, ids, columns), std::move(rows.plan)));
    rows.columns.apply(*result->inputs.back());
    for (size_t at = 0; at < columns.size(); ++at) {
      if (columns[at]->type != all.columns[at].type)
        columns[at] = logical::count_or_zero(columns[at]);
    }
    for (const auto& call : sets.calls) columns.push_back(grouping_value(call.second, set));
  }
  result->op = std::move(all);
  return result;
}

ExprPtr over_groups(const ExprPtr& expr, const ExprList& keys, logical::ColumnId first,
                    const std::function<void(const Expr& input)>& other) {
  if (!expr || expr->op == Op::Constant) return expr;
  if (const std::optional<size_t> key = keys.find(expr))
    return make_input(first + *key, expr->type);
  if (expr->op == Op::Input) other(*expr);
  std::vector<ExprPtr> args;
  args.reserve(expr->args.size());
  for (const ExprPtr& arg : expr->args) args.push_back(over_groups(arg, keys, first, other));
  return args == expr->args ? expr : with_args(*expr, std::move(args));
}

}  // namespace sluice::sql
