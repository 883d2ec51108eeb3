#include "logical/idioms.h"

#include <limits>

#include "function/rewrite.h"

namespace sluice::logical {
namespace {

ExprPtr big_integer(u128 value) {
  const u128 most = std::numeric_limits<i64>::max();
  return make_constant(
      Vector::of_integer(TypeId::BigInt, static_cast<i128>(std::min(value, most))));
}

}  // namespace

NodePtr make_distinct(NodePtr input, std::vector<ExprPtr>& columns, ColumnIds& ids) {
  ExprList distinct;
  Aggregate groups;
  for (ExprPtr& column : columns) {
    const size_t key = distinct.intern(column);
    if (key == groups.keys.size()) groups.keys.push_back({ids.take(), column});
    column = groups.keys[key].input();
  }
  return make_node(std::move(groups), std::move(input));
}

NodePtr number_rows(NodePtr input, std::vector<ExprPtr> partition, std::vector<SortKey> order,
                    ColumnId number) {
  const WindowCall call{.kind = WindowCall::Kind::RowNumber,
                        .call = {.type = TypeId::BigInt},
                        .partition = std::move(partition),
                        .order = std::move(order)};
  return make_node(Window{{{number, call}}}, std::move(input));
}

NodePtr limit_partitions(NodePtr input, std::vector<ExprPtr> partition, std::vector<SortKey> order,
                         const Limit& limit, ColumnIds& ids) {
  const ExprPtr number = make_input(ids.take(), TypeId::BigInt);
  std::vector<ExprPtr> conditions;
  const auto require = [&](Op op, u128 bound) {
    conditions.push_back(make_call(op, TypeId::Boolean, {number, big_integer(bound)}));
  };
  if (limit.offset != 0) require(Op::Greater, limit.offset);
  if (limit.count) require(Op::LessEqual, u128{limit.offset} + *limit.count);
  return make_filter(
      number_rows(std::move(input), std::move(partition), std::move(order), number->index),
      std::move(conditions));
}

std::vector<ExprPtr> not_distinct(std::span<const ExprPtr> a, std::span<const ExprPtr> b) {
  std::vector<ExprPtr> conditions;
  conditions.reserve(a.size());
  for (size_t at = 0; at < a.size(); ++at)
    conditions.push_back(make_call(Op::NotDistinct, TypeId::Boolean, {a[at], b[at]}));
  return conditions;
}

ExprPtr count_or_zero(ExprPtr count) {
  if (count->type.id != TypeId::BigInt) count = make_call(Op::Cast, TypeId::BigInt, {count});
  return make_call(Op::Coalesce, TypeId::BigInt, {std::move(count), big_integer(0)});
}

std::vector<Computed> take_counts(Aggregate& aggregate, ColumnIds& ids) {
  std::vector<Computed> counts;
  for (Aggregated& column : aggregate.aggregates) {
    if (column.call.kind != AggregateKind::Count) continue;
    const ColumnId id = std::exchange(column.id, ids.take());
    counts.push_back({id, count_or_zero(make_input(column.id, column.call.type))});
  }
  return counts;
}

}  // namespace sluice::logical
