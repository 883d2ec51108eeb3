#include "without_gil.h"

#include <Python.h>

#include <chrono>
#include <exception>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "base/fork.h"

namespace sluice::python {
namespace {

struct Calls {
  Calls() {
    after_fork(this, [this] { abandon(mutex, stops); });
  }

  std::mutex mutex;
  std::list<const std::function<void()>*> stops;
};

// Never destroyed, because a daemon thread may outlive it.
Calls& calls() {
  static auto* const kCalls = new Calls;
  return *kCalls;
}

void forget_call(const std::function<void()>* stop) {
  const std::scoped_lock lock(calls().mutex);
  std::erase(calls().stops, stop);
}

thread_local const std::function<void()>* stop_of_thread = nullptr;

class RunningCall {
 public:
  explicit RunningCall(const std::function<void()>& stop)
      : outer_(std::exchange(stop_of_thread, &stop)) {
    const std::scoped_lock lock(calls().mutex);
    calls().stops.push_back(&stop);
  }
  RunningCall(const RunningCall&) = delete;
  RunningCall& operator=(const RunningCall&) = delete;
  ~RunningCall() { forget_call(std::exchange(stop_of_thread, outer_)); }

 private:
  const std::function<void()>* outer_;
};

// Once Python is exiting, it ends a thread that asks for the GIL by unwinding its stack. That would
// abort at the first `noexcept` frame, so the unwinding is held up here for good.
struct UnwindingTrap {
  UnwindingTrap() = default;
  UnwindingTrap(const UnwindingTrap&) = delete;
  UnwindingTrap& operator=(const UnwindingTrap&) = delete;
  ~UnwindingTrap() {
    if (!is_set) return;
    forget_call(stop_of_thread);  // The exit would wait for it in vain.
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }

  bool is_set = true;
};

}  // namespace

void without_gil(const std::function<void()>& body, const std::function<void()>& stop) {
  std::exception_ptr error;
  UnwindingTrap trap;
  PyThreadState* const thread = PyEval_SaveThread();
  try {
    const RunningCall call(stop);
    body();
  } catch (const std::exception&) {
    error = std::current_exception();
  }
  PyEval_RestoreThread(thread);
  trap.is_set = false;
  if (error) std::rethrow_exception(error);
}

void with_gil(const std::function<void()>& body) {
  std::exception_ptr error;
  UnwindingTrap trap;
  const PyGILState_STATE state = PyGILState_Ensure();
  try {
    body();
  } catch (const std::exception&) {
    error = std::current_exception();
  }
  PyGILState_Release(state);
  trap.is_set = false;
  if (error) std::rethrow_exception(error);
}

void stop_calls_without_gil() {
  // A call that reads a pipe may never end.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  while (std::chrono::steady_clock::now() < deadline) {
    {
      const std::scoped_lock lock(calls().mutex);
      if (calls().stops.empty()) return;
      for (const std::function<void()>* stop : calls().stops) {
        if (*stop) (*stop)();
      }
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace sluice::python
