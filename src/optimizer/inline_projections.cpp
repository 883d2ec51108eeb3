#include "function/inspect.h"
#include "logical/columns.h"
#include "logical/walk.h"
#include "optimizer/folding.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

// Substituting can square an expression's size and add to its depth at each level.
constexpr size_t kLargestInlined = 512;

class Inliner {
 public:
  // `is_padded` if a join above may put NULLs in place of the node's columns. What they compute
  // must then be NULL too, as only a column is sure to be.
  void visit(logical::NodePtr& node, bool is_padded) {
    const auto* const join = node->as<logical::Join>();
    const bool starts_afresh = node->is<logical::Aggregate>() || node->is<logical::UnionAll>() ||
                               node->is<logical::Recursion>();
    for (size_t side = 0; side < node->inputs.size(); ++side) {
      // A join's test must not come to read the left side on its right.
      const bool holds_back = join != nullptr && (join->pads(side) || (side == 1 && join->test));
      visit(node->inputs[side], !starts_afresh && (is_padded || holds_back));
    }
    if (!inlined_.empty()) {
      logical::for_exprs(*node, [this](ExprPtr& expr) { rewrite(expr); });
      tidy(*node);
    }
    if (auto* const ref = node->as<logical::CteRef>()) {
      for (logical::Computed& column : ref->columns) rewrite(column.expr);
    }
    auto* const project = node->as<logical::Project>();
    if (project == nullptr) return;
    const logical::ColumnSet own =
        is_padded ? logical::columns_of(*node->inputs[0]) : logical::ColumnSet{};
    std::erase_if(project->columns, [&](const logical::Computed& column) {
      const bool is_inlined =
          is_padded ? column.expr->op == Op::Input && logical::contains(own, column.expr->index)
                    : count_terms({&column.expr, 1}) <= kLargestInlined;
      if (is_inlined) inlined_.add(column.id, column.expr);
      return is_inlined;
    });
    if (project->columns.empty()) logical::bypass(node);
  }

  void rewrite(ExprPtr& expr) const {
    if (!inlined_.empty()) expr = fold_with(expr, inlined_);
  }

 private:
  logical::Replacements inlined_;
};

}  // namespace

void inline_projections(Context& context) {
  logical::Plan& plan = context.plan;
  Inliner inliner;
  // Readers take a shared plan's columns as they are.
  for (const logical::CtePtr& cte : logical::ctes_of(plan)) inliner.visit(cte->plan, true);
  for (logical::Subquery& subquery : plan.subqueries) {
    if (!subquery.plan) continue;
    inliner.visit(subquery.plan, false);
    if (subquery.value) inliner.rewrite(subquery.value);
  }
  inliner.visit(plan.root, false);
  for (logical::Output& output : plan.outputs) inliner.rewrite(output.expr);
}

}  // namespace sluice::optimizer
