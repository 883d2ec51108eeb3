// What a query may do with a column that a reader made of text. A doubtful one is text that must
// not be compared or computed with, and one that was taken for dates can be had as it was written.
#pragma once

#include <functional>
#include <span>

#include "sql/binder/calls/type_rules.h"
#include "sql/parser/syntax.h"

namespace sluice::sql {

[[nodiscard]] inline bool is_doubtful(const OriginPtr& origin) {
  return origin && !origin->doubt.empty();
}
// For a value that is compared or sorted.
void refuse_doubt(const OriginPtr& origin, size_t offset);
// For the arguments of an aggregate or a window function. Gives the origin of its result.
OriginPtr check_aggregated(const syntax::Node& call, std::span<const Operand> args);

// Applies an operator or a function, which `build` does for arguments without an origin.
[[nodiscard]] Operand apply_with_origins(
    const syntax::Node& node, std::span<const Operand> args,
    const std::function<Operand(std::span<const Operand>)>& build);

}  // namespace sluice::sql
