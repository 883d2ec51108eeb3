#include "engine/split_query.h"

#include <fmt/format.h>

#include "base/error.h"
#include "exec/query_runner.h"
#include "exec/sort_and_limit.h"
#include "physical/simplify.h"

namespace sluice::engine {
namespace {

std::string column_name(size_t input) { return fmt::format("column{}", input); }

// What the last steps read: columns of the table, or keys and aggregates.
std::vector<ExprPtr> inputs_of_last_steps(const sql::Query& query) {
  std::vector<size_t> used;
  for (const SortKey& key : exec::total_order(query)) collect_inputs(key.expr, used);
  for (const sql::Output& output : query.outputs) collect_inputs(output.expr, used);
  const auto type_of = [&](size_t input) {
    if (!query.grouped) return query.table->schema()[input].type;
    const size_t keys = query.keys.size();
    return input < keys ? query.keys[input]->type : query.aggregates[input - keys].type;
  };
  std::vector<ExprPtr> inputs;
  for (const size_t input : used) inputs.push_back(make_input(input, type_of(input)));
  return inputs;
}

// Keeps whatever rows the whole query may want. Without a limit, sorting them would be in vain.
sql::Query for_one_part(sql::Query query, u64 rows_before) {
  query.limit = exec::rows_wanted(query);
  query.offset = 0;
  if (query.limit) *query.limit -= std::min(*query.limit, rows_before);
  if (!query.limit) query.order.clear();
  return query;
}

physical::Wire wire_of(const exec::RowList& rows, std::span<const ExprPtr> inputs,
                       Workers& workers) {
  Batch values = run_to_end(exec::evaluate_whole(rows, inputs, workers));
  physical::Wire wire{.batch = {.rows = values.rows}};
  for (size_t index = 0; index < inputs.size(); ++index)
    wire.add(column_name(inputs[index]->index), std::move(values.columns[index]));
  // Arrow IPC does not keep the length of a table without columns.
  if (inputs.empty()) wire.add("row", Vector::nulls(TypeId::BigInt, values.rows));
  return wire;
}

physical::Merger merged(const sql::Query& query, std::span<const physical::Wire> partials) {
  physical::Merger merger(physical::grouping_of(query));
  for (const physical::Wire& partial : partials) merger.add(partial);
  return merger;
}

}  // namespace

SplitQuery::SplitQuery(const Statements& request, const Catalog& catalog) {
  const sql::Script script(request.sql, request.parameters);
  if (script.size() != 1)
    fail(ErrorKind::Unsupported, "a cluster runs one statement at a time, not {}", script.size());
  const auto refuse_files = [](const FileRequest&) -> TablePtr {
    fail(ErrorKind::Unsupported, "a cluster reads files only as a table that has been registered");
  };
  statement_ = script.bind(0, {catalog, refuse_files});
  if (std::holds_alternative<sql::Describe>(statement_) ||
      std::holds_alternative<sql::ShowTables>(statement_))
    return;
  if (std::holds_alternative<sql::Summarize>(statement_))
    fail(ErrorKind::Unsupported, "SUMMARIZE is not supported on a cluster");
  if (std::holds_alternative<sql::CopyTo>(statement_))
    fail(ErrorKind::Unsupported, "COPY is not supported on a cluster");
  if (std::holds_alternative<sql::Insert>(statement_))
    fail(ErrorKind::Unsupported, "INSERT is not supported on a cluster");
  const auto* const select = std::get_if<sql::Select>(&statement_);
  if (select == nullptr && !is_explain())
    fail(ErrorKind::Unsupported, "on a cluster, use register and unregister for CREATE and DROP");
  const sql::Query& query =
      select != nullptr ? select->query : std::get<sql::Explain>(statement_).query;
  if (!query.subqueries.empty())
    fail(ErrorKind::Unsupported, "a subquery in an expression is not supported on a cluster");
  levels_ = {physical::simplify(query)};
  while (const auto below = levels_.back().subquery) levels_.push_back(*below);
  if (!inner().joined.empty()) fail(ErrorKind::Unsupported, "JOIN is not supported on a cluster");
  if (!inner().branches.empty())
    fail(ErrorKind::Unsupported, "UNION ALL is not supported on a cluster");
  for (const std::string& name : catalog.names()) {
    if (catalog.find(name) == inner().table) table_ = name;
  }
  if (inner().table) exec::require_supported(inner());
}

Result SplitQuery::run_whole(Connection::State& connection) const {
  return run_to_end(run_bound(statement_, connection));
}

Result SplitQuery::scan(u64 rows_before, Connection::State& connection) const {
  connection.router.end_statement();
  exec::Dispatcher dispatcher(exec::Mode::Run, connection.router, connection.workers);
  exec::QueryRunner runner(dispatcher, connection.tables, connection.workers);
  const sql::Query part = for_one_part(inner(), rows_before);
  physical::Wire wire = part.grouped ? run_to_end(runner.to_groups(part)).to_partial(false)
                                     : wire_of(run_to_end(runner.to_row_list(part)),
                                               inputs_of_last_steps(inner()), connection.workers);
  connection.router.end_statement();
  return result_of(std::move(wire), std::move(dispatcher).finish());
}

Result SplitQuery::merge(std::span<const physical::Wire> partials, bool settles_distinct) const {
  return result_of(merged(inner(), partials).to_partial(settles_distinct));
}

Result SplitQuery::conclude(std::span<const physical::Wire> partials, Workers& workers) const {
  const sql::Query part = for_one_part(inner(), 0);
  exec::RowList rows(exec::candidates_among(merged(part, partials).finish(), part));
  run_to_end(exec::arrange(part, rows, workers));
  return result_of(wire_of(rows, inputs_of_last_steps(inner()), workers));
}

Result SplitQuery::finish(std::span<const physical::Wire> parts,
                          Connection::State& connection) const {
  Batch all;
  for (const physical::Wire& part : parts) all.rows += part.batch.rows;
  for (const ExprPtr& input : inputs_of_last_steps(inner())) {
    all.columns.resize(input->index + 1);
    Vector& column = all.columns.back() = Vector(input->type, 0);
    for (const physical::Wire& part : parts)
      column.append(part.get(column_name(input->index), input->type));
  }
  exec::RowList rows(std::move(all));
  Workers& workers = connection.workers;
  run_to_end(exec::arrange(inner(), rows, workers));
  const std::vector<ExprPtr> outputs = exec::exprs_of(inner().outputs);
  if (!has_outer_query())
    return result_of(io::Rows{exec::schema_of(inner()),
                              run_to_end(exec::evaluate_to_batches(rows, outputs, workers))});

  sql::Query outer = levels_[levels_.size() - 2];
  outer.subquery = std::make_shared<sql::Query>(sql::every_column_of(make_table(
      exec::schema_of(inner()), run_to_end(exec::evaluate_to_segments(rows, outputs, workers)))));
  for (size_t level = levels_.size() - 2; level-- > 0;) {
    auto below = std::make_shared<const sql::Query>(std::exchange(outer, levels_[level]));
    outer.subquery = std::move(below);
  }
  return run_to_end(run_bound(sql::Select{std::move(outer)}, connection));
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
