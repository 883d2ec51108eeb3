#include "exec/subquery_values.h"

#include "function/binding/build.h"
#include "logical/columns.h"
#include "logical/walk.h"
#include "optimizer/folding.h"

namespace sluice::exec {

void SubqueryValues::apply(ExprPtr& expr) const {
  if (values_.empty() || !expr || !logical::reads_subquery(expr)) return;
  expr = optimizer::fold_with(expr, [this](const Expr& input) -> ExprPtr {
    if (input.index < logical::kFirstSubqueryValue) return nullptr;
    return are_known_ ? make_constant(values_.at(input.index - logical::kFirstSubqueryValue))
                      : binding::null_of(input.type);
  });
}

void SubqueryValues::apply(logical::Node& root) const {
  if (values_.empty()) return;
  const auto apply_to = [this](logical::Node& node) {
    auto* const filter = node.as<logical::Filter>();
    if (filter != nullptr && !are_known_)
      std::erase_if(filter->conditions, logical::reads_subquery);
    logical::for_exprs(node, [this](ExprPtr& expr) { apply(expr); });
    optimizer::tidy(node);
  };
  logical::for_nodes(root, apply_to);
  for (const logical::CtePtr& cte : logical::ctes_of(root))
    logical::for_nodes(*cte->plan, apply_to);
}

}  // namespace sluice::exec
