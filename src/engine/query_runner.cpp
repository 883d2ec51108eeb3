#include "engine/query_runner.h"

#include <algorithm>
#include <stdexcept>

#include "base/error.h"
#include "engine/search.h"
#include "engine/sort.h"
#include "expr/evaluate.h"
#include "plan/lowering.h"
#include "plan/merger.h"
#include "plan/selection.h"
#include "plan/simplify.h"

namespace sluice::engine {
namespace {

template <typename Item>
std::vector<ExprPtr> exprs_of(const std::vector<Item>& items) {
  std::vector<ExprPtr> exprs;
  exprs.reserve(items.size());
  for (const Item& item : items) exprs.push_back(item.expr);
  return exprs;
}

// A back end reports only the row. Evaluating it again on the host gives the message.
[[noreturn]] void throw_row_error(const Segment& segment, u32 row, const ExprPtr& filter,
                                  std::span<const ExprPtr> others) {
  Batch batch{.rows = 1};
  for (const ColumnPtr& column : segment.columns)
    batch.columns.push_back(column ? column->decode(row, 1) : Vector());
  for (const ExprPtr& expr : plan::conjuncts_of(filter))
    std::ignore = evaluate_or_throw(*expr, batch);
  for (const ExprPtr& expr : others) std::ignore = evaluate_or_throw(*expr, batch);
  throw std::logic_error(fmt::format("row {} was reported to fail, but does not", row));
}

bool is_plain_copy(const sql::Query& query) {
  return !query.filter && !query.grouped && query.order.empty() && !query.limit &&
         query.offset == 0 && std::ranges::all_of(query.outputs, [](const sql::Output& output) {
           return output.expr->op == Op::Input;
         });
}

// How many rows the query needs from the start of its order.
std::optional<u64> rows_wanted(const sql::Query& query) {
  if (!query.limit || *query.limit > ~query.offset) return std::nullopt;
  return *query.limit + query.offset;
}

// Groups arrive in an order that depends on the back end, so their keys break any tie.
std::vector<sql::SortKey> total_order(const sql::Query& query) {
  std::vector<sql::SortKey> order = query.order;
  if (order.empty() && !query.limit && query.offset == 0) return order;
  for (size_t key = 0; key < query.keys.size(); ++key) {
    const ExprPtr input = make_input(key, query.keys[key]->type);
    const auto same = [&](const sql::SortKey& other) { return same_expr(other.expr, input); };
    if (std::ranges::none_of(order, same)) order.push_back({input});
  }
  return order;
}

// As in WHERE, an Error counts only in a row that no other conjunct drops.
Buffer<u32> rows_where(const ExprPtr& predicate, const Batch& batch) {
  std::vector<Vector> truths;
  for (const ExprPtr& conjunct : plan::conjuncts_of(predicate))
    truths.push_back(evaluate(*conjunct, batch));
  Buffer<u32> rows;
  for (u32 row = 0; row < batch.rows; ++row) {
    const auto fails = [row](const Vector& truth) { return truth.state(row) == State::Error; };
    const auto keeps = [&](const Vector& truth) {
      return fails(truth) || (truth.valid(row) && truth.integer(row) != 0);
    };
    if (!std::ranges::all_of(truths, keeps)) continue;
    rows.push_back(row);
    if (std::ranges::none_of(truths, fails)) continue;
    Batch one{.rows = 1};
    for (const Vector& column : batch.columns) one.columns.push_back(column.slice(row, 1));
    std::ignore = evaluate_or_throw(*predicate, one);
  }
  return rows;
}

}  // namespace

Schema schema_of(const sql::Query& query) {
  Schema schema;
  for (const sql::Output& output : query.outputs)
    schema.push_back({output.name, output.expr->type});
  return schema;
}

Task<io::Rows> QueryRunner::to_rows(const sql::Query& query) {
  const RowList rows = co_await result_rows(query);
  const std::vector<ExprPtr> outputs = exprs_of(query.outputs);
  std::vector<Batch> batches = co_await evaluate_to_batches(rows, outputs, workers_);
  co_return io::Rows{schema_of(query), std::move(batches)};
}

Task<std::vector<Segment>> QueryRunner::to_segments(const sql::Query& query) {
  const std::vector<ExprPtr> outputs = exprs_of(query.outputs);
  if (!is_plain_copy(query)) {
    const RowList rows = co_await result_rows(query);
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
    const std::vector<size_t> columns = plan::source_columns(query);
    for (const size_t column : columns) {
      const Field& field = schema[column];
      if (field.unsupported.empty()) continue;
      fail(ErrorKind::Unsupported,
           "column \"{}\" has the type {}, which is not supported; queries that leave it out work",
           field.name, field.unsupported);
    }
    segments = query.table->scan(columns, workers_);
  }
  dispatcher_.begin_scan(query.table.get(), std::move(schema),
                         query.table && tables_.note_scan(*query.table));
  co_return segments;
}

Task<RowList> QueryRunner::result_rows(const sql::Query& query) {
  std::vector<Segment> segments = co_await read_source(query);
  std::optional<RowList> rows;
  if (query.grouped) {
    Batch groups = co_await group(query, std::move(segments));
    std::optional<Buffer<u32>> kept;
    if (query.having) kept = rows_where(query.having, groups);
    rows.emplace(std::move(groups));
    if (kept) rows->reorder(std::move(*kept));
  } else {
    rows = co_await select(query.filter, query.order, rows_wanted(query), std::move(segments));
  }
  const std::vector<sql::SortKey> order = total_order(query);
  if (!order.empty() && rows_wanted(query) != 0) {
    const std::vector<ExprPtr> keys = exprs_of(order);
    Batch values = co_await evaluate_whole(*rows, keys, workers_);
    rows->reorder(co_await sort_rows(std::move(values), order,
                                     rows_wanted(query).value_or(rows->size()), workers_));
  }
  rows->slice(query.offset, query.limit);
  co_return std::move(*rows);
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

Task<Batch> QueryRunner::group(const sql::Query& query, std::vector<Segment> segments) {
  const plan::Grouping grouping{query.filter, query.keys, query.aggregates};
  plan::Merger merger(grouping);
  for (const Segment& segment : segments) {
    plan::SearchExtractor extractor(segment);
    const plan::Grouping searched = extractor.extract(grouping);
    const plan::Groundwork groundwork = co_await lay_groundwork(extractor, segment);
    std::optional<std::vector<plan::Pass>> passes =
        plan::plan_grouping(searched, segment, groundwork);
    if (!passes) {
      dispatcher_.require_host(plan::why_not_codable(grouping, segment));
      const plan::SplitGrouping split = plan::split_grouping(grouping);
      const std::vector<Segment> computed =
          co_await compute_columns(query.filter, split.columns, segment);
      // One segment's rows make at most one, and stored columns always have an encoding.
      if (computed.empty()) continue;
      passes = plan::plan_grouping(split.grouping, computed.front());
    }
    for (const plan::Pass& pass : passes.value()) {
      const plan::Groups groups = co_await dispatcher_.run(pass.program, &pass - passes->data());
      if (groups.failed_row) {
        throw_row_error(segment, *groups.failed_row, query.filter,
                        plan::split_grouping(grouping).columns);
      }
      merger.add(pass, groups);
    }
  }
  co_return dispatcher_.only_explains() ? Batch() : std::move(merger).finish();
}

}  // namespace sluice::engine
