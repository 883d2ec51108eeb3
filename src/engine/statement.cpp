#include <atomic>
#include <chrono>

#include "base/stopwatch.h"
#include "engine/change.h"
#include "engine/describe.h"
#include "engine/engine.h"
#include "engine/files/statements.h"
#include "engine/summary.h"
#include "exec/executor.h"
#include "exec/listing.h"
#include "logical/walk.h"

namespace sluice::engine {
namespace {

// Whether its result may be as large as its tables.
bool may_be_large(const logical::Plan& plan) {
  const exec::SortedSlice top = exec::SortedSlice::at(*plan.root);
  return !top.is_of_groups() && !top.wanted();
}

// One statement's optimised plan, and what runs it.
struct PlanRun {
  PlanRun(logical::Plan bound, exec::Mode mode, Session& session,
          exec::ScanMembership* membership = nullptr)
      : plan(std::move(bound)),
        dispatcher(mode, session.database->router, session.database->workers, membership),
        execution(plan, dispatcher, session.database->tables, session.database->workers) {}

  logical::Plan plan;
  exec::Dispatcher dispatcher;
  exec::Execution execution;
};

Task<Result::Data> run_query(logical::Plan plan, exec::Mode mode, Session& session,
                             exec::ScanMembership* membership = nullptr, bool may_stream = false) {
  plan = optimized(std::move(plan), session, mode);
  if (membership != nullptr && may_be_large(plan)) {
    co_await Until{membership->rear};
    membership = nullptr;
  }
  if (may_stream && session.stream != nullptr && membership == nullptr)
    co_return co_await session.stream(plan, session);
  PlanRun run(std::move(plan), mode, session, membership);
  io::Rows rows = co_await exec::plan_to_rows(run.plan, run.execution);
  co_return Result::Data{std::make_shared<io::Rows>(std::move(rows)),
                         std::move(run.dispatcher).finish(), mode != exec::Mode::Run};
}

Task<std::vector<Segment>> segments_to_store(PlanRun& run) {
  std::vector<Segment> segments = co_await exec::plan_to_segments(run.plan, run.execution);
  logical::for_nodes(*run.plan.root, [&](logical::Node& node) {
    if (const auto* const scan = node.as<logical::Scan>())
      run.execution.tables.close_files(*scan->table);
  });
  co_return segments;
}

Task<Result::Data> create_table(sql::CreateTable create, Session& session) {
  PlanRun run(optimized(std::move(create.query), session), exec::Mode::Run, session);
  std::vector<Segment> segments = co_await segments_to_store(run);
  session.database->tables.store(create.name, make_table(run.plan.schema(), std::move(segments)));
  co_return Result::Data{.report = std::move(run.dispatcher).finish()};
}

Task<Result::Data> insert_rows(sql::Insert insert, Session& session) {
  PlanRun run(optimized(std::move(insert.query), session), exec::Mode::Run, session);
  std::vector<Segment> segments = co_await segments_to_store(run);
  const u64 rows = rows_in(segments);
  session.database->tables.append(insert.name, run.plan.schema(), std::move(segments));
  co_return Result::Data{count_of(rows), std::move(run.dispatcher).finish()};
}

Task<Result::Data> change_table(sql::Change change, Session& session) {
  Result::Data data{.report = exec::Report::without_scan()};
  std::vector<Segment> found;
  if (change.query) {
    PlanRun run(optimized(std::move(*change.query), session), exec::Mode::Run, session);
    found = co_await segments_to_store(run);
    data.report = std::move(run.dispatcher).finish();
  }
  Database& database = *session.database;
  const u64 rows =
      co_await apply_change(change, std::move(found), database.tables, database.workers);
  if (change.gives_count) data.rows = count_of(rows);
  co_return data;
}

Task<Result::Data> run_summary(sql::Summarize summary, Session& session) {
  PlanRun run(optimized(std::move(summary.query), session), exec::Mode::Run, session);
  io::Rows rows = co_await summarize(run.plan, run.execution, session.time_zone);
  co_return Result::Data{std::make_shared<io::Rows>(std::move(rows)),
                         std::move(run.dispatcher).finish()};
}

Task<Result::Data> run(sql::Statement statement, Session& session,
                       exec::ScanMembership* membership) {
  if (auto* select = std::get_if<sql::Select>(&statement)) {
    co_return co_await run_query(std::move(select->query), exec::Mode::Run, session, membership,
                                 true);
  }
  if (auto* explain = std::get_if<sql::Explain>(&statement)) {
    const exec::Mode mode = explain->analyze ? exec::Mode::Analyze : exec::Mode::Explain;
    co_return co_await run_query(std::move(explain->query), mode, session);
  }
  if (auto* create = std::get_if<sql::CreateTable>(&statement)) {
    co_return co_await create_table(std::move(*create), session);
  }
  if (auto* insert = std::get_if<sql::Insert>(&statement)) {
    co_return co_await insert_rows(std::move(*insert), session);
  }
  if (auto* change = std::get_if<sql::Change>(&statement)) {
    co_return co_await change_table(std::move(*change), session);
  }
  if (auto* summary = std::get_if<sql::Summarize>(&statement)) {
    co_return co_await run_summary(std::move(*summary), session);
  }
  if (std::holds_alternative<sql::CopyTo>(statement) ||
      std::holds_alternative<sql::TransferDatabase>(statement)) {
    if (session.database->store == nullptr)
      fail(ErrorKind::Unsupported, "COPY, EXPORT and IMPORT have no files here");
    co_return co_await run_on_files(statement, session);
  }
  Result::Data data{.report = exec::Report::without_scan()};
  if (const auto* describe = std::get_if<sql::Describe>(&statement)) {
    data.rows = std::make_shared<io::Rows>(list_table(*describe->rows, session.database->workers));
  } else if (const auto* show = std::get_if<sql::ShowTables>(&statement)) {
    data.rows = std::make_shared<io::Rows>(list_names(show->names));
  } else if (auto* create = std::get_if<sql::CreateView>(&statement)) {
    session.database->tables.store_view(create->name, std::move(create->view));
  } else if (const auto* drop = std::get_if<sql::Drop>(&statement)) {
    session.database->tables.drop(drop->name);
  } else if (const auto* schema = std::get_if<sql::ChangeSchema>(&statement)) {
    exec::Tables& tables = session.database->tables;
    schema->creates ? tables.create_schema(schema->name) : tables.drop_schema(schema->name);
  } else if (const auto* type = std::get_if<sql::NameType>(&statement)) {
    session.database->tables.name_type(type->name, type->type);
  } else if (const auto* zone = std::get_if<sql::SetTimeZone>(&statement)) {
    session.time_zone = zone->name;
  } else if (const auto* rules = std::get_if<sql::DisableRules>(&statement)) {
    session.disabled_rules = optimizer::rules_named(rules->names);
  }
  co_return data;
}

// A browser's clock is coarse, so a count keeps the seeds of statements apart.
sql::Circumstances present_circumstances() {
  using namespace std::chrono;
  static std::atomic<u64> statements = 0;
  const auto now = system_clock::now().time_since_epoch();
  return {duration_cast<microseconds>(now).count(),
          mix_hash(mix_hash(static_cast<u64>(now.count()), 0), ++statements)};
}

Task<std::vector<std::string>> texts_of(logical::Plan query, Session& session) {
  const Result::Data data = co_await run_query(std::move(query), exec::Mode::Run, session);
  session.database->router.end_statement();
  std::vector<std::string> texts;
  for (const Batch& batch : data.rows->batches) {
    const Vector& column = batch.columns.front();
    for (size_t row = 0; row < batch.rows; ++row) {
      if (column.valid(row)) texts.emplace_back(column.values<std::string_view>()[row]);
    }
  }
  co_return texts;
}

}  // namespace

logical::Plan optimized(logical::Plan plan, Session& session, exec::Mode mode) {
  optimizer::optimize(plan, session.database->workers,
                      {session.disabled_rules, mode != exec::Mode::Run});
  return plan;
}

std::shared_ptr<const io::Rows> count_of(u64 rows) {
  exec::Listing count(Schema{{"Count", TypeId::BigInt}});
  count.integer(rows);
  return std::make_shared<io::Rows>(std::move(count).finish());
}

// Binding starts again whenever it needs a file that is on its way, or a query's values.
Task<sql::Statement> bind_when_arrived(const sql::Script& script, size_t index, Session& session,
                                       exec::ScanMembership* membership) {
  const auto open_files = [&](const FileRequest& request) {
    // Those ahead must not wait for a download.
    if (session.database->host.downloads_files && membership != nullptr && !membership->rear.poll())
      throw exec::NotArrived{{std::shared_ptr<void>(), &membership->rear}};
    return session.database->host.open_files(request, session.database->tables);
  };
  sql::Circumstances circumstances = present_circumstances();
  const sql::Environment environment{session.catalog(), open_files, &circumstances,
                                     session.find_host_table, session.time_zone};
  std::vector<std::shared_ptr<Pending>> files;
  while (true) {
    std::shared_ptr<logical::Plan> values;
    try {
      co_return script.bind(index, environment);
    } catch (const exec::NotArrived& wanted) {
      files.push_back(wanted.files);
    } catch (const sql::ValuesWanted& wanted) {
      values = wanted.query;
    }
    if (!values) {
      co_await Until{*files.back()};
      continue;
    }
    // This query shares no scan, so it lets the others go first.
    if (membership != nullptr) co_await Until{membership->rear};
    std::vector<std::string> texts = co_await texts_of(std::move(*values), session);
    circumstances.wanted_values.push_back(std::move(texts));
  }
}

Task<std::vector<Segment>> plan_to_table(logical::Plan plan, Session& session) {
  session.database->router.end_statement();
  PlanRun run(optimized(std::move(plan), session), exec::Mode::Run, session);
  co_return co_await segments_to_store(run);
}

Task<Result> run_statement(const sql::Script& script, size_t index, Session& session,
                           exec::ScanMembership* membership) {
  const Stopwatch watch;
  // The last statement may have failed before it could do this.
  session.database->router.end_statement();
  sql::Statement statement = sql::Nothing{};
  if (!session.admits || session.admits(script.as_written(index)))
    statement = co_await bind_when_arrived(script, index, session, membership);
  co_return co_await run_bound(std::move(statement), session, membership, watch);
}

Task<Result> run_bound(sql::Statement statement, Session& session, exec::ScanMembership* membership,
                       Stopwatch watch) {
  Result::Data data = co_await run(std::move(statement), session, membership);
  session.database->router.end_statement();
  data.report.elapsed_ms += watch.ms();
  if (const Database& database = *session.database; database.host.starts_threads)
    data.threads = {database.workers.size(), database.spare_workers};
  if (data.is_explain) data.rows = std::make_shared<io::Rows>(data.report.as_rows());
  co_return Result(std::make_shared<Result::Data>(std::move(data)));
}

Task<Result> explain_query(Statements request, bool analyze, Session& session) {
  const sql::Script script(std::move(request.sql), request.parameters);
  if (script.size() != 1 || !script.is_query(0))
    fail(ErrorKind::Unsupported, "only one query can be explained, and no other statement");
  session.database->router.end_statement();
  sql::Statement select = co_await bind_when_arrived(script, 0, session, nullptr);
  sql::Statement explain = sql::Explain{std::move(std::get<sql::Select>(select).query), analyze};
  co_return co_await run_bound(std::move(explain), session);
}

Result result_of(io::Rows rows) {
  return Result(std::make_shared<Result::Data>(
      Result::Data{std::make_shared<io::Rows>(std::move(rows)), exec::Report::without_scan()}));
}

}  // namespace sluice::engine
