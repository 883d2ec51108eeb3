#pragma once

#include "sql/coercion.h"
#include "sql/query.h"
#include "sql/word_list.h"

namespace sluice::sql {

inline constexpr WordList kAggregates{
    "count_star count sum avg min max mean median quantile_cont stddev stddev_samp stddev_pop "
    "variance var_samp var_pop covar_samp covar_pop corr"};

// Without its filter.
[[nodiscard]] Aggregate call_aggregate(std::string_view name, std::span<const Operand> args,
                                       bool distinct);

[[nodiscard]] bool same_aggregate(const Aggregate& a, const Aggregate& b);

}  // namespace sluice::sql
