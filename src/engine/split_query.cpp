#include "engine/split_query.h"

#include "base/error.h"
#include "exec/aggregate/aggregate.h"
#include "exec/executor.h"
#include "exec/spill/partitioning.h"
#include "logical/columns.h"

namespace sluice::engine {
namespace {

// A fragment as a plan of its own, whose outputs are the columns that its node's reader needs.
struct FragmentRun {
  FragmentRun(logical::Plan whole, const Fragment& fragment, std::optional<Shuffle> shuffle,
              Session& session)
      : database(*session.database),
        plan(cut_out(std::move(whole), fragment, shuffle, database.workers)),
        dispatcher(exec::Mode::Run, database.router, database.workers),
        execution(plan, dispatcher, database.tables, database.workers) {}

  // A shuffle's keys are further outputs.
  static logical::Plan cut_out(logical::Plan own, const Fragment& fragment,
                               std::optional<Shuffle> shuffle, Workers& workers) {
    const std::vector<logical::NodePtr*> nodes = number_nodes(own);
    const logical::Node& node = **nodes.at(fragment.node);
    own.outputs.clear();
    for (const logical::TypedColumn& column : logical::needed_columns(node))
      own.outputs.push_back({"rows", column.input()});
    if (shuffle) {
      const auto keys = exec::spill::partition_keys(**nodes.at(shuffle->reader));
      for (const ExprPtr& key : keys.at(shuffle->side)) own.outputs.push_back({"key", key});
    }
    logical::NodePtr& top = *nodes.at(fragment.limit.value_or(fragment.node));
    if (fragment.limit) top->needed = top->inputs.front()->needed = node.needed;
    supply_rows(own, nodes, fragment.supplies, workers);
    logical::NodePtr root = std::move(top);
    own.subqueries.resize(fragment.subqueries);
    own.root = std::move(root);
    return own;
  }

  [[nodiscard]] exec::Report finish() {
    exec::Report report = std::move(dispatcher).finish();
    database.router.end_statement();
    return report;
  }

