#pragma once

#include "function/aggregate.h"
#include "function/registry.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/parser/syntax.h"

namespace sluice::sql {

// `args` are the call's, and so end with its filter if it has one.
[[nodiscard]] AggregateCall call_aggregate(const syntax::Node& call, std::span<const Operand> args);
// A call's value, from the Input that stands for its aggregate.
[[nodiscard]] ExprPtr value_of_call(std::string_view name, std::span<const Operand> args,
                                    ExprPtr input);

[[nodiscard]] bool same_aggregate(const AggregateCall& a, const AggregateCall& b);

}  // namespace sluice::sql
