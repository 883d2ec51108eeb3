#include "sql/binder/subquery_joiner.h"

#include "base/error.h"
#include "function/rewrite.h"
#include "logical/columns.h"
#include "logical/walk.h"
#include "sql/limits.h"

namespace sluice::sql {

logical::ColumnSet PendingSubquery::columns_read(std::span<const PendingSubquery> all) const {
  const std::array exprs = {value, test ? logical::as_condition(*test) : nullptr};
  logical::ColumnSet read =
      logical::united(logical::free_columns(*plan), logical::columns_in(exprs));
  for (const PendingSubquery& other : all) {
    if (logical::contains(read, other.id)) read = logical::united(read, other.columns_read(all));
  }
  return read;
}

ExprPtr SubqueryJoiner::join(const ExprPtr& expr) {
  ExprPtr rebased = rewrite_ ? rewrite_(expr) : expr;
  if (pending_.empty()) return rebased;
  return replace_inputs(rebased, [this](const Expr& input) {
    const auto subquery = std::ranges::find(pending_, input.index, &PendingSubquery::id);
    if (subquery != pending_.end() && !joined_.find(input.index))
      joined_.add(input.index, join_one(*subquery));
    return joined_.find(input.index);
  });
}

void SubqueryJoiner::rebase(Rewrite rewrite) {
  joined_ = {};
  rewrite_ = std::move(rewrite);
}

// A copy is joined, since an alias may bring the subquery both below a grouping and above it.
ExprPtr SubqueryJoiner::join_one(const PendingSubquery& subquery) {
  if (++joins_ > kMostJoinedSubqueries) {
    fail(ErrorKind::Unsupported,
         "a query with more than {} subqueries that are correlated or follow IN is not supported",
         kMostJoinedSubqueries);
  }
  logical::Copy copy = logical::copy_of(*subquery.plan, ids_);
  const auto place = [&](const ExprPtr& expr) { return join(copy.columns.in(expr)); };
  logical::for_nodes(*copy.plan, [this](logical::Node& node) {
    logical::for_exprs(node, [this](ExprPtr& expr) { expr = join(expr); });
  });
  const logical::ColumnId id = ids_.take();
  logical::Join result{.kind = logical::JoinKind::Mark, .mark = id};
  if (subquery.value) {
    result.kind = logical::JoinKind::Single;
    copy.plan = logical::make_project(std::move(copy.plan), {{id, place(subquery.value)}});
  } else if (const auto& test = subquery.test) {
    const logical::Computed right{ids_.take(), place(test->right)};
    copy.plan = logical::make_project(std::move(copy.plan), {right});
    result.test = {test->op, join(test->left), right.input()};
  }
  result.is_dependent = !logical::free_columns(*copy.plan).empty();
  plan = logical::make_node(std::move(result), std::move(plan), std::move(copy.plan));
  return make_input(id, subquery.type());
}

}  // namespace sluice::sql
