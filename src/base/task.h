// Resumable execution. A query is a tree of `Task` coroutines. Its innermost task suspends on a
// `Pending`, such as a device's queue or a parallel loop, and control returns to the host:
//
//   Driver driver(run_query());
//   while (!driver.resume()) driver.wait();   // A browser returns to its event loop instead.
//
// Destroying the driver unwinds every task, which is how a query is cancelled.
//
// GCC 12 destroys an aggregate's members twice if it is a temporary in a statement with `co_await`.
// So such a value gets a name and a statement of its own.
#pragma once

#include <coroutine>
#include <exception>
#include <memory>
#include <optional>
#include <utility>

namespace sluice {

class Pending {
 public:
  Pending() = default;
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;
  virtual ~Pending() = default;

  // True once the work is complete. Never blocks, but may do a short stretch of the work.
  virtual bool poll() = 0;
  // Blocks for a few milliseconds at most, until polling is worthwhile. Never throws.
  virtual void wait() = 0;
};

// Where a tree of tasks stopped, and what for.
struct Suspension {
  std::coroutine_handle<> task;
  Pending* pending = nullptr;
  std::exception_ptr* error = nullptr;  // Receives what polling throws.
};

// `co_await Until{pending}` suspends the tree until the work is complete, and throws if it fails.
struct Until {
  explicit Until(Pending& work) : pending(work) {}

  Pending& pending;
  std::exception_ptr error;

  [[nodiscard]] static bool await_ready() { return false; }
  template <typename Promise>
  void await_suspend(std::coroutine_handle<Promise> task) {
    *task.promise().suspension = {task, &pending, &error};
  }
  void await_resume() const {
    if (error) std::rethrow_exception(error);
  }
};

// The result of a task that has none.
struct Done {};

template <typename T>
class [[nodiscard]] Task {
 public:
  struct promise_type {  // NOLINT(readability-identifier-naming): the standard fixes the name.
    Suspension* suspension = nullptr;
    std::coroutine_handle<> parent;
    std::optional<T> value;
    std::exception_ptr error;

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    // The driver resumes the parent, so the stack stays flat without relying on tail calls.
    std::suspend_always final_suspend() noexcept {
      *suspension = {parent, nullptr};
      return {};
    }
    void return_value(T result) { value.emplace(std::move(result)); }
    void unhandled_exception() { error = std::current_exception(); }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  [[nodiscard]] static bool await_ready() { return false; }
  template <typename Promise>
  void await_suspend(std::coroutine_handle<Promise> parent) {
    handle_.promise().parent = parent;
    schedule(*parent.promise().suspension);
  }
  T await_resume() {
    promise_type& promise = handle_.promise();
    if (promise.error) std::rethrow_exception(promise.error);
    return std::move(*promise.value);
  }

  void schedule(Suspension& suspension) {
    handle_.promise().suspension = &suspension;
    suspension = {handle_, nullptr};
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

template <typename T>
class Driver {
 public:
  explicit Driver(Task<T> task) : task_(std::move(task)) { task_.schedule(suspension_); }
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() = default;

  // Runs until the task ends (true) or has to wait (false).
  bool resume() {
    while (step()) {
    }
    return done();
  }
  // Runs to the next suspension. False if the task has ended or has to wait.
  bool step() {
    if (done()) return false;
    try {
      if (suspension_.pending != nullptr && !suspension_.pending->poll()) return false;
    } catch (...) {
      *suspension_.error = std::current_exception();
    }
    std::exchange(suspension_, {}).task.resume();
    return true;
  }
  [[nodiscard]] bool done() const { return !suspension_.task; }
  void wait() const {
    if (suspension_.pending != nullptr) suspension_.pending->wait();
  }
  // Once `resume` has returned true: the task's value, or its exception.
  T take() { return task_.await_resume(); }

 private:
  Suspension suspension_;
  Task<T> task_;
};

template <typename T>
T run_to_end(Task<T> task) {
  // On the stack, GCC takes the task's pointer to it for one that dangles.
  const auto driver = std::make_unique<Driver<T>>(std::move(task));
  while (!driver->resume()) driver->wait();
  return driver->take();
}

}  // namespace sluice
