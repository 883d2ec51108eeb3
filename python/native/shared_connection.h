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

  explicit SharedConnection(Options options);
  SharedConnection(const SharedConnection&) = delete;
  SharedConnection& operator=(const SharedConnection&) = delete;
  ~SharedConnection();

  // Runs `body` without the GIL, after other threads' calls. Ctrl-C cancels the main thread's,
  // unless that has made its change already.
  void use(const std::function<void(Connection&)>& body);

  [[nodiscard]] Result result_of(const std::function<Result(Connection&)>& body);
  // The same, for what the public interface lacks.
  [[nodiscard]] Result result_within(const std::function<Result(Connection::State&)>& body);
  void interrupt() { connection_.interrupt(); }
  // A notice becomes a warning, which needs the GIL and may raise, so it waits for the call's end.
  [[nodiscard]] std::vector<std::string> take_notices();

 private:
  Options keeping_notices(Options options);
  // Returns whether it changed a table or a file.
  bool take_turn(const std::function<void(Connection&)>& body, bool hears_signals);
  void carry_on_after_fork();

  std::mutex notices_mutex_;
  std::vector<std::string> notices_;
  Connection connection_;
  std::timed_mutex mutex_;
  std::atomic<std::thread::id> user_;
  bool was_busy_at_fork_ = false;
};

}  // namespace sluice::python
