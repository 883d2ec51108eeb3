#include "server/service.h"

namespace sluice::server {
namespace {

constexpr size_t kMostRequests = 256;
constexpr std::chrono::milliseconds kDropCheckInterval{10};

std::shared_ptr<MemoryBudget> budget_beside(const MemoryBudget& of_tables,
                                            std::optional<u64> bytes) {
  const u64 left = of_tables.limit() - std::min(of_tables.used(), of_tables.limit());
  return MemoryBudget::with_limit(std::min(bytes.value_or(left / 2), left));
}

// So that the first client does not wait for it. Smaller tables are quick enough on the CPU.
void upload_large_tables(engine::Database& database) {
  constexpr u64 kLeastRows = u64{1} << 24;
  if (database.router.backend() == Backend::Cpu) return;
  const Catalog& catalog = database.tables.catalog();
  std::vector<ColumnPtr> columns;
  for (const std::string& name : catalog.names()) {
    const TablePtr table = catalog.find(name);
    if (!table) continue;
    const std::vector<size_t> supported = exec::supported_columns(table->schema());
    for (const Segment& segment : table->scan(supported, database.workers)) {
      if (segment.rows < kLeastRows) continue;
      for (const size_t column : supported) columns.push_back(segment.columns[column]);
    }
  }
  if (columns.empty()) return;
  database.router.request_upload(0, std::move(columns));
  database.router.end_statement();
  database.router.warm_ups().wait_until_idle();
}

bool is_cancellation(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const Error& thrown) {
    return thrown.kind() == ErrorKind::Cancelled;
  } catch (...) {
    return false;
  }
  return false;
}

}  // namespace

Service::Service(Connection& connection, const RequestLimits& limits)
    : turn_(Connection::State::of(connection)),
      time_limit_(limits.seconds),
      budget_(budget_beside(turn_->workers.budget(), limits.bytes)),
      scratch_(turn_->tables, turn_->workers, budget_->limit() / 4),
      queue_(*turn_) {
  upload_large_tables(*(*turn_).database);
  turn_->workers.set_budget(budget_);
  turn_->host.wants_reasons = true;
  turn_->store = nullptr;
  turn_->host.run_spilling = nullptr;
  turn_->host.open_files = [](const FileRequest&, exec::Tables&) -> TablePtr {
    fail(ErrorKind::Unsupported, "a server reads only the tables that it was started with");
  };
  (*turn_).admits = [this](const sql::syntax::Statement& own) { return scratch_.admit(own); };
  thread_ = std::thread([this] { work(); });
}

Service::~Service() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  has_news_.notify_one();
  thread_.join();
  (*turn_).admits = nullptr;
}

Result Service::run(Statements statements, const std::function<bool()>& is_dropped) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + time_limit_;
  const auto request = std::make_shared<Request>(std::move(statements));
  std::unique_lock lock(mutex_);
  if (requests_.size() >= kMostRequests) throw Declined{Declined::Cause::Overload};
  const u64 ticket = ++last_ticket_;
  requests_.emplace(ticket, request);
  arrived_.push_back(ticket);
  has_news_.notify_one();
  while (!request->ended.wait_for(lock, kDropCheckInterval,
                                  [&] { return request->outcome.has_value(); })) {
    const bool is_late = Clock::now() > deadline;
    if (!is_late && !is_dropped()) continue;
    requests_.erase(ticket);
    abandoned_.push_back(ticket);
    // It may be in a step that does not suspend, such as planning.
    if (queue_.ticket_at_work() == ticket) turn_->workers.set_cancelled(true);
    throw Declined{is_late ? Declined::Cause::TimeLimit : Declined::Cause::Dropped};
  }
  engine::StatementQueue::Outcome& outcome = request->outcome.value();
  if (outcome.error) std::rethrow_exception(outcome.error);
  return std::move(outcome.result.value());
}

void Service::work() {
  while (take_news()) {
    if (auto outcome = queue_.resume()) {
      finish(std::move(*outcome));
    } else {
      queue_.wait();
    }
  }
}

bool Service::take_news() {
  std::vector<std::pair<u64, std::shared_ptr<Request>>> arrived;
  std::vector<u64> abandoned;
  {
    std::unique_lock lock(mutex_);
    has_news_.wait(lock, [this] { return is_stopping_ || !arrived_.empty() || !queue_.empty(); });
    if (is_stopping_) return false;
    for (const u64 ticket : std::exchange(arrived_, {})) {
      if (const auto found = requests_.find(ticket); found != requests_.end())
        arrived.emplace_back(*found);
    }
    abandoned.swap(abandoned_);
    turn_->workers.set_cancelled(false);
  }
  const Workers::Scope scope(turn_->workers);
  for (const u64 ticket : abandoned) queue_.cancel(ticket);
  for (const auto& [ticket, request] : arrived) start(ticket, request->statements);
  return true;
}

void Service::start(u64 ticket, const Statements& statements) try {
  sql::Script script(statements.sql, statements.parameters);
  if (script.size() == 0) fail(ErrorKind::Syntax, "there is no statement to run");
  queue_.add(ticket, std::move(script));
} catch (...) {
  finish({.ticket = ticket, .is_last = true, .error = std::current_exception()});
}

void Service::finish(engine::StatementQueue::Outcome outcome) {
  const std::scoped_lock lock(mutex_);
  const auto found = requests_.find(outcome.ticket);
  if (!outcome.is_last || found == requests_.end()) return;
  // That was meant for another request. Any statement that is admitted can safely run again.
  if (is_cancellation(outcome.error)) return arrived_.push_back(outcome.ticket);
  found->second->outcome = std::move(outcome);
  found->second->ended.notify_one();
  requests_.erase(found);
}

}  // namespace sluice::server
