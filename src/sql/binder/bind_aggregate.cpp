#include "sql/binder/binder.h"
#include "sql/binder/calls/aggregates.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/binder/expression_binder.h"
#include "sql/binder/origins.h"

namespace sluice::sql {

using syntax::Kind;
using syntax::Node;

bool is_aggregate(const Node& node) {
  return node.kind == Kind::Call && !node.window && find_aggregate(node.text) != nullptr;
}

// A list is no value of its own. Its aggregate gives a row for each item.
Term ExpressionBinder::bind_unnest(const Node& node, Context context) {
  if (node.args.size() == 1 && is_aggregate(node.args[0]) && !node.distinct && !node.filtered) {
    Term term = bind_aggregate(node.args[0], context);
    if (term.has_list) return term;
  }
  refuse_at(node.offset, "unnest of anything but min(x, n) or max(x, n)");
}

logical::ColumnId ExpressionBinder::id_of(AggregateCall call, const Node& node) {
  const u64 hash = mix_hash(hash_expr(call.argument), hash_expr(call.filter));
  for (auto [known, end] = aggregates_by_hash_.equal_range(hash); known != end; ++known) {
    if (same_aggregate(aggregates_[known->second].call, call)) return aggregates_[known->second].id;
  }
  aggregates_by_hash_.emplace(hash, aggregates_.size());
  aggregates_.push_back({new_id(node), std::move(call)});
  return aggregates_.back().id;
}

Term ExpressionBinder::bind_aggregate(const Node& node, Context context) {
  if (context.in_aggregate) {
    fail_at(ErrorKind::Binding, node.offset, "an aggregate cannot contain another");
  }
  Enclosing* const around = outer();
  const Term used_before = around != nullptr ? around->uses : Term{};
  Term read;
  std::vector<Operand> args;
  args.reserve(node.args.size());
  for (const Node& child : node.args) {
    Term arg = bind_checked(child, {.in_aggregate = true, .levels = context.levels});
    forbid_window(arg, child, "an aggregate");
    read.include(arg);
    args.push_back(std::move(arg.value));
  }
  // An aggregate of nothing but another query's columns belongs to that query.
  if (around != nullptr && read.has_outer_column && !read.has_column) {
    around->uses = used_before;
    Term term = around->binder.bind_aggregate(node, around->context);
    around->uses.include(term);
    return {.value = std::move(term.value), .has_outer_column = true};
  }
  check_aggregated(node, args);
  const AggregateCall call = placed_at(node.offset, [&] { return call_aggregate(node, args); });
  return {.value = {value_of_call(node.text, args, make_input(id_of(call, node), call.type))},
          .has_aggregate = true,
          .has_list = call.is_list()};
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
