#include "without_gil.h"

#include <Python.h>
#include <unistd.h>

#include <chrono>
#include <exception>
#include <list>
#include <mutex>
#include <thread>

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

class RunningCall {
 public:
  explicit RunningCall(const std::function<void()>& stop) : stop_(&stop) {
    const std::scoped_lock lock(calls().mutex);
    calls().stops.push_back(stop_);
  }
  RunningCall(const RunningCall&) = delete;
  RunningCall& operator=(const RunningCall&) = delete;
  ~RunningCall() {
    const std::scoped_lock lock(calls().mutex);
    std::erase_if(calls().stops, [this](const auto* stop) { return stop == stop_; });
  }

 private:
  const std::function<void()>* stop_;
};

// Once Python is exiting, it ends a thread that asks for the GIL by unwinding its stack. That would
// abort at the first `noexcept` frame, so the unwinding is held up here for good.
struct UnwindingTrap {
  UnwindingTrap() = default;
  UnwindingTrap(const UnwindingTrap&) = delete;
  UnwindingTrap& operator=(const UnwindingTrap&) = delete;
  ~UnwindingTrap() {
    if (!is_set) return;
    while (true) pause();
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
