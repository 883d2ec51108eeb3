#include "sql/binder/calls/windows.h"

#include <algorithm>

#include "base/error.h"
#include "function/evaluate.h"
#include "sql/binder/calls/aggregates.h"
#include "sql/binder/calls/arithmetic.h"
#include "sql/binder/calls/build.h"
#include "sql/binder/calls/functions.h"
#include "sql/binder/calls/intervals.h"
#include "storage/table.h"

namespace sluice::sql {
namespace {

using Name = std::string_view;
using Args = std::span<const Operand>;
using Edge = syntax::FrameEdge::Kind;
using WindowKind = WindowCall::Kind;

ExprPtr as_amount(Name name, const Operand& operand) {
  return cast_to(TypeId::BigInt,
                 operand.is_string_literal() ? operand.expr : as_number(name, operand));
}

WindowCall ranking(Name name, Args args) {
  std::vector<Name> names;
  kRankingFunctions.append_to(names);
  WindowCall window{.kind =
                        static_cast<WindowKind>(std::ranges::find(names, name) - names.begin())};
  check_arity(name, {window.kind == WindowKind::Ntile ? 1U : 0U}, args.size());
  const bool is_share =
      window.kind == WindowKind::PercentRank || window.kind == WindowKind::CumeDist;
  window.call.type = is_share ? TypeId::Double : TypeId::BigInt;
  if (!args.empty()) window.amount = as_amount(name, args[0]);
  return window;
}

WindowCall picking(Name name, Args args) {
  const bool shifts = name == "lag" || name == "lead";
  check_arity(name, shifts ? Arity{1, 3} : Arity{name == "nth_value" ? 2U : 1U}, args.size());
  WindowCall window{.kind = name == "last_value" ? WindowKind::Last : WindowKind::Nth};
  if (shifts) window.kind = name == "lag" ? WindowKind::Lag : WindowKind::Lead;
  window.call.argument = typed(args[0].expr);
  window.call.type = window.call.argument->type;
  window.amount = args.size() > 1 ? as_amount(name, args[1]) : integer_of(TypeId::BigInt, 1);
  if (args.size() > 2) window.fallback = cast_to(window.call.type, args[2].expr);
  return window;
}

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

WindowCall call_window(Name name, Args args) {
  return kRankingFunctions.contains(name) ? ranking(name, args) : picking(name, args);
}

WindowCall window_of(AggregateCall aggregate) {
  if (aggregate.distinct)
    fail(ErrorKind::Unsupported, "DISTINCT in a window function is not supported");
  if (aggregate.needs_values())
    fail(ErrorKind::Unsupported, "a quantile or a list as a window function is not supported");
  if (aggregate.filter) {
    const ExprPtr value = aggregate.argument ? aggregate.argument : truth_of(true);
    aggregate.argument = call(Op::Case, value->type,
                              {std::exchange(aggregate.filter, {}), value, null_of(value->type)});
  }
  return {.kind = WindowKind::Aggregate, .call = std::move(aggregate)};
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
         a.end.steps == b.end.steps && same_layout(a, b) &&
         std::ranges::equal(exprs_of(a), exprs_of(b), same_expr);
}

}  // namespace sluice::sql
