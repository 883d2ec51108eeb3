#include "exec/row_error.h"

#include <fmt/format.h>

#include <stdexcept>

#include "function/evaluate.h"
#include "physical/lowering.h"

namespace sluice::exec {

void throw_row_error(const Segment& segment, u32 row, const ExprPtr& filter,
                     std::span<const ExprPtr> others) {
  Batch batch{.rows = 1};
  for (size_t column = 0; column < segment.columns.size(); ++column)
    batch.columns.push_back(segment.columns[column] ? segment.decode(column, {&row, 1}) : Vector());
  for (const ExprPtr& expr : physical::conjuncts_of(filter))
    std::ignore = evaluate_or_throw(*expr, batch);
  for (const ExprPtr& expr : others) std::ignore = evaluate_or_throw(*expr, batch);
  throw std::logic_error(fmt::format("row {} was reported to fail, but does not", row));
}

}  // namespace sluice::exec
