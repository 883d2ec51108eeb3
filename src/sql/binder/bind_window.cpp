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

// Over a window, these pick a row's value.
constexpr WordList kPickers{"first arbitrary last any_value"};

WindowCall function_of(const Node& call, std::span<const Operand> args) {
  const bool picks = kPickers.contains(call.text);
  if (!picks && !is_window_function(call.text))
    fail(ErrorKind::Binding, "{} is no window function or aggregate, so it takes no OVER",
         call.text);
  if (picks && (call.distinct || call.filtered))
    fail(ErrorKind::Unsupported, "DISTINCT or FILTER in {} over a window is not supported",
         call.text);
  forbid_aggregate_clauses(call);
  const std::string_view picker = call.text == "last" ? "last_value" : "first_value";
  WindowCall window = call_window(picks ? picker : call.text, args);
  window.ignores_nulls = call.ignores_nulls || call.text == "any_value";
  return window;
}

Exclusion exclusion_named(std::string_view words) {
  if (words.empty()) return Exclusion::None;
  if (words == "CURRENT ROW") return Exclusion::Row;
  return words == "GROUP" ? Exclusion::Group : Exclusion::Ties;
}

bool totals_its_frame(const Node& call) {
  return find_aggregate(call.text) != nullptr && !kPickers.contains(call.text);
}

}  // namespace

std::vector<SortKey> ExpressionBinder::bind_order(
    std::span<const syntax::Ordering> order, const std::function<Operand(const Node&)>& bind_key) {
  std::vector<SortKey> keys;
  for (const syntax::Ordering& key : order) {
    const Operand value = bind_key(key.expr.value());
    refuse_doubt(value.origin, key.expr->offset);
    keys.push_back({typed(value.expr), key.descending, key.nulls_first});
  }
  return keys;
}

ExprPtr ExpressionBinder::place_window(WindowCall call, std::vector<logical::Windowed>& list,
                                       const Node& node) {
  const auto known = std::ranges::find_if(
      list, [&](const logical::Windowed& each) { return same_window(each.call, call); });
  const logical::Windowed& column =
      known != list.end() ? *known
                          : list.emplace_back(logical::Windowed{new_id(node), std::move(call)});
  return make_input(column.id, column.call.call.type);
}

Term ExpressionBinder::bind_window(const Node& node, Context context) {
  Term term;
  const auto bind_part = [&](const Node& part, bool may_have_months) {
    Term own = may_have_months ? bind_with_months(part, context) : bind_checked(part, context);
    forbid_window(own, part, "a window function");
    term.include(own);
    return std::move(own.value);
  };
  std::vector<Operand> args;
  args.reserve(node.args.size());
  for (const Node& arg : node.args) args.push_back(bind_part(arg, false));
  const OriginPtr origin = check_aggregated(node, args);
  if (node.order) refuse_at(node.offset, "ORDER BY inside a call with OVER");
  WindowCall window;

  const syntax::Window& over = *node.window;
  for (const Node& key : over.partition_by)
    window.partition.push_back(typed(bind_part(key, false).expr));
  window.order = bind_order(over.order_by, [&](const Node& key) { return bind_part(key, false); });
  const auto bind_edge = [&](const syntax::FrameEdge& edge) {
    const Operand amount = edge.amount ? bind_part(*edge.amount, true) : Operand{};
    return placed_at(edge.amount ? edge.amount->offset : node.offset,
                     [&] { return frame_edge(window, over.unit, edge.kind, amount); });
  };
  window.steps_by_rows = over.unit == syntax::Window::Unit::Rows;
  window.start = bind_edge(over.start);
  window.end = bind_edge(over.end);

  const auto over_window = [&](WindowCall function) {
    function.partition = window.partition;
    function.order = window.order;
    function.steps_by_rows = window.steps_by_rows;
    function.start = window.start;
    function.end = window.end;
    if (function.kind >= WindowCall::Kind::Nth)
      function.exclusion = exclusion_named(over.exclusion);
    return place_window(std::move(function), windows_, node);
  };
  const AggregatePlacer place = [&](AggregateCall call) {
    return over_window(window_of(std::move(call)));
  };
  term.value = {placed_at(node.offset, [&] {
    return totals_its_frame(node) ? value_of_aggregate(node, args, place, {})
                                  : over_window(function_of(node, args));
  })};
  term.value.origin = origin;
  term.has_window = true;
  return term;
}

}  // namespace sluice::sql
