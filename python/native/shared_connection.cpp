#include "shared_connection.h"

#include <nanobind/nanobind.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <utility>

#include "engine/engine.h"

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
  try {
    take_turn(body, PyThread_get_thread_ident() == main_thread);
  } catch (const Error&) {
    // A pending KeyboardInterrupt is the cause, so it takes the error's place.
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    throw;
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
    return body(*turn);
  });
}

void SharedConnection::take_turn(const std::function<void(Connection&)>& body, bool hears_signals) {
  const nb::gil_scoped_release release;
  std::unique_lock lock(mutex_, std::defer_lock);
  // Ctrl-C must also end the wait for another thread's call.
  while (!lock.try_lock_for(std::chrono::milliseconds(50))) {
    if (!hears_signals) continue;
    const nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
  std::optional<InterruptRelay> relay;
  if (hears_signals) relay.emplace(connection_);
  user_ = std::this_thread::get_id();
  try {
    body(connection_);
  } catch (...) {
    user_ = std::thread::id();
    throw;
  }
  user_ = std::thread::id();
}

}  // namespace sluice::python
