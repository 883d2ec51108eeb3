// A sample draws a random number for each row, and keeps the rows with the least.
#include <cmath>

#include "function/registry.h"
#include "logical/idioms.h"
#include "sql/binder/binder.h"
#include "sql/binder/expression_binder.h"

namespace sluice::sql {

Relation sample_of(Relation rows, const syntax::Sample* sample, const BindContext& context) {
  if (sample == nullptr) return rows;
  const size_t offset = sample->amount.offset;
  const auto constant = [&](const syntax::Node& node, Type type) {
    Vector value = constant_value(bind_constant(node, context.parameters).expr, type, node.offset);
    if (!value.valid(0))
      fail_at(ErrorKind::Binding, node.offset, "a sample's size or seed cannot be NULL");
    return value;
  };
  ExprPtr seed = context.new_seed("sampling", offset);
  if (sample->seed) seed = make_constant(constant(*sample->seed, TypeId::BigInt));
  const ExprPtr number = make_input(context.state.ids.take(), TypeId::BigInt);
  const ExprPtr draw = call_named("random", {{seed}, {number}});
  rows.plan = logical::number_rows(std::move(rows.plan), {}, {}, number->index);
  if (sample->is_percentage) {
    const double percentage = constant(sample->amount, TypeId::Double).values<double>()[0];
    if (std::isnan(percentage) || percentage < 0 || percentage > 100)
      fail_at(ErrorKind::Binding, offset, "a sample takes from 0% to 100%, not {}%", percentage);
    const Operand share{make_constant(Vector::of_real(TypeId::Double, percentage / 100))};
    rows.plan = logical::make_filter(std::move(rows.plan), {comparison("<", {draw}, share)});
    return rows;
  }
  const i128 count = constant(sample->amount, TypeId::BigInt).integer(0);
  if (count < 0) fail_at(ErrorKind::Binding, offset, "a sample cannot have {} rows", count);
  rows.plan = logical::make_node(logical::Sort{{{draw}}}, std::move(rows.plan));
  rows.plan = logical::make_node(logical::Limit{static_cast<u64>(count)}, std::move(rows.plan));
  return rows;
}

}  // namespace sluice::sql
