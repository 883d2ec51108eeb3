#include "statements.h"

#include "engine/statement_queue.h"
#include "progress_bar.h"

namespace sluice::python {
namespace {

// Nothing if it may run only queries, and there are other statements.
std::optional<Outcome> run_on(Connection& connection, std::span<const Statements> requests,
                              Keep keep, bool only_queries) {
  // The turn comes first, so that parsing a long text can be interrupted too.
  const engine::Turn turn(Connection::State::of(connection));
  const Workers::Scope scope(turn->workers);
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
    if (keep == Keep::Last) outcome.results.clear();
    if (ended->result) outcome.results.push_back(std::move(*ended->result));
  }
  return outcome;
}

}  // namespace

Outcome run_statements(SharedConnection& shared, std::span<const Statements> requests, Keep keep) {
  std::optional<Outcome> outcome;
  shared.use([&](Connection& main) { outcome = run_on(main, requests, keep, false); },
             [&](Connection& spare) {
               outcome = run_on(spare, requests, keep, true);
               return outcome.has_value();
             });
  return std::move(outcome).value_or(Outcome());
}

}  // namespace sluice::python
