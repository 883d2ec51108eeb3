#include "exec/aggregate/arg_extremes.h"

#include "sql/binder/calls/build.h"
#include "sql/binder/calls/conditions.h"

namespace sluice::exec {
namespace {

// A longer list costs more to build and to search than it saves.
constexpr size_t kMostExtremes = size_t{1} << 16;

ExprPtr where_filter_holds(const AggregateCall& aggregate, const ExprPtr& condition) {
  if (!aggregate.filter) return sql::as_filter(condition);
  // Unlike AND, this raises no error for a row that the filter drops.
  return sql::call(Op::Case, TypeId::Boolean, {aggregate.filter, condition, sql::truth_of(false)});
}

sql::Query extremes_of(const sql::Query& query) {
  sql::Query extremes{
      .table = query.table, .filter = query.filter, .grouped = true, .keys = query.keys};
  for (const AggregateCall& aggregate : query.aggregates) {
    if (!aggregate.is_arg_extreme()) continue;
    const Type type = aggregate.second->type;
    const ExprPtr has_value =
        sql::negation(sql::call(Op::IsNull, TypeId::Boolean, {aggregate.argument}));
    const bool is_min = aggregate.kind == AggregateKind::ArgMin;
    extremes.outputs.push_back({"", make_input(query.keys.size() + extremes.outputs.size(), type)});
    extremes.aggregates.push_back({is_min ? AggregateKind::Min : AggregateKind::Max, type,
                                   aggregate.second, where_filter_holds(aggregate, has_value)});
  }
  return extremes;
}

}  // namespace

Task<sql::Query> narrow_arg_extremes(sql::Query query, QueryRunner& runner) {
  const sql::Query extremes = extremes_of(query);
  const io::Rows found = co_await runner.to_rows(extremes);
  if (rows_in(found.batches) > kMostExtremes) co_return query;
  for (size_t column = 0; AggregateCall& aggregate : query.aggregates) {
    if (!aggregate.is_arg_extreme()) continue;
    Vector values(aggregate.second->type, 0);
    for (const Batch& batch : found.batches) values.append(batch.columns[column]);
    aggregate.filter = where_filter_holds(aggregate, sql::in_values(aggregate.second, values));
    ++column;
  }
  co_return query;
}

}  // namespace sluice::exec
