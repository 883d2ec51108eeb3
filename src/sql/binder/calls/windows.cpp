#include "sql/binder/calls/windows.h"

#include <algorithm>

#include "base/error.h"
#include "function/binding/arguments.h"
#include "function/binding/intervals.h"
#include "function/evaluate.h"
#include "sql/binder/calls/aggregates.h"
#include "sql/binder/calls/type_rules.h"
#include "storage/table.h"

namespace sluice::sql {
namespace {

using Name = std::string_view;
using Args = std::span<const Operand>;
using Edge = syntax::FrameEdge::Kind;
using WindowKind = WindowCall::Kind;

Vector checked_amount(const ExprPtr& amount, Type type) {
  std::vector<size_t> columns;
  collect_inputs(amount, columns);
  if (!columns.empty())
    fail(ErrorKind::Unsupported, "a frame whose extent is not a constant is not supported");
  Vector value = evaluate_or_throw(*cast_to(type, amount), {.rows = 1});
  if (!value.valid(0) ||
      (type.is_real() ? !(value.values<double>()[0] >= 0) : value.integer(0) < 0))
    fail(ErrorKind::Binding, "the extent of a frame cannot be negative or NULL");
  return value;
}

FrameEdge edge_by_value(const WindowCall& window, bool precedes, const Operand& amount) {
  if (window.order.size() != 1)
    fail(ErrorKind::Binding, "RANGE with a distance needs exactly one key in ORDER BY");
  const SortKey& key = window.order.front();
  const bool is_interval = amount.type().id == TypeId::Interval;
  const ExprPtr distance = is_interval ? amount.expr : as_number("RANGE", amount);
  for (const ExprPtr& part : {distance, amount.months}) {
    if (part) checked_amount(part, part->type);
  }
  const Name sign = precedes == key.descending ? "+" : "-";
  const std::array sides = {Operand{key.expr}, arithmetic_with_intervals(sign, {key.expr}, amount)};
  const std::vector<ExprPtr> alike = unify(sides, Meeting::Order);
  return {.bound = alike[1], .key = alike[0]};
}

std::vector<ExprPtr> exprs_of(const WindowCall& window) {
  std::vector<ExprPtr> exprs;
  for_window_exprs(window, [&](const ExprPtr& expr) { exprs.push_back(expr); });
  return exprs;
}

}  // namespace

WindowCall call_window(Name name, Args args) { return bind_window_call(name, args); }

WindowCall window_of(AggregateCall aggregate) {
  const bool is_holistic = aggregate.is_holistic() || aggregate.kind == AggregateKind::Quantile ||
                           (aggregate.distinct && aggregate.kind == AggregateKind::Count);
  if (aggregate.distinct && !is_holistic)
    fail(ErrorKind::Unsupported,
         "DISTINCT in a sum, average or variance over a window is not supported");
  if (aggregate.filter) {
    const ExprPtr value = aggregate.argument ? aggregate.argument : truth_of(true);
    aggregate.argument = call(Op::Case, value->type,
                              {std::exchange(aggregate.filter, {}), value, null_of(value->type)});
  }
  return {.kind = is_holistic ? WindowKind::Holistic : WindowKind::Aggregate,
          .call = std::move(aggregate)};
}

FrameEdge frame_edge(const WindowCall& window, syntax::Window::Unit unit, Edge kind,
                     const Operand& amount) {
  if (kind == Edge::First || kind == Edge::Last) return {};
  if (kind == Edge::Current) return {.steps = 0};
  const bool precedes = kind == Edge::Preceding;
  if (unit == syntax::Window::Unit::Range) return edge_by_value(window, precedes, amount);
  const Vector given = checked_amount(as_amount("a frame", amount), TypeId::BigInt);
  // No partition is longer, and a row's number plus this cannot overflow.
  const i64 steps = std::min<i64>(given.values<i64>()[0], kSegmentRows);
  return {.steps = precedes ? -steps : steps};
}

bool same_layout(const WindowCall& a, const WindowCall& b) {
  return std::ranges::equal(a.partition, b.partition, same_expr) &&
         std::ranges::equal(a.order, b.order, [](const SortKey& x, const SortKey& y) {
           return same_expr(x.expr, y.expr) && x.descending == y.descending &&
                  x.nulls_first == y.nulls_first;
         });
}

bool same_window(const WindowCall& a, const WindowCall& b) {
  return a.kind == b.kind && same_aggregate(a.call, b.call) && a.ignores_nulls == b.ignores_nulls &&
         a.steps_by_rows == b.steps_by_rows && a.start.steps == b.start.steps &&
         a.end.steps == b.end.steps && a.exclusion == b.exclusion && same_layout(a, b) &&
         std::ranges::equal(exprs_of(a), exprs_of(b), same_expr);
}

}  // namespace sluice::sql
