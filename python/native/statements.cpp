#include "statements.h"

#include "engine/result_stream.h"
#include "engine/statement_queue.h"
#include "progress_bar.h"
#include "without_gil.h"

namespace sluice::python {
namespace {

Result result_like(const Result& first, io::RowsPtr rows) {
  return Result(
      std::make_shared<Result::Data>(Result::Data{.rows = std::move(rows),
                                                  .report = exec::Report::without_scan(),
                                                  .threads = Result::Data::of(first).threads}));
}

Result whole_of(const Result& first) {
  const Result::Data& data = Result::Data::of(first);
  return data.rest ? result_like(first, data.rest->all(*data.rows)) : first;
}

// A call that is reading the stream, such as `register`, has the engine already.
void use_for_stream(SharedConnection& shared, const std::function<void()>& body) {
  if (shared.is_used_by_this_thread()) return without_gil(body);
  shared.use([&](Connection& main) {
    const engine::Turn turn(Connection::State::of(main));
    body();
  });
}

// Nothing if it may run only queries, and there are other statements.
std::optional<Outcome> run_on(Connection& connection, std::span<const Statements> requests,
                              Keep keep, bool only_queries) {
  // The turn comes first, so that parsing a long text can be interrupted too.
  const engine::Turn turn(Connection::State::of(connection));
  const Workers::Scope scope(turn->workers);
  std::optional<engine::Streaming> streaming;
  if (keep == Keep::Stream) streaming.emplace(*turn);
  engine::StatementQueue queue(*turn);
  Outcome outcome;
  for (const Statements& request : requests) {
    sql::Script script(request.sql, request.parameters);
    for (size_t index = 0; index < script.size(); ++index) {
      outcome.ends_in_query = script.is_query(index);
      if (only_queries && !outcome.ends_in_query) return std::nullopt;
    }
    queue.add(0, std::move(script));
  }
  while (!queue.empty()) {
    ProgressBar::tick();
    turn->workers.throw_if_cancelled();
    std::optional<engine::StatementQueue::Outcome> ended = queue.resume();
    if (!ended) {
      queue.wait();
      continue;
    }
    if (ended->error) std::rethrow_exception(ended->error);
    if (keep != Keep::All) outcome.results.clear();
    // An error in a query's later rows must stop the statements after it.
    if (ended->result && !queue.empty()) std::ignore = whole_of(*ended->result);
    if (ended->result) outcome.results.push_back(std::move(*ended->result));
  }
  return outcome;
}

}  // namespace

Outcome run_statements(SharedConnection& shared, std::span<const Statements> requests, Keep keep) {
  std::optional<Outcome> outcome;
  const auto on_main = [&](Connection& main) {
    outcome = run_on(main, requests, keep, false);
    // A frame is lent only for this call.
    if (shared.has_read_variables() && keep == Keep::Stream && !outcome->results.empty())
      outcome->results.back() = whole_of(outcome->results.back());
  };
  shared.use(on_main, [&](Connection& spare) {
    outcome = run_on(spare, requests, keep == Keep::Stream ? Keep::Last : keep, true);
    return outcome.has_value();
  });
  return std::move(outcome).value_or(Outcome());
}

std::optional<Result> next_rows(SharedConnection& shared, const Result& first) {
  io::RowsPtr rows;
  use_for_stream(shared, [&] { rows = Result::Data::of(first).rest->next(); });
  return rows ? std::optional(result_like(first, std::move(rows))) : std::nullopt;
}

Result all_rows(SharedConnection& shared, const Result& first) {
  Result whole = first;
  use_for_stream(shared, [&] { whole = whole_of(first); });
  return whole;
}

}  // namespace sluice::python
