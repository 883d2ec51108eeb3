#include "exec/device/partitions.h"

#include "exec/device/chunks.h"
#include "function/rewrite.h"
#include "physical/steps.h"

namespace sluice::exec::device {
namespace {

// From one code of `values` to another. The first range has the NULLs, and the outer two are open.
ExprPtr in_range(const ExprPtr& side, const Expr& key, const Encoding& values, u64 first,
                 u64 last) {
  const auto compare = [&](Op op, u64 code) {
    return make_call(op, TypeId::Boolean,
                     {side, make_constant(physical::evaluate_at(key, values, {&code, 1}))});
  };
  std::vector<ExprPtr> ends;
  if (first != 0) ends.push_back(compare(Op::GreaterEqual, first));
  if (last != values.max_code) ends.push_back(compare(Op::Less, last + 1));
  ExprPtr test = conjunction_of(std::move(ends));
  if (first != 0 || !test) return test;
  return make_call(Op::Or, TypeId::Boolean, {test, make_call(Op::IsNull, TypeId::Boolean, {side})});
}

}  // namespace

Task<std::vector<Partition>> partition_by_key(const Chunk& build, const logical::Comparison& key,
                                              u64 most_rows, Execution& execution) {
  std::vector<Partition> partitions;
  const ExprPtr column = logical::without_widening(key.right);
  if (build.rows <= most_rows || column->op != Op::Input) co_return partitions;
  Encoding values = build.column(column->index).column->encoding();
  if (!values.is_sorted) co_return partitions;
  values.null_code.reset();
  std::vector<std::pair<u64, u64>> open(1, {0, values.max_code});
  while (!open.empty()) {
    const auto [first, last] = open.back();
    open.pop_back();
    const Partition filters = {in_range(key.left, *key.right, values, first, last),
                               in_range(key.right, *key.right, values, first, last)};
    Chunk rows = build;
    if (filters[1]) rows.filters.push_back(filters[1]);
    const u32 live = co_await device::count_live_rows(rows, execution);
    if (live > most_rows && first != last) {
      const u64 middle = first + ((last - first) / 2);
      open.emplace_back(middle + 1, last);
      open.emplace_back(first, middle);
    } else if (filters[1]) {
      partitions.push_back(filters);
    }
  }
  co_return partitions;
}

}  // namespace sluice::exec::device
