#include <algorithm>

#include "sql/binder/calls/aggregates.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/calls/windows.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/origins.h"
#include "sql/diagnostics.h"

namespace sluice::sql {
namespace {

using syntax::Node;

WindowCall function_of(const Node& call, std::span<const Operand> args) {
  if (find_aggregate(call.text) != nullptr) return window_of(call_aggregate(call, args));
  if (!is_window_function(call.text))
    fail(ErrorKind::Binding, "{} is no window function or aggregate, so it takes no OVER",
         call.text);
  forbid_aggregate_clauses(call);
  return call_window(call.text, args);
}

}  // namespace

Term ExpressionBinder::bind_window(const Node& node, Context context) {
  Term term;
  const auto bind_part = [&](const Node& part, bool may_have_months) {
    Term own = may_have_months ? bind_node(part, context) : bind_checked(part, context);
    forbid_window(own, part, "a window function");
    term.include(own);
    return std::move(own.value);
  };
  std::vector<Operand> args;
  args.reserve(node.args.size());
  for (const Node& arg : node.args) args.push_back(bind_part(arg, false));
  const OriginPtr origin = check_aggregated(node, args);
  WindowCall window = placed_at(node.offset, [&] { return function_of(node, args); });
  window.ignores_nulls = node.ignores_nulls;

  const syntax::Window& over = *node.window;
  for (const Node& key : over.partition_by)
    window.partition.push_back(typed(bind_part(key, false).expr));
  for (const syntax::Ordering& key : over.order_by) {
    const Operand value = bind_part(key.expr.value(), false);
    refuse_doubt(value.origin, key.expr->offset);
    window.order.push_back({typed(value.expr), key.descending, key.nulls_first});
  }
  const auto bind_edge = [&](const syntax::FrameEdge& edge) {
    const Operand amount = edge.amount ? bind_part(*edge.amount, true) : Operand{};
    return placed_at(edge.amount ? edge.amount->offset : node.offset,
                     [&] { return frame_edge(window, over.unit, edge.kind, amount); });
  };
  window.steps_by_rows = over.unit == syntax::Window::Unit::Rows;
  window.start = bind_edge(over.start);
  window.end = bind_edge(over.end);

  const auto known = std::ranges::find_if(
      windows_, [&](const logical::Windowed& each) { return same_window(each.call, window); });
  const logical::ColumnId id = known != windows_.end() ? known->id : new_id(node);
  term.value = {value_of_call(node.text, args, make_input(id, window.call.type))};
  term.value.origin = origin;
  term.has_window = true;
  if (known == windows_.end()) windows_.push_back({id, std::move(window)});
  return term;
}

}  // namespace sluice::sql
