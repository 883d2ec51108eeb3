#include "shared_connection.h"

#include <nanobind/nanobind.h>

#include <chrono>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "base/fork.h"
#include "base/stopwatch.h"
#include "engine/engine.h"
#include "interrupt_relay.h"
#include "progress_bar.h"
#include "spare_engines.h"
#include "variables.h"
#include "without_gil.h"

namespace nb = nanobind;

namespace sluice::python {

// What a connection has in common with its cursors.
struct SharedConnection::Shared {
  struct Running {
    const SharedConnection* cursor;
    Connection* engine;
  };

  Shared(const Options& options, Habits own_habits)
      : habits(own_habits), main(reporting(options)), spares(reporting(options), state()) {
    after_fork(this, [this] { carry_on_after_fork(); });
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() { forget_forks(this); }

  Connection::State& state() { return *Connection::State::of(main); }

  Options reporting(Options options) {
    options.on_notice = [this](std::string_view notice) {
      const std::scoped_lock lock(lists_mutex);
      notices.emplace_back(notice);
    };
    if (habits.shows_progress) options.on_progress = ProgressBar::report;
    return options;
  }

  // Another thread's call stops halfway in the child, so the tables cannot be trusted there.
  void carry_on_after_fork() {
    if (user == std::this_thread::get_id()) return;
    was_busy_at_fork |= user.exchange({}) != std::thread::id() || !running.empty();
    abandon(turn_mutex, lists_mutex, notices, running);
  }

  const Habits habits;
  std::mutex lists_mutex;
  std::vector<std::string> notices;
  std::vector<Running> running;
  Connection main;
  SpareEngines spares;
  // These four say who has the main engine.
  std::timed_mutex turn_mutex;
  std::atomic<std::thread::id> user;
  std::atomic<const SharedConnection*> users_cursor = nullptr;
  const Call* users_call = nullptr;
  bool was_busy_at_fork = false;
};

// What one call holds of Python's, and so must free with the GIL.
struct SharedConnection::Call {
  Variables variables;
  std::optional<nb::python_error> raised;

  // If a signal's handler has raised, or now does, that is Python's current error.
  bool is_signalled() {
    if (!raised) return PyErr_CheckSignals() != 0;
    raised->restore();
    raised.reset();
    return true;
  }
};

// One call's stay on an engine, which meanwhile hears its interrupts and sees its variables.
class SharedConnection::Visit {
 public:
  Visit(const SharedConnection& cursor, Connection& engine, Call& call)
      : shared_(*cursor.shared_), engine_(engine) {
    if (InterruptRelay::is_main_thread()) {
      relay_.emplace(engine);
      if (shared_.habits.shows_progress) bar_.emplace(call.raised);
    }
    Connection::State& state = *Connection::State::of(engine);
    state.find_host_table = [&](const std::string& name) {
      return call.variables.find(name, shared_.habits.finds_variables, state);
    };
    const std::scoped_lock lock(shared_.lists_mutex);
    shared_.running.push_back({&cursor, &engine});
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    Connection::State::of(engine_)->find_host_table = nullptr;
    const std::scoped_lock lock(shared_.lists_mutex);
    std::erase_if(shared_.running,
                  [this](const Shared::Running& each) { return each.engine == &engine_; });
  }

