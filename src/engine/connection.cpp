#include "base/error.h"
#include "base/memory_budget.h"
#include "engine/append.h"
#include "engine/describe.h"
#include "engine/files/statements.h"
#include "engine/statement_queue.h"

namespace sluice {
namespace {

using engine::Turn;

Workers::ProgressSink progress_sink(std::function<void(const Progress&)> on_progress) {
  if (!on_progress) return {};
  return [report = std::move(on_progress)](std::string_view what, u64 done, u64 total) {
    report({what, done, total});
  };
}

std::shared_ptr<Connection::State> open(Options options) {
  std::shared_ptr<MemoryBudget> budget = engine::host_budget(options);
  auto state = std::make_shared<Connection::State>(std::move(options), exec::native_host());
  state->database->workers.set_budget(std::move(budget));
  state->database->store = &engine::disk_store();
  return state;
}

void for_each_result(Execution execution, const std::function<void(Result)>& take) {
  while (!execution.done()) {
    if (std::optional<Result> result = execution.resume()) {
      take(std::move(*result));
    } else {
      execution.wait();
    }
  }
}

}  // namespace

// A forced GPU streams tables that the host holds, so there the limit is the device's alone.
std::shared_ptr<MemoryBudget> engine::host_budget(const Options& options) {
  // One step of a scan needs this much, whatever the device is given.
  constexpr u64 kLeastOnHost = 32'000'000;
  if (!options.memory_limit || exec::is_gpu(options.backend))
    return MemoryBudget::of_process().shared_from_this();
  return MemoryBudget::with_limit(std::max(*options.memory_limit, kLeastOnHost));
}

engine::Database::Database(Options options, exec::Host own_host)
    : host(std::move(own_host)),
      workers(options.threads, progress_sink(std::move(options.on_progress)), options.on_notice),
      tables(workers),
      router(std::move(options), workers, host) {}

Connection::State::State(Options options, exec::Host host)
    : Session{std::make_shared<engine::Database>(std::move(options), std::move(host))} {}

struct Execution::State {
  // Both last until the last statement ends or one fails.
  std::optional<Turn> turn;
  std::optional<engine::StatementQueue> queue;

  void stop() {
    queue.reset();
    turn.reset();
  }
};

Execution::Execution(std::unique_ptr<State> state) : state_(std::move(state)) {}
Execution::Execution(Execution&& other) noexcept = default;
Execution& Execution::operator=(Execution&& other) noexcept = default;
Execution::~Execution() = default;

std::optional<Result> Execution::resume() {
  State& state = *state_;
  if (!state.turn) return std::nullopt;
  try {
    (*state.turn)->workers.throw_if_cancelled();
    std::optional<engine::StatementQueue::Outcome> outcome = state.queue->resume();
    if (!outcome) return std::nullopt;
    if (outcome->error) std::rethrow_exception(outcome->error);
    if (state.queue->empty()) state.stop();
    return std::move(outcome->result);
  } catch (...) {
    state.stop();
    throw;
  }
}

void Execution::wait() {
  if (state_->queue) state_->queue->wait();
}

bool Execution::done() const { return !state_->turn; }

Connection::Connection(Options options) : state_(open(std::move(options))) {}
Connection::Connection(Connection&& other) noexcept = default;
Connection& Connection::operator=(Connection&& other) noexcept = default;
Connection::~Connection() = default;

Execution Connection::start(std::string_view statements, std::vector<Parameter> parameters) {
  const Statements request{std::string(statements), std::move(parameters)};
  return start_all({&request, 1});
}

Execution Connection::start_all(std::span<const Statements> requests) {
  auto state = std::make_unique<Execution::State>();
  // The turn comes first, so that parsing a long text can be interrupted too.
  state->turn.emplace(state_);
  const Workers::Scope scope(state_->database->workers);
  state->queue.emplace(*state_);
  for (const Statements& request : requests)
    state->queue->add(0, {request.sql, request.parameters});
  if (state->queue->empty()) state->stop();
  return Execution(std::move(state));
}

Result Connection::sql(std::string_view statements, std::vector<Parameter> parameters) {
  std::optional<Result> last;
  for_each_result(start(statements, std::move(parameters)),
                  [&last](Result result) { last = std::move(result); });
  if (!last) fail(ErrorKind::Syntax, "there is no statement to run");
  return std::move(*last);
}

std::vector<Result> Connection::sql_all(std::span<const Statements> requests) {
  std::vector<Result> results;
  for_each_result(start_all(requests),
                  [&results](Result result) { results.push_back(std::move(result)); });
  return results;
}

void Connection::interrupt() noexcept { state_->database->workers.set_cancelled(true); }

void Connection::register_arrow(const std::string& name, ArrowArrayStream* stream) {
  const Turn turn(state_);
  const Workers::Scope scope(turn->workers);
  turn->tables.store(name, io::import_arrow(stream, turn->workers));
  turn->router.end_statement();
}

void Connection::register_file(const std::string& name, const std::string& path) {
  const Turn turn(state_);
  const Workers::Scope scope(turn->workers);
  const TablePtr files = io::open_files({.patterns = {path}}, turn->workers);
  std::vector<Segment> pieces =
      files->scan(exec::supported_columns(files->schema()), turn->workers);
  turn->tables.store(
      name, make_table(files->schema(), concatenate_segments(std::move(pieces), turn->workers)));
  turn->router.end_statement();
}

void Connection::append_arrow(const std::string& name, ArrowArrayStream* stream) {
  const Turn turn(state_);
  const Workers::Scope scope(turn->workers);
  engine::append_rows(name, *io::import_arrow(stream, turn->workers), *state_);
  turn->router.end_statement();
}

Result Connection::profile(const std::string& path) {
  const Turn turn(state_);
  const Workers::Scope scope(turn->workers);
  const TablePtr files = turn->tables.open_files({.patterns = {path}});
  return engine::result_of(engine::profile_table(*files, turn->workers));
}

Result Connection::devices() {
  return engine::result_of(
      state_->database->router.devices().describe(state_->database->workers.size()));
}

}  // namespace sluice
