#include "engine/split_query.h"

#include <fmt/format.h>

#include "base/error.h"
#include "exec/aggregate/aggregate.h"
#include "exec/executor.h"
#include "exec/scan/scan.h"
#include "logical/columns.h"
#include "logical/walk.h"

namespace sluice::engine {
namespace {

using logical::NodePtr;

std::string column_name(const ExprPtr& column) { return fmt::format("column{}", column->index); }

// Where the plan is cut: at its first grouping, or else as far as each row goes by itself.
struct Cut {
  NodePtr* rows = nullptr;
  NodePtr* top = nullptr;  // With the sort and the limit that follow at once.
  exec::SortedSlice slice;

  [[nodiscard]] std::vector<ExprPtr> columns() const {
    std::vector<ExprPtr> all;
    for (const logical::TypedColumn& column : logical::needed_columns(**rows))
      all.push_back(column.input());
    return all;
  }

  // Without a limit, sorting a part would be in vain.
  [[nodiscard]] exec::GroupQuery groups() const {
    return exec::GroupQuery::of(**rows, slice.wanted() ? slice.order : slice.order.first(0),
                                slice.wanted());
  }
};

Cut cut_of(logical::Plan& plan) {
  std::vector<NodePtr*> chain{&plan.root};
  while (!(*chain.back())->inputs.empty()) chain.push_back(&(*chain.back())->inputs.front());
  size_t at = chain.size() - 1;
  const auto rise = [&]<typename Kind>(std::type_identity<Kind>) {
    const bool rises = at != 0 && (*chain[at - 1])->is<Kind>();
    at -= rises ? 1 : 0;
    return rises;
  };
  while (rise(std::type_identity<logical::Filter>()) ||
         rise(std::type_identity<logical::Project>())) {
  }
  if (rise(std::type_identity<logical::Aggregate>())) rise(std::type_identity<logical::Filter>());
  NodePtr* const rows = chain[at];
  rise(std::type_identity<logical::Sort>());
  rise(std::type_identity<logical::Limit>());
  return {rows, chain[at], exec::SortedSlice::at(**chain[at])};
}

physical::Wire wire_of(Batch values, std::span<const ExprPtr> columns) {
  physical::Wire wire{.batch = {.rows = values.rows}};
  for (size_t index = 0; index < columns.size(); ++index)
    wire.add(column_name(columns[index]), std::move(values.columns[index]));
  // Arrow IPC does not keep the length of a table without columns.
  if (columns.empty()) wire.add("row", Vector::nulls(TypeId::BigInt, values.rows));
  return wire;
}

// Whatever rows of this partition the whole query may want.
physical::Wire wanted_rows(const Cut& cut, u64 rows_before, exec::Execution& execution) {
  const std::vector<ExprPtr> columns = cut.columns();
  logical::Node* top = cut.rows->get();
  if (const std::optional<u64> wanted = cut.slice.wanted()) {
    top = cut.top->get();
    top->op = logical::Limit{*wanted - std::min(*wanted, rows_before)};
    top->needed = top->inputs.front()->needed = (*cut.rows)->needed;
  }
  std::vector<Batch> batches = run_to_end(exec::node_to_batches(*top, columns, execution));
  Batch& none = batches.emplace_back();
  for (const ExprPtr& column : columns) none.columns.emplace_back(column->type, 0);
  return wire_of(run_to_end(exec::concatenate_batches(std::move(batches), execution.workers)),
                 columns);
}

physical::Merger merged(const exec::GroupQuery& query, std::span<const physical::Wire> partials) {
  physical::Merger merger(query.grouping);
  for (const physical::Wire& partial : partials) merger.add(partial);
  return merger;
}

void require_one_source(const logical::Plan& plan) {
  const auto refuse = [](std::string_view what) {
    fail(ErrorKind::Unsupported, "{} is not supported on a cluster", what);
  };
  if (std::ranges::any_of(plan.subqueries,
                          [](const logical::Subquery& each) { return each.plan != nullptr; }))
    refuse("a subquery in an expression");
  logical::for_nodes(*plan.root, [&](logical::Node& node) {
    if (const auto* const join = node.as<logical::Join>())
      refuse(join->keeps_left_order() ? "a subquery in an expression, or a JOIN," : "JOIN");
    if (node.is<logical::UnionAll>()) refuse("UNION ALL");
    if (!node.is<logical::Scan>() && node.inputs.size() != 1) refuse("reading the same rows twice");
  });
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
  require_one_source(own);
  const Cut cut = cut_of(own);
  has_outer_query_ = cut.top != &own.root;
  is_grouped_ = cut.slice.is_of_groups();
  if (!is_grouped_ && cut.slice.order.empty()) first_rows_wanted_ = cut.slice.wanted();
  logical::for_nodes(*own.root, [&](logical::Node& node) {
    const auto* const scan = node.as<logical::Scan>();
    if (scan == nullptr) return;
    exec::require_supported(*scan);
    for (const std::string& name : catalog.names()) {
      if (catalog.find(name) == scan->table) table_ = name;
    }
  });
}

sql::Statement SplitQuery::bind() const {
  const auto refuse_files = [](const FileRequest&) -> TablePtr {
    fail(ErrorKind::Unsupported, "a cluster reads files only as a table that has been registered");
  };
  return script_.bind(0, {catalog_, refuse_files});
}

// Each step must find the same plan, whatever rows its partition has.
logical::Plan SplitQuery::plan() const {
  sql::Statement statement = bind();
  logical::Plan own = std::move(is_explain_ ? std::get<sql::Explain>(statement).query
                                            : std::get<sql::Select>(statement).query);
  Workers this_thread(1);
  optimizer::optimize(own, this_thread,
                      {.disabled = optimizer::rules_named("top_k_by_group, window_to_grouping"),
                       .knows_rows = false});
  return own;
}

Result SplitQuery::run_whole(Session& session) const {
  return run_to_end(run_bound(bind(), session));
}

Result SplitQuery::scan(u64 rows_before, Session& session) const {
  session.database->router.end_statement();
  logical::Plan own = plan();
  const Cut cut = cut_of(own);
  exec::Dispatcher dispatcher(exec::Mode::Run, session.database->router, session.database->workers);
  exec::Execution execution(own, dispatcher, session.database->tables, session.database->workers);
  physical::Wire wire =
      is_grouped_ ? run_to_end(exec::partial_groups(cut.groups(), execution)).to_partial(false)
                  : wanted_rows(cut, rows_before, execution);
  session.database->router.end_statement();
  return result_of(std::move(wire), std::move(dispatcher).finish());
}

Result SplitQuery::merge(std::span<const physical::Wire> partials, bool settles_distinct) const {
  logical::Plan own = plan();
  return result_of(merged(cut_of(own).groups(), partials).to_partial(settles_distinct));
}

Result SplitQuery::conclude(std::span<const physical::Wire> partials, Workers& workers) const {
  logical::Plan own = plan();
  const Cut cut = cut_of(own);
  const exec::GroupQuery query = cut.groups();
  exec::RowList rows(query.candidates_among(merged(query, partials).finish()));
  run_to_end(query.sort(rows, workers));
  std::vector<ExprPtr> columns = cut.columns();
  query.to_positions(columns);
  return result_of(
      wire_of(run_to_end(exec::evaluate_whole(rows, columns, workers)), cut.columns()));
}

// The parts become a table, in the place of the operators that made them.
Result SplitQuery::finish(std::span<const physical::Wire> parts, Session& session) const {
  logical::Plan own = plan();
  const Cut cut = cut_of(own);
  const std::vector<ExprPtr> columns = cut.columns();
  Batch all;
  for (const physical::Wire& part : parts) all.rows += part.batch.rows;
  Schema schema;
  std::vector<ExprPtr> places;
  for (const ExprPtr& column : columns) {
    places.push_back(make_input(schema.size(), column->type));
    schema.push_back({column_name(column), column->type});
    Vector& values = all.columns.emplace_back(column->type, 0);
    for (const physical::Wire& part : parts)
      values.append(part.get(column_name(column), column->type));
  }
  const exec::RowList rows(std::move(all));
  std::vector<Segment> segments =
      run_to_end(exec::evaluate_to_segments(rows, places, session.database->workers));
  NodePtr scan =
      logical::make_scan(make_table(std::move(schema), std::move(segments)), "parts", own.ids);
  std::vector<logical::Computed> renamed;
  for (const ExprPtr& column : columns)
    renamed.push_back({column->index, make_input(scan->as<logical::Scan>()->first + renamed.size(),
                                                 column->type)});
  *cut.rows = logical::make_project(std::move(scan), std::move(renamed));
  return run_to_end(run_bound(sql::Select{std::move(own)}, session));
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
