#include "interrupt_relay.h"

#include <nanobind/nanobind.h>

#include <atomic>
#include <csignal>
#include <utility>

#include "base/fork.h"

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

}  // namespace

void InterruptRelay::find_main_thread() {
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

bool InterruptRelay::is_main_thread() { return PyThread_get_thread_ident() == main_thread; }

InterruptRelay::InterruptRelay(Connection& connection) {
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

InterruptRelay::~InterruptRelay() {
  if (!installed_) return;
  sigaction(SIGINT, &python_action, nullptr);
  interrupted_connection = nullptr;
}

}  // namespace sluice::python
