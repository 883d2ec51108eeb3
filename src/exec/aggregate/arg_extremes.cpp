#include "exec/aggregate/arg_extremes.h"

#include "function/binding/build.h"
#include "function/binding/conditions.h"

namespace sluice::exec {
namespace {

ExprPtr where_filter_holds(const AggregateCall& aggregate, const ExprPtr& condition) {
  if (!aggregate.filter) return binding::as_filter(condition);
  // Unlike AND, this raises no error for a row that the filter drops.
  return binding::call(Op::Case, TypeId::Boolean,
                       {aggregate.filter, condition, binding::truth_of(false)});
}

physical::Grouping extremes_of(const physical::Grouping& grouping) {
  physical::Grouping extremes{.keys = grouping.keys};
  for (const AggregateCall& aggregate : grouping.aggregates) {
    if (!aggregate.is_arg_extreme()) continue;
    const ExprPtr has_value =
        binding::negation(binding::call(Op::IsNull, TypeId::Boolean, {aggregate.argument}));
    const bool is_min = aggregate.kind == AggregateKind::ArgMin;
    extremes.aggregates.push_back({is_min ? AggregateKind::Min : AggregateKind::Max,
                                   aggregate.second->type, aggregate.second,
                                   where_filter_holds(aggregate, has_value)});
  }
  extremes.results = extremes.aggregates;
  return extremes;
}

// Anything else may cost more to run twice than that saves.
bool is_scan(const logical::Node& node) {
  const auto* const join = node.as<logical::Join>();
  const bool stays = node.is<logical::Filter>() || (join != nullptr && join->expects_lookup);
  return stays ? is_scan(*node.inputs.front()) : node.is<logical::Scan>();
}

}  // namespace

Task<Done> narrow_arg_extremes(GroupQuery& query, Execution& execution) {
  if (!has_arg_extremes(query.grouping) || !execution.insists_on_gpu() || !is_scan(query.input()) ||
      execution.dispatcher.only_explains())
    co_return Done{};
  const GroupQuery extremes{query.node, extremes_of(query.grouping)};
  const std::vector<Batch> found = co_await group_rows(extremes, execution);
  if (rows_in(found) > kMostExtremes) co_return Done{};
  for (size_t column = query.grouping.keys.size();
       AggregateCall& aggregate : query.grouping.aggregates) {
    if (!aggregate.is_arg_extreme()) continue;
    Vector values(aggregate.second->type, 0);
    for (const Batch& batch : found) values.append(batch.columns[column]);
    aggregate.filter = where_filter_holds(aggregate, binding::in_values(aggregate.second, values));
    ++column;
  }
  co_return Done{};
}

}  // namespace sluice::exec