 private:
  Shared& shared_;
  Connection& engine_;
  std::optional<InterruptRelay> relay_;
  std::optional<ProgressBar> bar_;
};

SharedConnection::SharedConnection(const Options& options, Habits habits)
    : shared_(std::make_shared<Shared>(options, habits)) {}

SharedConnection::SharedConnection(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

SharedConnection::~SharedConnection() = default;

std::shared_ptr<SharedConnection> SharedConnection::cursor() const {
  return std::shared_ptr<SharedConnection>(new SharedConnection(shared_));
}

std::vector<std::string> SharedConnection::take_notices() {
  const std::scoped_lock lock(shared_->lists_mutex);
  return std::exchange(shared_->notices, {});
}

void SharedConnection::interrupt() {
  const std::scoped_lock lock(shared_->lists_mutex);
  for (const auto& [cursor, engine] : shared_->running) {
    if (cursor == this) engine->interrupt();
  }
}

bool SharedConnection::is_used_by_this_thread() const {
  return shared_->user == std::this_thread::get_id();
}

bool SharedConnection::has_read_variables() const {
  return shared_->users_call->variables.has_lent_any();
}

void SharedConnection::use(const Body& body, Queries beside) {
  if (is_used_by_this_thread()) {
    throw Error(ErrorKind::Unsupported, "a stream may not use the connection that is reading it");
  }
  if (shared_->was_busy_at_fork) {
    throw Error(ErrorKind::Unsupported,
                "another thread was using this connection when the process forked; open a new one");
  }
  const Stopwatch watch;
  Call call;
  bool has_changed = false;
  try {
    has_changed = take_turn(body, std::move(beside), call);
  } catch (const Error&) {
    // A pending KeyboardInterrupt is the cause, so it takes the error's place.
    if (call.is_signalled()) throw nb::python_error();
    throw;
  }
  // Ctrl-C came too late to cancel the change, and raising it now would say that it had. A short
  // call is as good as over when Ctrl-C comes, and a loop of them must still end.
  constexpr double kShortMs = 100;
  if (has_changed && watch.ms() > kShortMs && call.is_signalled()) {
    if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) == 0) throw nb::python_error();
    PyErr_Clear();
    if (PyErr_WarnEx(PyExc_RuntimeWarning, "Ctrl-C came too late to cancel the statement", 2) != 0)
      throw nb::python_error();
  }
  if (call.raised && call.is_signalled()) throw nb::python_error();
}

Result SharedConnection::result_of(const std::function<Result(Connection&)>& body) {
  Result result(nullptr);
  use([&](Connection& connection) { result = body(connection); });
  return result;
}

Result SharedConnection::result_within(const std::function<Result(Connection::State&)>& body) {
  return result_of([&](Connection& connection) {
    const engine::Turn turn(Connection::State::of(connection));
    const Workers::Scope scope(turn->workers);
    return body(*turn);
  });
}

bool SharedConnection::run_on_main(const Body& body, Call& call) {
  Shared& shared = *shared_;
  const exec::Tables& tables = shared.state().database->tables;
  const u64 changes = tables.changes();
  shared.user = std::this_thread::get_id();
  shared.users_cursor = this;
  shared.users_call = &call;
  // The statements before one that fails keep their changes.
  const auto leave = [&] {
    shared.user = std::thread::id();
    shared.users_cursor = nullptr;
    shared.users_call = nullptr;
    if (tables.changes() != changes) ++changes_;
    shared.spares.publish(shared.state());
  };
  try {
    const Visit visit(*this, shared.main, call);
    body(shared.main);
  } catch (...) {
    leave();
    throw;
  }
  leave();
  return tables.changes() != changes;
}

bool SharedConnection::take_turn(const Body& body, Queries beside, Call& call) {
  bool has_run = false;
  bool has_changed = false;
  const auto run_on_spare = [&](Connection& spare) {
    const Visit visit(*this, spare, call);
    has_run = beside(spare);
  };
  const auto attempt = [&] {
    std::unique_lock lock(shared_->turn_mutex, std::try_to_lock);
    if (!lock && beside && shared_->users_cursor != this && shared_->spares.lend(run_on_spare)) {
      beside = nullptr;
      return;
    }
    if (!lock && !lock.try_lock_for(std::chrono::milliseconds(50))) return;
    has_changed = run_on_main(body, call);
    has_run = true;
  };
  // Ctrl-C must also end the wait for another thread's call.
  while (!has_run) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    without_gil(attempt, [this] { interrupt(); });
  }
  return has_changed;
}

}  // namespace sluice::python
