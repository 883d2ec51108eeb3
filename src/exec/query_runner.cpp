#include "exec/query_runner.h"

#include <algorithm>

#include "base/error.h"
#include "exec/aggregate/arg_extremes.h"
#include "exec/dispatch/search.h"
#include "exec/join/join.h"
#include "exec/row_error.h"
#include "exec/scan/text_predicates.h"
#include "exec/sort_and_limit.h"
#include "exec/window/windows.h"
#include "function/evaluate.h"
#include "physical/merge/merger.h"
#include "physical/selection.h"
#include "physical/simplify.h"
#include "physical/tabulate.h"

namespace sluice::exec {
namespace {

bool is_plain_copy(const sql::Query& query) {
  return !query.filter && !query.grouped && !physical::arranges(query) && query.joined.empty() &&
         std::ranges::all_of(
             query.outputs, [](const sql::Output& output) { return output.expr->op == Op::Input; });
}

std::vector<size_t> sure_keys(const sql::Query& query) {
  if (query.filter) return {};
  std::vector<ExprPtr> keys = query.keys;
  const auto distinct = std::ranges::find_if(query.aggregates, [](const AggregateCall& aggregate) {
    return aggregate.distinct && !aggregate.filter;
  });
  if (distinct != query.aggregates.end()) keys.push_back(distinct->argument);
  std::vector<size_t> columns;
  for (const ExprPtr& key : keys) {
    if (key->op == Op::Input) columns.push_back(key->index);
  }
  return columns;
}

Segment copy_of_outputs(const Segment& segment, const sql::Query& plain_copy) {
  Segment copy{.rows = segment.rows};
  for (const sql::Output& output : plain_copy.outputs)
    copy.columns.push_back(segment.columns[output.expr->index]);
  return copy;
}

bool shares_stored_columns(const sql::Query& query) {
  return query.table && is_plain_copy(query) &&
         dynamic_cast<io::FileTable*>(query.table.get()) == nullptr;
}

// Only those rows of a union's branch that its reader may want.
sql::Query rows_for_reader(const std::shared_ptr<const sql::Query>& branch,
                           const sql::Query& reader, std::optional<u64> wanted) {
  if (!reader.filter && !wanted) return *branch;
  sql::Query query{.subquery = branch, .filter = reader.filter, .limit = wanted};
  if (wanted) query.order = reader.order;
  for (const sql::Output& output : branch->outputs)
    query.outputs.push_back({output.name, make_input(query.outputs.size(), output.expr->type)});
  return physical::simplify(std::move(query));
}

// A few rows must not keep all of a streamed segment in memory.
Task<SegmentRows> without_other_rows(SegmentRows part, Workers& workers) {
  if (part.size() > part.segment.rows / 4) co_return part;
  std::vector<ExprPtr> inputs;
  Segment copy{static_cast<u32>(part.size()), std::vector<ColumnPtr>(part.segment.columns.size())};
  for (size_t index = 0; index < copy.columns.size(); ++index) {
    const ColumnPtr& column = part.segment.columns[index];
    if (column) inputs.push_back(make_input(index, column->encoding().type));
  }
  std::vector<SegmentRows> one;
  one.push_back(std::move(part));
  const RowList rows(std::move(one));
  const std::vector<Segment> copied = co_await evaluate_to_segments(rows, inputs, workers);
  for (size_t at = 0; at < inputs.size() && !copied.empty(); ++at) {
    copy.columns[inputs[at]->index] = copied.front().columns[at];
  }
  co_return SegmentRows{std::move(copy)};
}

// What `make` plans, once the context holds each long evaluation that it asks for.
template <typename Plan>
Task<Plan> plan_on(physical::PlanningContext& context, const std::function<Plan()>& make) {
  context.evaluated.emplace();
  while (true) {
    physical::NeedsEvaluation wanted;
    try {
      Plan made = make();
      context.evaluated.reset();
      co_return made;
    } catch (const physical::NeedsEvaluation& thrown) {
      wanted = thrown;
    }
    physical::EvaluatedAhead values = co_await physical::evaluate_ahead(wanted, *context.workers);
    context.evaluated->push_back(std::move(values));
  }
}

}  // namespace

Schema schema_of(const sql::Query& query) {
  Schema schema;
  for (const sql::Output& output : query.outputs)
    schema.push_back({output.name, output.expr->type, {}, output.origin});
  return schema;
}

void require_supported(const sql::Query& query) {
  for (const size_t column : physical::source_columns(query)) {
    const Field& field = query.table->schema()[column];
    if (field.unsupported.empty()) continue;
    fail(field.origin ? ErrorKind::File : ErrorKind::Unsupported,
         "{}; queries that leave it out work", explain_unsupported(field));
  }
}

Task<io::Rows> QueryRunner::to_rows(const sql::Query& query) {
  const std::vector<ExprPtr> outputs = exprs_of(query.outputs);
  if (query.grouped && !physical::arranges(query)) {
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
  SegmentSource source = co_await read_source(query, /*at_once=*/true);
  std::vector<Segment> segments;
  while (const std::optional<Segment> segment = source.next()) {
    segments.push_back(copy_of_outputs(*segment, query));
    dispatcher_.record_copy(segment->rows);
  }
  co_return join_segments(std::move(segments), workers_);
}

// The query still filters, sorts and slices what this gives.
Task<std::vector<Segment>> QueryRunner::read_branches(const sql::Query& query) {
  // Up to here, joining segments costs less than planning and launching each.
  constexpr u64 kMostRowsToJoin = u64{1} << 16;
  std::optional<u64> wanted = query.grouped ? std::nullopt : rows_wanted(query);
  std::vector<Segment> segments;
  u64 rows = 0;
  for (const std::shared_ptr<const sql::Query>& branch : query.branches) {
    if (wanted == 0) break;
    const bool is_shared = shares_stored_columns(*branch);
    std::vector<Segment> found;
    if (is_shared) {
      for (const Segment& segment :
           branch->table->scan(physical::source_columns(*branch), workers_))
        found.push_back(copy_of_outputs(segment, *branch));
    } else {
      const sql::Query narrowed = rows_for_reader(branch, query, wanted);
      found = co_await to_segments(narrowed);
    }
    const bool fills_limit = wanted && query.order.empty() && !(is_shared && query.filter);
    for (Segment& segment : found) {
      rows += segment.rows;
      if (fills_limit) *wanted -= std::min<u64>(*wanted, segment.rows);
      segments.push_back(std::move(segment));
    }
  }
  if (rows <= kMostRowsToJoin) segments = join_segments(std::move(segments), workers_);
  co_return segments;
}

Task<SegmentSource> QueryRunner::read_windows(const sql::Query& query) {
  std::vector<Segment> segments = co_await to_segments(*query.subquery);
  if (dispatcher_.only_explains()) segments.clear();
  dispatcher_.announce_if_forced("a window function", "it sorts its rows");
  segments = co_await window::add_columns(query.windows, std::move(segments), workers_);
  Schema schema;
  for (const WindowCall& window : query.windows) schema.push_back({"window", window.call.type});
  std::ranges::move(schema_of(*query.subquery), std::back_inserter(schema));
  dispatcher_.begin_scan(nullptr, std::move(schema), false,
                         {"Window functions were computed on the CPU before this scan."});
  co_return SegmentSource(std::move(segments));
}

Task<sql::Query> QueryRunner::resolve_joins(const sql::Query& query) {
  std::vector<join::Source> sources;
  for (const sql::Joined& joined : query.joined) {
    const sql::Query& rows = *joined.rows;
    join::Source& source = sources.emplace_back();
    if (!rows.table || !is_plain_copy(rows)) {
      source.segments = co_await to_segments(rows);
      continue;
    }
    require_supported(rows);
    source.table = rows.table.get();
    source.kept = tables_.note_scan(*rows.table);
    for (const Segment& segment : rows.table->scan(physical::source_columns(rows), workers_))
      source.segments.push_back(copy_of_outputs(segment, rows));
  }
  co_return co_await join::resolve(query, std::move(sources), tables_.lookups(), workers_);
}

Task<SegmentSource> QueryRunner::read_source(const sql::Query& query, bool at_once) {
  if (const auto* const joined = dynamic_cast<const join::JoinedTable*>(query.table.get())) {
    dispatcher_.begin_scan(joined->origin, joined->schema(), joined->kept, joined->reasons());
    if (joined->pairings != 0)
      dispatcher_.announce_if_forced("a join", "it is no lookup by one key");
    co_return SegmentSource(joined->segments);
  }
  if (!query.branches.empty()) {
    std::vector<Segment> segments = co_await read_branches(query);
    dispatcher_.begin_scan(nullptr, schema_of(*query.branches.front()), false);
    co_return SegmentSource(std::move(segments));
  }
  if (!query.windows.empty()) co_return co_await read_windows(query);
  if (query.subquery) {
    std::vector<Segment> segments = co_await to_segments(*query.subquery);
    dispatcher_.begin_scan(nullptr, schema_of(*query.subquery), false);
    co_return SegmentSource(std::move(segments));
  }
  if (!query.table) {
    dispatcher_.begin_scan(nullptr, {}, false);
    co_return SegmentSource(std::vector(1, Segment{.rows = 1}));
  }
  require_supported(query);
  std::vector<size_t> columns = physical::source_columns(query);
  auto* const files = dynamic_cast<io::FileTable*>(query.table.get());
  const bool kept = tables_.note_scan(*query.table) &&
                    (files == nullptr || tables_.has_room_to_keep(*files, columns));
  dispatcher_.begin_scan(query.table.get(), query.table->schema(), kept);
  if (kept || files == nullptr) co_return SegmentSource(query.table->scan(columns, workers_));

  // Files are loaded and kept only by their second scan, since many never have one.
  // An explanation describes one program, and a GPU wants few launches.
  SegmentSource::Request request{
      .columns = std::move(columns),
      .filter = query.filter,
      .keys = sure_keys(query),
      .at_once = at_once || dispatcher_.explains() || dispatcher_.forces_gpu()};
  if (!request.at_once) request.predicates = text_predicates_for(query);
  if (!request.at_once && !query.grouped && query.order.empty())
    request.wanted = rows_wanted(query);
  SegmentSource source(*files, std::move(request), workers_);
  dispatcher_.record_skipped(source.skipped_rows());
  co_return source;
}

Task<RowList> QueryRunner::to_row_list(const sql::Query& query) {
  if (!query.joined.empty()) {
    const sql::Query resolved = co_await resolve_joins(query);
    co_return co_await to_row_list(resolved);
  }
  std::optional<RowList> rows;
  if (query.grouped) {
    std::vector<Batch> pieces = co_await group_rows(query);
    rows.emplace(co_await join_batches(std::move(pieces), workers_));
  } else {
    SegmentSource segments = co_await read_source(query);
    rows = co_await select(query.filter, query.order, rows_wanted(query), std::move(segments));
  }
  co_await arrange(query, *rows, workers_);
  co_return std::move(*rows);
}

Task<std::vector<Batch>> QueryRunner::group_rows(const sql::Query& query) {
  if (!query.joined.empty()) {
    const sql::Query resolved = co_await resolve_joins(query);
    co_return co_await group_rows(resolved);
  }
  std::optional<sql::Query> narrowed;
  if (query.table && !dispatcher_.only_explains() &&
      std::ranges::any_of(query.aggregates, &AggregateCall::is_arg_extreme))
    narrowed = co_await narrow_arg_extremes(query, *this);
  const sql::Query& own = narrowed ? *narrowed : query;
  GroupRunner runner(own, GroupRunner::Goal::Rows, dispatcher_, workers_);
  co_await group(own, runner);
  if (dispatcher_.only_explains()) co_return std::vector<Batch>(1);
  co_return co_await runner.take_rows();
}

Task<physical::Merger> QueryRunner::to_groups(const sql::Query& query) {
  GroupRunner runner(query, GroupRunner::Goal::PartialGroups, dispatcher_, workers_);
  co_await group(query, runner);
  co_return runner.take_partial_groups();
}

Task<physical::PlanningContext> QueryRunner::planning_context(
    const physical::SearchExtractor& extractor, const Segment& segment) {
  physical::PlanningContext context{.workers = &workers_};
  for (const physical::Search& search : extractor.searches()) {
    text::Index& index = segment.columns[search.column]->text_index(workers_);
    text::DocumentSetPtr matches = co_await find_matches(search, index, dispatcher_);
    context.found.push_back(physical::found_leaf(search, segment, std::move(matches)));
  }
  co_return context;
}

Task<RowList> QueryRunner::select(ExprPtr filter, std::span<const SortKey> order,
                                  std::optional<u64> wanted, SegmentSource segments) {
  std::vector<SegmentRows> parts;
  while (wanted != 0) {
    std::optional<Segment> next = segments.next();
    if (!next) break;
    Segment& segment = *next;
    physical::SearchExtractor extractor(segment);
    const ExprPtr searched = extractor.extract(filter);
    physical::PlanningContext context = co_await planning_context(extractor, segment);
    const std::function make = [&] {
      return physical::plan_selection(searched, order, wanted, segment, context);
    };
    const physical::SelectProgram program = co_await plan_on(context, make);
    SegmentRows& part = parts.emplace_back(SegmentRows{std::move(segment)});
    if (!filter && !program.limit && !dispatcher_.forces_gpu()) {
      dispatcher_.record_copy(part.segment.rows);
      continue;
    }
    physical::Selected selected = co_await dispatcher_.run(program);
    // A row after the last one wanted was never needed, whether or not a back end looked at it.
    const bool enough =
        program.rank.empty() && program.limit && selected.rows.size() == *program.limit;
    if (selected.failed_row && (!enough || *selected.failed_row <= selected.rows.back())) {
      throw_row_error(part.segment, *selected.failed_row, filter,
                      exprs_of<SortKey>({order.begin(), order.end()}));
    }
    if (wanted && order.empty()) *wanted -= selected.rows.size();
    part.rows = std::move(selected.rows);
    if (segments.is_streamed()) part = co_await without_other_rows(std::move(part), workers_);
  }
  if (dispatcher_.only_explains()) parts.clear();
  co_return RowList(std::move(parts));
}

Task<std::vector<Segment>> QueryRunner::compute_columns(ExprPtr filter,
                                                        std::span<const ExprPtr> columns,
                                                        Segment segment) {
  std::vector<Segment> one;
  one.push_back(std::move(segment));
  const RowList rows =
      co_await select(std::move(filter), {}, std::nullopt, SegmentSource(std::move(one)));
  co_return co_await evaluate_to_segments(rows, columns, workers_);
}

Task<Done> QueryRunner::group(const sql::Query& query, GroupRunner& runner) {
  SegmentSource segments = co_await read_source(query);
  const bool is_only_segment = runner.goal() == GroupRunner::Goal::Rows && segments.is_single();
  while (const std::optional<Segment> segment = segments.next()) {
    co_await group_segment(*segment, is_only_segment, runner);
    segments.note_groups(runner.most_merged());
  }
  co_return Done{};
}

Task<Done> QueryRunner::group_segment(const Segment& segment, bool is_only_segment,
                                      GroupRunner& runner) {
  const physical::Grouping& grouping = runner.grouping();
  physical::SearchExtractor extractor(segment);
  const physical::Grouping searched = extractor.extract(grouping);
  physical::PlanningContext context = co_await planning_context(extractor, segment);
  context.is_only_segment = is_only_segment;
  dispatcher_.narrow(context);
  const std::function make = [&] { return physical::plan_grouping(searched, segment, context); };
  std::optional<std::vector<physical::Pass>> passes = co_await plan_on(context, make);
  if (!passes) {
    dispatcher_.require_host(physical::why_not_codable(grouping, segment));
    const physical::SplitGrouping split = physical::split_grouping(grouping);
    const std::vector<Segment> computed =
        co_await compute_columns(grouping.filter, split.columns, segment);
    // One segment's rows make at most one, and stored columns always have an encoding.
    if (computed.empty()) co_return Done{};
    context.found.clear();
    passes = physical::plan_grouping(split.grouping, computed.front(), context);
  }
  if (const auto failed_row = co_await runner.add(passes.value(), is_only_segment))
    throw_row_error(segment, *failed_row, grouping.filter,
                    physical::split_grouping(grouping).columns);
  co_return Done{};
}

}  // namespace sluice::exec
