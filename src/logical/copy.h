// Lets one plan be read in several places, each under ids of its own.
#pragma once

#include <functional>
#include <unordered_map>

#include "logical/plan.h"

namespace sluice::logical {

// What stands for some columns.
class Replacements {
 public:
  void add(ColumnId id, ExprPtr expr) { exprs_.insert_or_assign(id, std::move(expr)); }
  [[nodiscard]] bool empty() const { return exprs_.empty(); }
  // Null if nothing stands for it.
  [[nodiscard]] ExprPtr find(ColumnId id) const;
  [[nodiscard]] ExprPtr in(const ExprPtr& expr) const;
  // To the operator's own expressions.
  void apply(Node& node) const;

 private:
  std::unordered_map<ColumnId, ExprPtr> exprs_;
};

struct Copy {
  NodePtr plan;
  Replacements columns;  // For the original's.
};

// Every column that it makes gets a new id.
[[nodiscard]] Copy copy_of(const Node& root, ColumnIds& ids);

// Rows for any number of readers. A plan that depends on the query around it has no rows of its
// own, so each reader gets a copy.
class SharedRows {
 public:
  SharedRows(NodePtr plan, std::vector<ExprPtr> columns, std::string name, ColumnIds& ids);

  void require_materializing() { cte_->must_materialize = true; }
  [[nodiscard]] bool is_dependent() const { return is_dependent_; }
  // The columns get consecutive ids from `first`.
  [[nodiscard]] NodePtr read(ColumnId first, ColumnIds& ids) const;
  // For columns that are Inputs.
  [[nodiscard]] Copy read(ColumnIds& ids) const;

 private:
  CtePtr cte_;
  std::vector<ExprPtr> columns_;
  bool is_dependent_ = false;
};

// Puts a reader of the node's rows in its place, under the same ids. The columns of any other
// reader stand for those too.
[[nodiscard]] std::function<Copy()> share(NodePtr& node, std::string name, ColumnIds& ids);

}  // namespace sluice::logical
