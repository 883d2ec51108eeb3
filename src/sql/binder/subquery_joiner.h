// A subquery in an expression is first bound to an Input. Once it is known which rows the
// expression is evaluated for, the subquery is joined to those.
#pragma once

#include <functional>

#include "logical/copy.h"

namespace sluice::sql {

struct PendingSubquery {
  logical::ColumnId id = 0;
  logical::NodePtr plan;
  ExprPtr value;                            // Over the plan, for a scalar subquery.
  std::optional<logical::Comparison> test;  // For IN and ANY. With neither, it is EXISTS.

  [[nodiscard]] Type type() const { return value ? value->type : TypeId::Boolean; }
  // Of the query around it, also through others of that query's subqueries.
  [[nodiscard]] logical::ColumnSet columns_read(std::span<const PendingSubquery> all) const;
};

class SubqueryJoiner {
 public:
  using Rewrite = std::function<ExprPtr(const ExprPtr&)>;

  SubqueryJoiner(std::span<const PendingSubquery> pending, logical::NodePtr rows,
                 logical::ColumnIds& ids)
      : plan(std::move(rows)), pending_(pending), ids_(ids) {}

  // The expression over `plan`, to which the subqueries in it have been joined. It may be null.
  [[nodiscard]] ExprPtr join(const ExprPtr& expr);
  // `plan` now has other columns, such as those of groups, and this leads to them.
  void rebase(Rewrite rewrite);

  logical::NodePtr plan;

 private:
  [[nodiscard]] ExprPtr join_one(const PendingSubquery& subquery);

  std::span<const PendingSubquery> pending_;
  logical::ColumnIds& ids_;
  Rewrite rewrite_;
  logical::Replacements joined_;
  size_t joins_ = 0;
};

}  // namespace sluice::sql
