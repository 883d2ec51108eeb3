#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

#include "sluice/sluice.h"

namespace sluice::python {

// A connection that any Python thread may use.
class SharedConnection {
 public:
  // Call once, with the GIL held, before any `use`.
  static void find_main_thread();

  explicit SharedConnection(Options options) : connection_(keeping_notices(std::move(options))) {}

  // Runs `body` without the GIL, after other threads' calls. Ctrl-C cancels the main thread's.
  void use(const std::function<void(Connection&)>& body);

  [[nodiscard]] Result result_of(const std::function<Result(Connection&)>& body);
  // The same, for what the public interface lacks.
  [[nodiscard]] Result result_within(const std::function<Result(Connection::State&)>& body);
  void interrupt() { connection_.interrupt(); }
  // A notice becomes a warning, which needs the GIL and may raise, so it waits for the call's end.
  [[nodiscard]] std::vector<std::string> take_notices();

 private:
  Options keeping_notices(Options options);
  void take_turn(const std::function<void(Connection&)>& body, bool hears_signals);

  std::mutex notices_mutex_;
  std::vector<std::string> notices_;
  Connection connection_;
  std::timed_mutex mutex_;
  std::atomic<std::thread::id> user_;
};

}  // namespace sluice::python
