#pragma once

#include "optimizer/estimator.h"

namespace sluice::optimizer {

struct Context {
  logical::Plan& plan;
  Statistics& statistics;
  Estimator& estimator;
};

// Copies a shared plan to its readers, if it has one or costs less to run again than to keep.
void inline_ctes(Context& context);
// Drops what nothing reads, and notes in each node what its reader needs.
void prune_columns(Context& context);
// Writes computed columns into the expressions that read them, so that one scan serves all.
void inline_projections(Context& context);
// (a AND b) OR (a AND c) becomes a AND (b OR c).
void factor_or(Context& context);
// Makes a plain join of a dependent one, if its conditions can move up to it.
void pull_up_correlations(Context& context);
// Makes a plain join of any dependent one.
void decorrelate(Context& context);
// `row_number() <= k` first drops the rows that cannot be among their partition's k best.
void top_k_by_group(Context& context);
// An aggregate over whole partitions needs no sort.
void window_to_grouping(Context& context);
// A scan gives a field of a struct as a column of its own.
void read_fields(Context& context);
void push_filters(Context& context);
// A left join whose key on the right must be NULL wants only the rows without a match.
void left_to_anti(Context& context);
// sum(CASE WHEN c THEN x END) becomes sum(x) FILTER (c), which computes nothing.
void case_to_filter(Context& context);
// An OR over both sides of a join may say something of each side alone.
void imply_filters(Context& context);
// A shared plan need only give the rows that some reader keeps.
void filter_ctes(Context& context);
// ORDER BY with LIMIT goes into each branch of a union too.
void push_limits(Context& context);
void order_joins(Context& context);
// A filter on one side's key holds for the other side's.
void transfer_filters(Context& context);
// Of a join that is not inner: which side is indexed, and which runs first.
void choose_sides(Context& context);
// Groups come in an order that depends on the back end, so their keys must break ties.
void keep_order(Context& context);

// Of each node that has no estimate yet.
void estimate_all(Context& context);

// Filters the node's rows, as near to the tables as the conditions can go.
void push_down(logical::NodePtr& node, std::vector<ExprPtr> conditions, Statistics& statistics);

}  // namespace sluice::optimizer
