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

// A shared plan may run before a subquery does, so it cannot wait for one's value.
bool has_subquery_value(const ExprPtr& expr) {
  return (expr->op == Op::Input && expr->index >= logical::kFirstSubqueryValue) ||
         std::ranges::any_of(expr->args, has_subquery_value);
}

void note_readers(const logical::Node& node, std::span<const ExprPtr> above, Statistics& statistics,
                  Kept& kept) {
  if (const auto* const ref = node.as<logical::CteRef>()) {
    logical::Replacements shared;
    for (const logical::Computed& column : ref->columns) shared.add(column.id, column.expr);
    std::vector<ExprPtr> own;
    for (const ExprPtr& condition : above) {
      if (!has_subquery_value(condition) && !statistics.may_fail(condition))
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
  // Dropping a branch of a union may drop a shared plan, so they are found afresh each time.
  for (size_t done = 0;; ++done) {
    const std::vector<logical::Cte*> ctes = logical::ctes_of(context.plan);
    if (done >= ctes.size()) return;
    logical::Cte& cte = *ctes[ctes.size() - 1 - done];
    Kept kept;
    logical::for_trees(context.plan, [&](logical::NodePtr& root) {
      note_readers(*root, {}, context.statistics, kept);
    });
    ExprList distinct;
    for (const ExprPtr& condition : kept[&cte]) distinct.intern(condition);
    const ExprPtr any = binding::connect(Op::Or, distinct.all());
    if (!binding::is_truth(any, true)) push_down(cte.plan, {any}, context.statistics);
  }
}

}  // namespace sluice::optimizer