  Database& database;
  logical::Plan plan;
  exec::Dispatcher dispatcher;
  exec::Execution execution;
};

// By the columns that follow those of the schema.
std::vector<TablePtr> in_buckets(const Schema& schema, std::span<const Segment> segments,
                                 u32 buckets, Workers& workers) {
  std::vector<std::vector<Segment>> divided(buckets);
  for (const Segment& segment : segments) {
    exec::Chunk chunk{.rows = segment.rows};
    std::vector<ExprPtr> keys;
    for (size_t at = schema.size(); at < segment.columns.size(); ++at) {
      chunk.columns.push_back({at, segment.columns[at]});
      keys.push_back(make_input(at, segment.columns[at]->encoding().type));
    }
    const std::vector<exec::RowNumbers> lists =
        run_to_end(exec::spill::partition_rows(chunk, keys, buckets, 0, workers));
    workers.for_each(buckets, [&](size_t bucket, unsigned) {
      const Buffer<u32>& rows = *lists[bucket];
      if (rows.empty()) return;
      Workers this_thread(1);
      Segment& own = divided[bucket].emplace_back(Segment{static_cast<u32>(rows.size())});
      for (const ColumnPtr& column : std::span(segment.columns).first(schema.size())) {
        const ColumnPtr taken = run_to_end(gather(*column, rows, false, this_thread));
        own.columns.push_back(run_to_end(with_short_dictionary(taken, this_thread)));
      }
    });
  }
  std::vector<TablePtr> tables;
  for (std::vector<Segment>& own : divided) tables.push_back(make_table(schema, std::move(own)));
  return tables;
}

physical::Merger merged(const exec::GroupQuery& query, std::span<const physical::Wire> partials) {
  physical::Merger merger(query.grouping);
  for (const physical::Wire& partial : partials) merger.add(partial);
  return merger;
}

}  // namespace

SplitQuery::SplitQuery(const Statements& request, const Catalog& catalog)
    : script_(request.sql, request.parameters), catalog_(catalog) {
  if (script_.size() != 1)
    fail(ErrorKind::Unsupported, "a cluster runs one statement at a time, not {}", script_.size());
  const sql::Statement statement = bind();
  if (std::holds_alternative<sql::Describe>(statement) ||
      std::holds_alternative<sql::ShowTables>(statement))
    return;
  if (std::holds_alternative<sql::Summarize>(statement))
    fail(ErrorKind::Unsupported, "SUMMARIZE is not supported on a cluster");
  if (std::holds_alternative<sql::CopyTo>(statement))
    fail(ErrorKind::Unsupported, "COPY is not supported on a cluster");
  if (std::holds_alternative<sql::Insert>(statement))
    fail(ErrorKind::Unsupported, "INSERT is not supported on a cluster");
  if (std::holds_alternative<sql::Change>(statement))
    fail(ErrorKind::Unsupported, "UPDATE, DELETE and ALTER are not supported on a cluster");
  is_explain_ = std::holds_alternative<sql::Explain>(statement);
  if (!std::holds_alternative<sql::Select>(statement) && !is_explain_)
    fail(ErrorKind::Unsupported, "on a cluster, use register and unregister for CREATE and DROP");

  logical::Plan own = plan();
  steps_ = steps_of(own, catalog);
  const std::vector<logical::NodePtr*> nodes = number_nodes(own);
  for (logical::Subquery& subquery : own.subqueries) {
    const auto place =
        static_cast<size_t>(std::ranges::find(nodes, &subquery.plan) - nodes.begin());
    subqueries_.push_back(subquery.plan ? std::optional(place) : std::nullopt);
  }
}

sql::Statement SplitQuery::bind() const {
  const auto refuse_files = [](const FileRequest&) -> TablePtr {
    fail(ErrorKind::Unsupported, "a cluster reads files only as a table that has been registered");
  };
  return script_.bind(0, {catalog_, refuse_files});
}

logical::Plan SplitQuery::plan() const {
  sql::Statement statement = bind();
  logical::Plan own = std::move(is_explain_ ? std::get<sql::Explain>(statement).query
                                            : std::get<sql::Select>(statement).query);
  Workers this_thread(1);
  optimizer::optimize(own, this_thread, {.estimates_all = true});
  return own;
}

Result SplitQuery::run_whole(Session& session) const {
  return run_to_end(run_bound(bind(), session));
}

SplitQuery::Rows SplitQuery::rows(const Fragment& fragment, u64 rows_before,
                                  std::optional<Shuffle> shuffle, Session& session) const {
  session.database->router.end_statement();
  FragmentRun run(plan(), fragment, shuffle, session);
  if (fragment.limit) {
    const u64 wanted = run.plan.root->as<logical::Limit>()->wanted().value();
    run.plan.root->op = logical::Limit{wanted - std::min(wanted, rows_before)};
  }
  std::vector<Segment> segments = run_to_end(exec::plan_to_segments(run.plan, run.execution));
  Schema schema = run.plan.schema();
  schema.resize(run.plan.root->needed.size());
  if (shuffle)
    return {in_buckets(schema, segments, shuffle->buckets, run.database.workers), run.finish()};
  return {{make_table(std::move(schema), std::move(segments))}, run.finish()};
}

Result SplitQuery::groups(const Fragment& fragment, Session& session) const {
  session.database->router.end_statement();
  FragmentRun run(plan(), fragment, {}, session);
  physical::Wire wire =
      run_to_end(exec::plan_to_partial_groups(run.plan, run.execution)).to_partial(false);
  return result_of(std::move(wire), run.finish());
}

Result SplitQuery::merge(size_t node, std::span<const physical::Wire> partials,
                         bool settles_distinct) const {
  logical::Plan own = plan();
  const exec::GroupQuery query = exec::GroupQuery::of(**number_nodes(own).at(node));
  return result_of(merged(query, partials).to_partial(settles_distinct));
}

TablePtr SplitQuery::conclude(const Fragment& fragment, std::span<const physical::Wire> partials,
                              Session& session) const {
  FragmentRun run(plan(), fragment, {}, session);
  run_to_end(exec::run_subqueries(run.plan, run.execution));
  const exec::GroupQuery query = exec::SortedSlice::at(*run.plan.root).groups();
  exec::RowList rows(query.candidates_among(merged(query, partials).finish()));
  run_to_end(query.sort(rows, run.database.workers));
  std::vector<ExprPtr> columns = exec::exprs_of(run.plan.outputs);
  query.to_positions(columns);
  return make_table(run.plan.schema(),
                    run_to_end(exec::evaluate_to_segments(rows, columns, run.database.workers)));
}

Result SplitQuery::finish(std::span<const Supply> supplies, Session& session) const {
  Database& database = *session.database;
  logical::Plan own = plan();
  supply_rows(own, number_nodes(own), supplies, database.workers);
  exec::Dispatcher dispatcher(is_explain_ ? exec::Mode::Explain : exec::Mode::Run, database.router,
                              database.workers);
  exec::Execution execution(own, dispatcher, database.tables, database.workers);
  io::Rows rows = run_to_end(exec::plan_to_rows(own, execution));
  exec::Report report = std::move(dispatcher).finish();
  if (is_explain_) rows = report.as_rows();
  return Result(std::make_shared<Result::Data>(
      Result::Data{std::make_shared<io::Rows>(std::move(rows)), std::move(report), is_explain_}));
}

physical::Wire read_wire(ArrowArrayStream* stream, Workers& workers) {
  const TablePtr table = io::import_arrow(stream, workers);
  physical::Wire wire{table->schema()};
  for (const Field& field : wire.schema) wire.batch.columns.emplace_back(field.type, 0);
  for (const Segment& segment : table->scan({}, workers)) {
    wire.batch.rows += segment.rows;
    for (size_t column = 0; column < segment.columns.size(); ++column) {
      if (segment.columns[column])
        wire.batch.columns[column].append(segment.columns[column]->decode(0, segment.rows));
    }
  }
  return wire;
}

Result result_of(physical::Wire wire, exec::Report report) {
  // In pieces, because the text of one Arrow array must stay under 2 GiB.
  constexpr size_t kBatchRows = size_t{1} << 15;
  io::Rows rows{std::move(wire.schema)};
  for (size_t first = 0; first < wire.batch.rows; first += kBatchRows) {
    Batch& batch = rows.batches.emplace_back(Batch{std::min(kBatchRows, wire.batch.rows - first)});
    for (const Vector& column : wire.batch.columns)
      batch.columns.push_back(column.slice(first, batch.rows));
  }
  return Result(std::make_shared<Result::Data>(
      Result::Data{std::make_shared<io::Rows>(std::move(rows)), std::move(report)}));
}

}  // namespace sluice::engine
