#pragma once

#include "exec/aggregate/group_runner.h"
#include "exec/row_list.h"
#include "exec/scan/segment_source.h"
#include "exec/tables.h"
#include "physical/grouping.h"
#include "physical/merge/merger.h"

namespace sluice::exec {

// Runs a simplified query: plans each segment, dispatches its programs, merges what they find,
// and takes the last steps (HAVING, the final sort, the output columns) on the host.
// A query must outlive its task.
class QueryRunner {
 public:
  QueryRunner(Dispatcher& dispatcher, Tables& tables, Workers& workers)
      : dispatcher_(dispatcher), tables_(tables), workers_(workers) {}

  Task<io::Rows> to_rows(const sql::Query& query);
  Task<std::vector<Segment>> to_segments(const sql::Query& query);
  // Before the output columns are computed.
  Task<RowList> to_row_list(const sql::Query& query);
  // Before HAVING.
  Task<physical::Merger> to_groups(const sql::Query& query);

 private:
  Task<sql::Query> resolve_joins(const sql::Query& query);
  // `at_once` is as in `SegmentSource::Request`.
  Task<SegmentSource> read_source(const sql::Query& query, bool at_once = false);
  Task<std::vector<Segment>> read_branches(const sql::Query& query);
  Task<SegmentSource> read_windows(const sql::Query& query);
  Task<RowList> select(ExprPtr filter, std::span<const SortKey> order, std::optional<u64> wanted,
                       SegmentSource segments);
  Task<physical::PlanningContext> planning_context(const physical::SearchExtractor& extractor,
                                                   const Segment& segment);
  Task<std::vector<Batch>> group_rows(const sql::Query& query);
  Task<Done> group(const sql::Query& query, GroupRunner& runner);
  Task<Done> group_segment(const Segment& segment, bool is_only_segment, GroupRunner& runner);
  Task<std::vector<Segment>> compute_columns(ExprPtr filter, std::span<const ExprPtr> columns,
                                             Segment segment);

  Dispatcher& dispatcher_;
  Tables& tables_;
  Workers& workers_;
};

[[nodiscard]] Schema schema_of(const sql::Query& query);
// Throws if it reads a column of its table that has an unsupported type.
void require_supported(const sql::Query& query);

}  // namespace sluice::exec
