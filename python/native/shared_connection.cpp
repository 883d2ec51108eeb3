#include "shared_connection.h"

#include <nanobind/nanobind.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <utility>

#include "base/fork.h"
#include "base/stopwatch.h"
#include "engine/engine.h"
#include "without_gil.h"

namespace nb = nanobind;

namespace sluice::python {
namespace {

unsigned long main_thread = 0;
std::atomic<Connection*> interrupted_connection = nullptr;
struct sigaction python_action;

// Other libraries, such as Polars, put a handler of the longer form in front of Python's.
void on_interrupt(int signal, siginfo_t* info, void* context) {
  if (Connection* const connection = interrupted_connection) connection->interrupt();
  if ((python_action.sa_flags & SA_SIGINFO) != 0) {
    python_action.sa_sigaction(signal, info, context);
  } else {
    python_action.sa_handler(signal);
  }
}

// Python's handler only notes a signal for the interpreter, which is not running meanwhile.
class InterruptRelay {
 public:
  explicit InterruptRelay(Connection& connection) {
    if (interrupted_connection != nullptr) return;
    sigaction(SIGINT, nullptr, &python_action);
    installed_ = python_action.sa_handler != SIG_IGN && python_action.sa_handler != SIG_DFL;
    if (!installed_) return;
    interrupted_connection = &connection;
    struct sigaction relay = python_action;
    relay.sa_sigaction = on_interrupt;
    relay.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &relay, nullptr);
  }
  InterruptRelay(const InterruptRelay&) = delete;
  InterruptRelay& operator=(const InterruptRelay&) = delete;
  ~InterruptRelay() {
    if (!installed_) return;
    sigaction(SIGINT, &python_action, nullptr);
    interrupted_connection = nullptr;
  }

 private:
  bool installed_ = false;
};

}  // namespace

void SharedConnection::find_main_thread() {
  const nb::object thread = nb::module_::import_("threading").attr("main_thread")();
  main_thread = nb::cast<decltype(main_thread)>(thread.attr("ident"));
  // The thread that forks is the child's main one, and the old one's relay would never be removed.
  after_fork(&main_thread, [] {
    if (std::exchange(main_thread, PyThread_get_thread_ident()) == PyThread_get_thread_ident())
      return;
    if (interrupted_connection.exchange(nullptr) != nullptr)
      sigaction(SIGINT, &python_action, nullptr);
  });
}

SharedConnection::SharedConnection(Options options)
    : connection_(keeping_notices(std::move(options))) {
  after_fork(this, [this] { carry_on_after_fork(); });
}

SharedConnection::~SharedConnection() { forget_forks(this); }

// Another thread's call stops halfway in the child, so the tables cannot be trusted there.
void SharedConnection::carry_on_after_fork() {
  if (user_ == std::this_thread::get_id()) return;
  was_busy_at_fork_ |= user_.exchange({}) != std::thread::id();
  abandon(mutex_, notices_mutex_, notices_);
}

Options SharedConnection::keeping_notices(Options options) {
  options.on_notice = [this](std::string_view notice) {
    const std::scoped_lock lock(notices_mutex_);
    notices_.emplace_back(notice);
  };
  return options;
}

std::vector<std::string> SharedConnection::take_notices() {
  const std::scoped_lock lock(notices_mutex_);
  return std::exchange(notices_, {});
}

void SharedConnection::use(const std::function<void(Connection&)>& body) {
  if (user_ == std::this_thread::get_id()) {
    throw Error(ErrorKind::Unsupported, "a stream may not use the connection that is reading it");
  }
  if (was_busy_at_fork_) {
    throw Error(ErrorKind::Unsupported,
                "another thread was using this connection when the process forked; open a new one");
  }
  const Stopwatch watch;
  bool has_changed = false;
  try {
    has_changed = take_turn(body, PyThread_get_thread_ident() == main_thread);
  } catch (const Error&) {
    // A pending KeyboardInterrupt is the cause, so it takes the error's place.
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    throw;
  }
  // Ctrl-C came too late to cancel the change, and raising it now would say that it had. A short
  // call is as good as over when Ctrl-C comes, and a loop of them must still end.
  constexpr double kShortMs = 100;
  if (has_changed && watch.ms() > kShortMs && PyErr_CheckSignals() != 0) {
    if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) == 0) throw nb::python_error();
    PyErr_Clear();
    if (PyErr_WarnEx(PyExc_RuntimeWarning, "Ctrl-C came too late to cancel the statement", 2) != 0)
      throw nb::python_error();
  }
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

bool SharedConnection::take_turn(const std::function<void(Connection&)>& body, bool hears_signals) {
  const exec::Tables& tables = Connection::State::of(connection_)->database->tables;
  bool has_run = false;
  bool has_changed = false;
  const auto attempt = [&] {
    const std::unique_lock lock(mutex_, std::chrono::milliseconds(50));
    if (!lock) return;
    std::optional<InterruptRelay> relay;
    if (hears_signals) relay.emplace(connection_);
    const u64 changes = tables.changes();
    user_ = std::this_thread::get_id();
    try {
      body(connection_);
    } catch (...) {
      user_ = std::thread::id();
      throw;
    }
    user_ = std::thread::id();
    has_run = true;
    has_changed = tables.changes() != changes;
  };
  // Ctrl-C must also end the wait for another thread's call.
  while (!has_run) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    without_gil(attempt, [this] { interrupt(); });
  }
  return has_changed;
}

}  // namespace sluice::python
