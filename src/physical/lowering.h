#pragma once

#include <optional>
#include <vector>

#include "function/rewrite.h"
#include "physical/program.h"
#include "physical/tabulate.h"
#include "storage/table.h"

namespace sluice::physical {

// Rewrites expressions over a segment's columns as expressions over the leaves of one scan.
class Lowering {
 public:
  // Both must outlive it.
  Lowering(const Segment& segment, const PlanningContext& context);

  // Of an expression that has not been lowered.
  [[nodiscard]] ValueBounds bounds_of(const Expr& expr) const;
  // -0.0 has a code of its own but ties with 0.0, and adding zero removes it.
  [[nodiscard]] ExprPtr without_negative_zero(const ExprPtr& expr) const;

  void add_filters(std::span<const ExprPtr> conjuncts);
  [[nodiscard]] ExprPtr lower(const ExprPtr& expr);
  // Nothing when no encoding can be fixed ahead: text that the scan builds, or over 64 bits.
  [[nodiscard]] std::optional<Operand> operand(const ExprPtr& expr, Use use);

  [[nodiscard]] const Scan& scan() const { return scan_; }

 private:
  // Text expressions as BIGINT expressions: each value's code in `encoding`.
  struct Ranked {
    std::vector<ExprPtr> exprs;
    Encoding encoding;
  };

  [[nodiscard]] ExprPtr add_leaf(Leaf leaf, const ExprPtr& source);
  [[nodiscard]] std::optional<Tabulation> tabulated(const ExprPtr& expr) const;
  [[nodiscard]] bool is_better_by_row(const Expr& expr, size_t column) const;
  [[nodiscard]] const Leaf* found_at(size_t input) const;
  // Puts the searches back.
  [[nodiscard]] ExprPtr as_written(const ExprPtr& expr) const;
  [[nodiscard]] ExprPtr lower_node(const ExprPtr& expr);
  [[nodiscard]] ExprPtr lower_text_test(const Expr& test);
  [[nodiscard]] std::optional<Ranked> rank_text(std::span<const ExprPtr> exprs);

  const Segment& segment_;
  const PlanningContext& context_;
  Scan scan_;
  std::vector<ExprPtr> column_leaves_;
  std::vector<size_t> filtered_;  // The inputs that filters read.
};

}  // namespace sluice::physical
