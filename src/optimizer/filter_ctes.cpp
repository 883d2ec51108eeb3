#include <ranges>
#include <unordered_map>

#include "function/binding/build.h"
#include "logical/columns.h"
#include "logical/walk.h"
#include "optimizer/folding.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

// What each reader keeps, over the shared plan's columns.
using Kept = std::unordered_map<const logical::Cte*, std::vector<ExprPtr>>;

void note_readers(const logical::Node& node, std::span<const ExprPtr> above, Statistics& statistics,
                  Kept& kept) {
  if (const auto* const ref = node.as<logical::CteRef>()) {
    logical::Replacements shared;
    for (const logical::Computed& column : ref->columns) shared.add(column.id, column.expr);
    std::vector<ExprPtr> own;
    for (const ExprPtr& condition : above) {
      // A shared plan may run before a subquery does, so it cannot wait for its value.
      if (!logical::reads_subquery(condition) && !statistics.may_fail(condition))
        own.push_back(shared.in(condition));
    }
    kept[ref->cte.get()].push_back(binding::connect(Op::And, own));
  }
  const auto* const filter = node.as<logical::Filter>();
  for (const logical::NodePtr& input : node.inputs)
    note_readers(*input, filter != nullptr ? filter->conditions : above.first(0), statistics, kept);
}

}  // namespace

void filter_ctes(Context& context) {
  const std::vector<logical::CtePtr> ctes = logical::ctes_of(context.plan);
  if (ctes.empty()) return;
  Kept kept;
  note_readers(*context.plan.root, {}, context.statistics, kept);
  for (const logical::Subquery& subquery : context.plan.subqueries) {
    if (subquery.plan) note_readers(*subquery.plan, {}, context.statistics, kept);
  }
  for (const logical::CtePtr& cte : std::views::reverse(ctes)) {
    ExprList distinct;
    for (const ExprPtr& condition : kept[cte.get()]) distinct.intern(condition);
    const ExprPtr any = binding::connect(Op::Or, distinct.all());
    if (!binding::is_truth(any, true)) push_down(cte->plan, {any}, context.statistics);
    note_readers(*cte->plan, {}, context.statistics, kept);
  }
}

}  // namespace sluice::optimizer
