#include "sql/binder/calls/aggregates.h"

#include "function/binding/arithmetic.h"
#include "sql/binder/calls/type_rules.h"
#include "types/calendar.h"

namespace sluice::sql {
namespace {

using Name = std::string_view;
using Args = std::span<const Operand>;

// That is done on their microseconds.
bool averages_intervals(Name name, Args args) {
  return WordList{"avg mean"}.contains(name) && !args.empty() &&
         args[0].type().id == TypeId::Interval;
}

// Rounded as DuckDB's is: up from past the half, and towards 1970 before it.
ExprPtr average_moment(const Composition& whole) {
  const ExprPtr& moment = whole.args[0].expr;
  const Type type = moment->type.id == TypeId::TimestampTz ? moment->type : TypeId::Timestamp;
  // A DATE may lie beyond every TIMESTAMP.
  const bool is_date = moment->type.id == TypeId::Date;
  const Operand units{relabel(TypeId::BigInt, is_date ? moment : cast_to(type, moment))};
  const Operand count{whole.part("count", {units}, whole.distinct, nullptr)};
  const Operand sum{arithmetic("*", {whole.part("sum", {units}, whole.distinct, nullptr)},
                               {integer_of(TypeId::BigInt, is_date ? kMicrosPerDay : 1)})};
  const Operand rest{arithmetic("%", sum, count)};
  const Operand carry{
      cast_to(TypeId::BigInt, comparison(">", {arithmetic("+", rest, rest)}, count))};
  return relabel(type,
                 cast_to(TypeId::BigInt, arithmetic("+", {arithmetic("//", sum, count)}, carry)));
}

// Unlike AND, this computes the second only for the rows that pass the first. Either may be null.
ExprPtr both_filters(const ExprPtr& first, const ExprPtr& second) {
  if (!first || !second) return first ? first : second;
  return as_filter(either_of(first, second, truth_of(false)));
}

}  // namespace

ExprPtr value_of_aggregate(const syntax::Node& call, Args args, const AggregatePlacer& place,
                           const std::function<ExprPtr()>& row_number, bool gives_rows) {
  const ExprPtr filter = call.filtered ? as_filter(args.back().expr) : nullptr;
  const auto part = [&](Name name, std::vector<Operand> own, bool distinct, const ExprPtr& only) {
    const bool is_interval = averages_intervals(name, own);
    if (is_interval) own[0] = {relabel(TypeId::BigInt, own[0].expr)};
    AggregateCall aggregate = bind_aggregate_call(name, own, distinct);
    aggregate.filter = both_filters(filter, only ? as_filter(only) : nullptr);
    const ExprPtr input = place(std::move(aggregate));
    return is_interval ? relabel(TypeId::Interval, cast_to(TypeId::BigInt, input)) : input;
  };
  const Args given = args.first(args.size() - (call.filtered ? 1 : 0));
  const Composition whole{call.text, given, call.distinct, part, row_number};
  if (WordList{"avg mean"}.contains(call.text) && given.size() == 1 &&
      given[0].type().is_temporal())
    return average_moment(whole);
  const bool is_top = gives_rows && WordList{"min max"}.contains(call.text);
  if (ExprPtr list = is_top ? nullptr : compose_list_form(whole)) return list;
  if (find_aggregate(call.text)->compose == nullptr)
    return part(call.text, {given.begin(), given.end()}, call.distinct, nullptr);
  return compose_aggregate(whole);
}

bool same_aggregate(const AggregateCall& a, const AggregateCall& b) {
  return a.kind == b.kind && a.distinct == b.distinct && a.of_sample == b.of_sample &&
         a.fraction == b.fraction && a.places == b.places && same_expr(a.argument, b.argument) &&
         same_expr(a.second, b.second) && same_expr(a.filter, b.filter);
}

}  // namespace sluice::sql
