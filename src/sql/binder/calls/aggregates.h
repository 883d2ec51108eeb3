#pragma once

#include "base/word_list.h"
#include "sql/binder/calls/coercion.h"
#include "sql/parser/syntax.h"
#include "function/aggregate.h"

namespace sluice::sql {

inline constexpr WordList kAggregates{
    "count_star count sum avg min max mean median quantile_cont stddev stddev_samp stddev_pop "
    "variance var_samp var_pop covar_samp covar_pop corr arg_min arg_max argmin argmax min_by "
    "max_by"};

// `args` are the call's, and so end with its filter if it has one.
[[nodiscard]] AggregateCall call_aggregate(const syntax::Node& call, std::span<const Operand> args);
// A call's value, from the Input that stands for its aggregate.
[[nodiscard]] ExprPtr value_of_call(std::string_view name, std::span<const Operand> args,
                                    ExprPtr input);

[[nodiscard]] bool same_aggregate(const AggregateCall& a, const AggregateCall& b);

}  // namespace sluice::sql
