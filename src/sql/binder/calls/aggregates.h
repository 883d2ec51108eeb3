#pragma once

#include "function/registry.h"
#include "sql/binder/calls/coercion.h"
#include "sql/parser/syntax.h"
#include "sql/query.h"

namespace sluice::sql {

struct AggregateNames {
  [[nodiscard]] static bool contains(std::string_view name) {
    return find_aggregate(name) != nullptr;
  }
};
inline constexpr AggregateNames kAggregates;

// `args` are the call's, and so end with its filter if it has one.
[[nodiscard]] AggregateCall call_aggregate(const syntax::Node& call, std::span<const Operand> args);
// A call's value, from the Input that stands for its aggregate.
[[nodiscard]] ExprPtr value_of_call(std::string_view name, std::span<const Operand> args,
                                    ExprPtr input);

[[nodiscard]] bool same_aggregate(const AggregateCall& a, const AggregateCall& b);

}  // namespace sluice::sql
