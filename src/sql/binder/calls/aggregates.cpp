#include "sql/binder/calls/aggregates.h"

#include "sql/binder/calls/type_rules.h"

namespace sluice::sql {
namespace {

using Name = std::string_view;
using Args = std::span<const Operand>;

// That is done on their microseconds.
bool averages_intervals(Name name, Args args) {
  return WordList{"avg mean"}.contains(name) && !args.empty() &&
         args[0].type().id == TypeId::Interval;
}

}  // namespace

AggregateCall call_aggregate(const syntax::Node& call, Args args) {
  std::vector own(args.begin(), args.end() - (call.filtered ? 1 : 0));
  if (averages_intervals(call.text, own)) own[0] = {relabel(TypeId::BigInt, own[0].expr)};
  AggregateCall aggregate = bind_aggregate_call(call.text, own, call.distinct);
  if (call.filtered) aggregate.filter = as_filter(args.back().expr);
  return aggregate;
}

ExprPtr value_of_call(Name name, Args args, ExprPtr input) {
  if (!averages_intervals(name, args)) return input;
  return relabel(TypeId::Interval, cast_to(TypeId::BigInt, std::move(input)));
}

bool same_aggregate(const AggregateCall& a, const AggregateCall& b) {
  return a.kind == b.kind && a.distinct == b.distinct && a.of_sample == b.of_sample &&
         a.fraction == b.fraction && a.places == b.places && same_expr(a.argument, b.argument) &&
         same_expr(a.second, b.second) && same_expr(a.filter, b.filter);
}

}  // namespace sluice::sql
