// `range` and `generate_series`, which differ only in whether they reach their end.
#include "storage/series.h"

#include "function/binding/arguments.h"
#include "function/binding/intervals.h"
#include "function/evaluate.h"
#include "sql/binder/binder.h"
#include "sql/binder/expression_binder.h"
#include "types/infinite_time.h"

namespace sluice::sql {
namespace {

struct SeriesCall {
  Field field;
  i64 first = 0;
  i64 end = 0;
  i64 step = 1;
  i64 months = 0;

  [[nodiscard]] bool falls() const { return step < 0 || months < 0; }
  // The last value that it may have.
  [[nodiscard]] i128 limit() const {
    return i128{end} + (field.name != "range" ? 0 : (falls() ? 1 : -1));
  }
};

// Nothing if an argument is NULL.
std::optional<SeriesCall> read_series(SeriesCall series, std::span<const Operand> args) {
  const std::string& name = series.field.name;
  bool has_null = false;
  const auto value = [&](const ExprPtr& expr) {
    const Vector constant = evaluate_or_throw(*expr, {.rows = 1});
    has_null |= !constant.valid(0);
    return constant.values<i64>()[0];
  };
  const Type type = series.field.type;
  const auto bound = [&](const Operand& arg) {
    return value(type.is_temporal() ? cast_to(type, arg.expr) : as_parameter(name, type.id, arg));
  };
  if (args.size() > 1) series.first = bound(args[0]);
  series.end = bound(args[args.size() > 1 ? 1 : 0]);
  if (type.is_temporal()) {
    const Operand step = as_step(type, args[2]);
    series.step = value(step.expr);
    if (step.months) series.months = value(step.months);
  } else if (args.size() == 3) {
    series.step = bound(args[2]);
  }
  if (has_null) return std::nullopt;
  if (series.step == 0 && series.months == 0)
    fail(ErrorKind::Binding, "the step of {} cannot be 0", name);
  if (series.falls() && (series.step > 0 || series.months > 0))
    fail(ErrorKind::Binding, "the step of {} cannot go both forwards and back", name);
  if (type.is_temporal() && (is_infinite(series.first, type) || is_infinite(series.end, type)))
    fail(ErrorKind::Binding, "{} cannot start or end at an infinite time", name);
  return series;
}

// Each step starts from the last, so a day that one month lacks stays lost.
TablePtr series_by_months(const SeriesCall& series) {
  const Type type = series.field.type;
  Operand step{integer_of(TypeId::Interval, series.step)};
  step.months = integer_of(TypeId::BigInt, series.months);
  const ExprPtr next = arithmetic_with_intervals("+", {make_input(0, type)}, step).expr;
  Batch all{0, {Vector(type, 0)}};
  Batch now{1, {Vector::of_integer(type, series.first)}};
  for (Vector& time = now.columns[0];
       time.valid(0) &&
       (series.falls() ? time.integer(0) >= series.limit() : time.integer(0) <= series.limit());
       time = evaluate(*next, now)) {
    all.columns[0].append(time);
    ++all.rows;
  }
  if (all.rows == 0) return make_series_table(series.field, {});
  Workers this_thread(1);
  return make_table({series.field}, {encode_segment(all, this_thread)});
}

TablePtr series_table(const std::string& name, std::span<const Operand> args) {
  if (args.empty() || args.size() > 3)
    fail(ErrorKind::Binding, "{} takes an end, or a start, an end and perhaps a step", name);
  Field field{name, TypeId::BigInt};
  for (const Operand& arg : args) {
    if (arg.type().is_temporal() || arg.type().id == TypeId::Interval)
      field.type = std::max({field.type.id, TypeId::Timestamp,
                             arg.type().id == TypeId::TimestampTz ? arg.type().id : TypeId::Null});
  }
  if (field.type.is_temporal() && args.size() != 3)
    fail(ErrorKind::Binding, "{} of times takes a start, an end and an INTERVAL", name);
  const std::optional<SeriesCall> series = read_series({field}, args);
  if (!series) return make_series_table(field, {});
  if (series->months != 0) return series_by_months(*series);
  const i128 span = series->limit() - series->first;
  const i128 rows = span != 0 && (span < 0) != series->falls() ? 0 : (span / series->step) + 1;
  if (rows > kSegmentRows)
    fail(ErrorKind::Unsupported, "{} would give {} rows, and it gives {} at most", name, rows,
         kSegmentRows);
  return make_series_table(field, {series->first, series->step, static_cast<u32>(rows)});
}

}  // namespace

TablePtr bind_series(const syntax::Source& call, const BindContext& context) {
  if (call.name.text == "unnest" || call.numbers_rows) return nullptr;
  const Scope no_columns;
  ExpressionBinder binder(no_columns, context.parameters, &context);
  std::vector<Operand> args;
  for (const syntax::Node& node : call.paths) {
    args.push_back(binder.bind_with_months(node, {}).value);
    std::vector<size_t> inputs;
    for (const ExprPtr& part : {args.back().expr, args.back().months}) {
      if (part) collect_inputs(part, inputs);
    }
    if (!inputs.empty()) return nullptr;
  }
  return placed_at(call.name.offset, [&] { return series_table(call.name.text, args); });
}

}  // namespace sluice::sql
