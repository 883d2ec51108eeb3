#pragma once

#include "engine/group_runner.h"
#include "engine/row_list.h"
#include "engine/segment_source.h"
#include "engine/tables.h"
#include "plan/grouping.h"
#include "plan/merger.h"

namespace sluice::engine {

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
  Task<plan::Merger> to_groups(const sql::Query& query);

 private:
  Task<sql::Query> resolve_joins(const sql::Query& query);
  // `at_once` is as in `SegmentSource::Request`.
  Task<SegmentSource> read_source(const sql::Query& query, bool at_once = false);
  Task<std::vector<Segment>> read_branches(const sql::Query& query);
  Task<SegmentSource> read_windows(const sql::Query& query);
  Task<RowList> select(ExprPtr filter, std::span<const sql::SortKey> order,
                       std::optional<u64> wanted, SegmentSource segments);
  Task<plan::Groundwork> lay_groundwork(const plan::SearchExtractor& extractor,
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

}  // namespace sluice::engine
