// Aggregates of one list's items, as in list_sum(x) and list_aggregate(x, 'sum').
#pragma once

#include "base/word_list.h"

namespace sluice::nested {

inline constexpr WordList kListAggregators{
    "list_aggregate list_aggr array_aggregate array_aggr aggregate"};

// Each is "list_" and the name of an aggregate.
inline constexpr WordList kListAggregates{
    "list_count list_sum list_avg list_min list_max list_first list_last list_any_value "
    "list_bool_and list_bool_or list_string_agg list_histogram list_product list_bit_and "
    "list_bit_or list_bit_xor list_var_samp list_var_pop list_stddev_samp list_stddev_pop "
    "list_sem"};
inline constexpr WordList kListStatistics{
    "list_median list_mode list_mad list_entropy list_skewness list_kurtosis list_kurtosis_pop "
    "list_approx_count_distinct"};

// The aggregates that an expression computes. For any other, the binder unnests the list in a
// subquery.
inline constexpr WordList kListTotalNames{
    "count sum avg mean min max first arbitrary last any_value bool_and bool_or string_agg "
    "group_concat listagg histogram list array_agg product bit_and bit_or bit_xor "
    "var_samp var_pop variance stddev stddev_samp stddev_pop sem"};

}  // namespace sluice::nested
