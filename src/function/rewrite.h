// Takes expressions apart and puts them together again.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "function/expr.h"

namespace sluice {

// Gives what stands for an Input, or null to keep it.
using InputReplacer = std::function<ExprPtr(const Expr& input)>;

// Subtrees that do not change are shared. A null expression stays null.
[[nodiscard]] ExprPtr replace_inputs(const ExprPtr& expr, const InputReplacer& replace);

// The parts of a predicate that must all hold. None for a null predicate.
[[nodiscard]] std::vector<ExprPtr> conjuncts_of(const ExprPtr& predicate);
[[nodiscard]] ExprPtr conjunction_of(std::vector<ExprPtr> conjuncts);

// The same for expressions that `same_expr` finds equal. The expression may be null.
[[nodiscard]] u64 hash_expr(const ExprPtr& expr);
// Likewise for `same_node`.
[[nodiscard]] u64 hash_node(const Expr& expr);

// Distinct expressions, numbered in the order of their arrival.
class ExprList {
 public:
  [[nodiscard]] std::optional<size_t> find(const ExprPtr& expr) const;
  // Adds it unless an equal one is there, and returns its number.
  size_t intern(const ExprPtr& expr);
  [[nodiscard]] const std::vector<ExprPtr>& all() const { return exprs_; }
  [[nodiscard]] size_t size() const { return exprs_.size(); }

 private:
  std::vector<ExprPtr> exprs_;
  std::unordered_multimap<u64, size_t> by_hash_;  // Of all but the first few.
};

}  // namespace sluice
