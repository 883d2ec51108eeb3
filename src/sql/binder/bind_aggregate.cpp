#include "function/binding/arithmetic.h"
#include "sql/binder/binder.h"
#include "sql/binder/calls/aggregates.h"
#include "sql/binder/calls/functions.h"
#include "sql/binder/calls/rows.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/calls/windows.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/origins.h"

namespace sluice::sql {

using syntax::Kind;
using syntax::Node;

namespace {

// A fraction of the values from the greatest down is a negative one.
Operand fraction_from_top(const Operand& fraction) {
  const ExprPtr number = as_number("a percentile", fraction);
  const bool is_zero = is_truth(comparison("=", {number}, {integer_of(TypeId::Integer, 0)}), true);
  return {is_zero ? integer_of(TypeId::Integer, 1) : change_sign(Op::Negate, number)};
}

// Makes the sort key the first argument, where the call takes its value from that.
void apply_order(const Node& call, std::span<const SortKey> order, std::vector<Operand>& args) {
  if (call.text.starts_with("arg") || call.text.ends_with("_by"))
    fail(ErrorKind::Unsupported, "ORDER BY in {} is not supported; first takes one", call.text);
  if (orders_its_value(call)) {
    if (order.size() != 1) fail(ErrorKind::Binding, "{} takes one key in its ORDER BY", call.text);
    args.insert(args.begin(), Operand{order[0].expr});
  }
  if (call.text.starts_with("quantile_") && args.size() > 1 && order.size() == 1 &&
      order[0].descending)
    args[1] = fraction_from_top(args[1]);
}

// None unless the call is like count(DISTINCT (a, b)).
std::vector<syntax::Ordering> values_of_counted_row(const Node& call) {
  std::vector<syntax::Ordering> values;
  if (call.text != "count" || !call.distinct || call.args.empty() || !is_row(call.args[0]))
    return values;
  for (const Node& value : call.args[0].args) values.push_back({value});
  return values;
}

}  // namespace

bool is_aggregate(const Node& node) {
  return node.kind == Kind::Call && !node.window && find_aggregate(node.text) != nullptr;
}

// A holistic aggregate is a window function over each group, which then takes any row's value.
ExprPtr ExpressionBinder::place_aggregate(AggregateCall call, const std::vector<SortKey>& order,
                                          const Node& node) {
  if (call.is_holistic()) {
    const bool has_order =
        call.kind == AggregateKind::StringAgg || call.kind == AggregateKind::Mode;
    WindowCall window = window_of(std::move(call));
    if (has_order) window.order = order;
    const bool is_entropy = window.call.kind == AggregateKind::Entropy;
    const ExprPtr value = place_window(std::move(window), early_windows_, node);
    const Operand any{place_aggregate({AggregateKind::Min, value->type, value}, {}, node)};
    // Only entropy has a value for no rows.
    if (!is_entropy) return any.expr;
    return call_named("coalesce", {any, {integer_of(TypeId::Integer, 0)}});
  }
  const u64 hash = mix_hash(hash_expr(call.argument), hash_expr(call.filter));
  for (auto [known, end] = aggregates_by_hash_.equal_range(hash); known != end; ++known) {
    if (same_aggregate(aggregates_[known->second].call, call))
      return make_input(aggregates_[known->second].id, call.type);
  }
  aggregates_by_hash_.emplace(hash, aggregates_.size());
  aggregates_.push_back({new_id(node), std::move(call)});
  return make_input(aggregates_.back().id, aggregates_.back().call.type);
}

ExprPtr ExpressionBinder::place_rank(WindowCall::Kind kind, std::vector<SortKey> order,
                                     const Node& node) {
  return place_window({.kind = kind, .call = {.type = TypeId::BigInt}, .order = std::move(order)},
                      early_windows_, node);
}

Term ExpressionBinder::bind_aggregate(const Node& node, Context context, bool gives_rows) {
  if (context.in_aggregate) {
    fail_at(ErrorKind::Binding, node.offset, "an aggregate cannot contain another");
  }
  Enclosing* const around = outer();
  const Term used_before = around != nullptr ? around->uses : Term{};
  Term read;
  const auto bind_part = [&](const Node& child) {
    Term arg = bind_checked(child, {.in_aggregate = true, .levels = context.levels});
    forbid_window(arg, child, "an aggregate");
    read.include(arg);
    return std::move(arg.value);
  };
  std::vector<Operand> args;
  args.reserve(node.args.size());
  const std::vector<SortKey> row = bind_order(values_of_counted_row(node), bind_part);
  if (!row.empty()) args.emplace_back();
  for (const Node& child : std::span(node.args).subspan(args.size()))
    args.push_back(bind_part(child));
  const std::vector<SortKey> order =
      node.order ? bind_order(*node.order, bind_part) : std::vector<SortKey>();
  // An aggregate of nothing but another query's columns belongs to that query.
  if (around != nullptr && read.has_outer_column && !read.has_column) {
    around->uses = used_before;
    Term term = around->binder.bind_aggregate(node, around->context);
    around->uses.include(term);
    return {.value = std::move(term.value), .has_outer_column = true};
  }
  // Equal rows have the same rank, which is then counted as any value is.
  if (!row.empty()) args[0] = {place_rank(WindowCall::Kind::DenseRank, row, node)};
  if (node.order) placed_at(node.offset, [&] { apply_order(node, order, args); });
  Term term{.has_aggregate = true};
  term.value.origin = check_aggregated(node, args);
  const AggregatePlacer place = [&](AggregateCall call) {
    term.has_list |= call.is_list();
    return place_aggregate(std::move(call), order, node);
  };
  const auto row_number = [&] { return place_rank(WindowCall::Kind::RowNumber, order, node); };
  term.value.expr = placed_at(
      node.offset, [&] { return value_of_aggregate(node, args, place, row_number, gives_rows); });
  return term;
}

Term ExpressionBinder::bind_grouping(const Node& node, Context context) {
  constexpr size_t kMostArguments = 63;
  if (node.args.empty() || node.args.size() > kMostArguments)
    fail_at(ErrorKind::Binding, node.offset, "grouping takes from 1 to {} keys", kMostArguments);
  if (context.in_aggregate)
    fail_at(ErrorKind::Binding, node.offset, "an aggregate cannot contain grouping");
  GroupingCall call{new_id(node), {}, node.offset};
  for (const Node& child : node.args)
    call.args.push_back(typed(bind_checked(child, {.levels = context.levels}).value.expr));
  const auto known = std::ranges::find_if(grouping_calls_, [&](const GroupingCall& each) {
    return std::ranges::equal(each.args, call.args, same_expr);
  });
  const logical::ColumnId id = known != grouping_calls_.end() ? known->id : call.id;
  if (id == call.id) grouping_calls_.push_back(std::move(call));
  return {.value = {make_input(id, TypeId::BigInt)}, .has_aggregate = true};
}

}  // namespace sluice::sql
