#include "engine/query_runner.h"

#include <algorithm>
#include <stdexcept>

#include "base/error.h"
#include "engine/arrange.h"
#include "engine/row_error.h"
#include "engine/search.h"
#include "expr/evaluate.h"
#include "plan/lowering.h"
#include "plan/merger.h"
#include "plan/selection.h"
#include "plan/simplify.h"

namespace sluice::engine {
namespace {

bool arranges(const sql::Query& query) {
  return !query.order.empty() || query.limit || query.offset != 0;
}

bool is_plain_copy(const sql::Query& query) {
  return !query.filter && !query.grouped && !arranges(query) &&
         std::ranges::all_of(
             query.outputs, [](const sql::Output& output) { return output.expr->op == Op::Input; });
}

}  // namespace

Schema schema_of(const sql::Query& query) {
  Schema schema;
  for (const sql::Output& output : query.outputs)
    schema.push_back({output.name, output.expr->type});
  return schema;
}

void require_supported(const sql::Query& query) {
  for (const size_t column : plan::source_columns(query)) {
    const Field& field = query.table->schema()[column];
    if (field.unsupported.empty()) continue;
    fail(ErrorKind::Unsupported,
         "column \"{}\" has the type {}, which is not supported; queries that leave it out work",
         field.name, field.unsupported);
  }
}

Task<io::Rows> QueryRunner::to_rows(const sql::Query& query) {
  const std::vector<ExprPtr> outputs = exprs_of(query.outputs);
  if (query.grouped && !arranges(query)) {
    std::vector<Batch> pieces = co_await group_rows(query);
    co_await evaluate_in_place(pieces, outputs, workers_);
    co_return io::Rows{schema_of(query), std::move(pieces)};
  }
  const RowList rows = co_await to_row_list(query);
  std::vector<Batch> batches = co_await evaluate_to_batches(rows, outputs, workers_);
  co_return io::Rows{schema_of(query), std::move(batches)};
}

Task<std::vector<Segment>> QueryRunner::to_segments(const sql::Query& query) {
  const std::vector<ExprPtr> outputs = exprs_of(query.outputs);
  if (!is_plain_copy(query)) {
    const RowList rows = co_await to_row_list(query);
    co_return co_await evaluate_to_segments(rows, outputs, workers_);
  }
  std::vector<Segment> segments = co_await read_source(query);
  for (Segment& segment : segments) {
    std::vector<ColumnPtr> columns;
    columns.reserve(outputs.size());
    for (const ExprPtr& output : outputs) columns.push_back(segment.columns[output->index]);
    segment.columns = std::move(columns);
    dispatcher_.record_copy(segment.rows);
  }
  co_return join_segments(std::move(segments), workers_);
}

Task<std::vector<Segment>> QueryRunner::read_source(const sql::Query& query) {
  std::vector<Segment> segments(1, Segment{.rows = 1});
  Schema schema;
  if (query.subquery) {
    segments = co_await to_segments(*query.subquery);
    schema = schema_of(*query.subquery);
  }
  if (query.table) {
    schema = query.table->schema();
    require_supported(query);
    segments = query.table->scan(plan::source_columns(query), workers_);
  }
  dispatcher_.begin_scan(query.table.get(), std::move(schema),
                         query.table && tables_.note_scan(*query.table));
  co_return segments;
}

Task<RowList> QueryRunner::to_row_list(const sql::Query& query) {
  std::optional<RowList> rows;
  if (query.grouped) {
    std::vector<Batch> pieces = co_await group_rows(query);
    rows.emplace(co_await join_batches(std::move(pieces), workers_));
  } else {
    std::vector<Segment> segments = co_await read_source(query);
    rows = co_await select(query.filter, query.order, rows_wanted(query), std::move(segments));
  }
  co_await arrange(query, *rows, workers_);
  co_return std::move(*rows);
}

Task<std::vector<Batch>> QueryRunner::group_rows(const sql::Query& query) {
  const std::vector<Segment> segments = co_await read_source(query);
  GroupRunner runner(query, GroupRunner::Goal::Rows, dispatcher_, workers_);
  for (const Segment& segment : segments) co_await group(segment, segments.size() == 1, runner);
  if (dispatcher_.only_explains()) co_return std::vector<Batch>(1);
  co_return co_await runner.take_rows();
}

Task<plan::Merger> QueryRunner::to_groups(const sql::Query& query) {
  const std::vector<Segment> segments = co_await read_source(query);
  GroupRunner runner(query, GroupRunner::Goal::PartialGroups, dispatcher_, workers_);
  for (const Segment& segment : segments) co_await group(segment, false, runner);
  co_return runner.take_partial_groups();
}

Task<plan::Groundwork> QueryRunner::lay_groundwork(const plan::SearchExtractor& extractor,
                                                   const Segment& segment) {
  plan::Groundwork groundwork{.workers = &workers_};
  for (const plan::Search& search : extractor.searches()) {
    text::Index& index = segment.columns[search.column]->text_index(workers_);
    text::DocumentSetPtr matches = co_await find_matches(search, index, dispatcher_);
    groundwork.found.push_back(plan::found_leaf(search, segment, std::move(matches)));
  }
  co_return groundwork;
}

Task<RowList> QueryRunner::select(ExprPtr filter, std::span<const sql::SortKey> order,
                                  std::optional<u64> wanted, std::vector<Segment> segments) {
  std::vector<SegmentRows> parts;
  for (Segment& segment : segments) {
    if (wanted == 0) break;
    plan::SearchExtractor extractor(segment);
    const ExprPtr searched = extractor.extract(filter);
    const plan::Groundwork groundwork = co_await lay_groundwork(extractor, segment);
    const plan::SelectProgram program =
        plan::plan_selection(searched, order, wanted, segment, groundwork);
    SegmentRows& part = parts.emplace_back(SegmentRows{std::move(segment)});
    if (!filter && !program.limit && !dispatcher_.forces_gpu()) {
      dispatcher_.record_copy(part.segment.rows);
      continue;
    }
    plan::Selected selected = co_await dispatcher_.run(program);
    // A row after the last one wanted was never needed, whether or not a back end looked at it.
    const bool enough =
        program.rank.empty() && program.limit && selected.rows.size() == *program.limit;
    if (selected.failed_row && (!enough || *selected.failed_row <= selected.rows.back())) {
      throw_row_error(part.segment, *selected.failed_row, filter,
                      exprs_of<sql::SortKey>({order.begin(), order.end()}));
    }
    if (wanted && order.empty()) *wanted -= selected.rows.size();
    part.rows = std::move(selected.rows);
  }
  if (dispatcher_.only_explains()) parts.clear();
  co_return RowList(std::move(parts));
}

Task<std::vector<Segment>> QueryRunner::compute_columns(ExprPtr filter,
                                                        std::span<const ExprPtr> columns,
                                                        Segment segment) {
  std::vector<Segment> one;
  one.push_back(std::move(segment));
  const RowList rows = co_await select(std::move(filter), {}, std::nullopt, std::move(one));
  co_return co_await evaluate_to_segments(rows, columns, workers_);
}

Task<Done> QueryRunner::group(const Segment& segment, bool is_only_segment, GroupRunner& runner) {
  const plan::Grouping& grouping = runner.grouping();
  plan::SearchExtractor extractor(segment);
  const plan::Grouping searched = extractor.extract(grouping);
  plan::Groundwork groundwork = co_await lay_groundwork(extractor, segment);
  groundwork.is_only_segment = is_only_segment;
  dispatcher_.narrow(groundwork);
  std::optional<std::vector<plan::Pass>> passes =
      plan::plan_grouping(searched, segment, groundwork);
  if (!passes) {
    dispatcher_.require_host(plan::why_not_codable(grouping, segment));
    const plan::SplitGrouping split = plan::split_grouping(grouping);
    const std::vector<Segment> computed =
        co_await compute_columns(grouping.filter, split.columns, segment);
    // One segment's rows make at most one, and stored columns always have an encoding.
    if (computed.empty()) co_return Done{};
    groundwork.found.clear();
    passes = plan::plan_grouping(split.grouping, computed.front(), groundwork);
  }
  if (const auto failed_row = co_await runner.add(passes.value(), is_only_segment))
    throw_row_error(segment, *failed_row, grouping.filter, plan::split_grouping(grouping).columns);
  co_return Done{};
}

}  // namespace sluice::engine
