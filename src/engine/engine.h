// The connection behind `sluice/sluice.h`. A statement passes through:
//
//   sql::Script -> optimizer -> exec::produce -> exec::Dispatcher -> cpu or gpu
//   binds a plan   rewrites it  plans programs   runs each where the `Router` says,
//                               on each chunk    and falls back
//
// all as one tree of tasks, which a `StatementQueue` resumes.
#pragma once

#include "base/error.h"
#include "base/stopwatch.h"
#include "engine/session.h"
#include "exec/dispatch/dispatcher.h"
#include "exec/dispatch/report.h"
#include "exec/dispatch/scan_membership.h"
#include "sluice/sluice.h"
#include "sql/script.h"

namespace sluice {

namespace engine {
class ResultStream;
}

struct Result::Data {
  std::shared_ptr<const io::Rows> rows;  // Null for a statement that returns none.
  exec::Report report;
  bool is_explain = false;
  SpareWorkers::Lender threads;                // For an export.
  std::shared_ptr<engine::ResultStream> rest;  // If `rows` are only the first.

  [[nodiscard]] static const Data& of(const Result& result) { return *result.data_; }
};

struct Connection::State : engine::Session {
  State(Options options, exec::Host host);

  [[nodiscard]] static const std::shared_ptr<State>& of(Connection& connection) {
    return connection.state_;
  }
};

namespace engine {

// The sole use of a connection, for one call or one execution.
class Turn {
 public:
  explicit Turn(std::shared_ptr<Connection::State> connection)
      : connection_(std::move(connection)) {
    if (connection_->database->busy)
      fail(ErrorKind::Unsupported, "the connection is still running an earlier statement");
    connection_->database->busy = true;
    connection_->database->workers.set_cancelled(false);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { connection_->database->busy = false; }

  Database* operator->() const { return connection_->database.get(); }
  Connection::State& operator*() const { return *connection_; }

 private:
  std::shared_ptr<Connection::State> connection_;
};

// What a connection with these options may take on the host.
[[nodiscard]] std::shared_ptr<MemoryBudget> host_budget(const Options& options);

// The arguments must outlive the task.
Task<Result> run_statement(const sql::Script& script, size_t index, Session& session,
                           exec::ScanMembership* membership = nullptr);

Task<Result> run_bound(sql::Statement statement, Session& session,
                       exec::ScanMembership* membership = nullptr, Stopwatch watch = {});

// The request must be one query.
Task<Result> explain_query(Statements request, bool analyze, Session& session);

// These four are steps of those.
Task<sql::Statement> bind_when_arrived(const sql::Script& script, size_t index, Session& session,
                                       exec::ScanMembership* membership = nullptr);
[[nodiscard]] logical::Plan optimized(logical::Plan plan, Session& session,
                                      exec::Mode mode = exec::Mode::Run);
Task<std::vector<Segment>> plan_to_table(logical::Plan plan, Session& session);
[[nodiscard]] std::shared_ptr<const io::Rows> count_of(u64 rows);

// A result that no query made.
[[nodiscard]] Result result_of(io::Rows rows);

}  // namespace engine
}  // namespace sluice
