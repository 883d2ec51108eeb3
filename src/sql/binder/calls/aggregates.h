#pragma once

#include "function/aggregate.h"
#include "function/registry.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/parser/syntax.h"

namespace sluice::sql {

// Gives the Input that stands for an aggregate, in a grouping or over a window.
using AggregatePlacer = std::function<ExprPtr(AggregateCall)>;

// The value of a call, which may need several aggregates. `args` end with its filter if it has one.
[[nodiscard]] ExprPtr value_of_aggregate(const syntax::Node& call, std::span<const Operand> args,
                                         const AggregatePlacer& place,
                                         const std::function<ExprPtr()>& row_number,
                                         bool gives_rows = false);

[[nodiscard]] bool same_aggregate(const AggregateCall& a, const AggregateCall& b);

}  // namespace sluice::sql
