#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "sluice/sluice.h"

namespace sluice::python {

// A connection that any Python thread may use. Its cursors are more of these, over the same tables.
class SharedConnection {
 public:
  struct Habits {
    bool finds_variables = false;
    bool shows_progress = false;
  };
  using Body = std::function<void(Connection&)>;
  // It returns false, and does nothing, if its work is more than queries.
  using Queries = std::function<bool(Connection&)>;

  SharedConnection(const Options& options, Habits habits);
  SharedConnection(const SharedConnection&) = delete;
  SharedConnection& operator=(const SharedConnection&) = delete;
  ~SharedConnection();

  [[nodiscard]] std::shared_ptr<SharedConnection> cursor() const;

  // Runs `body` without the GIL, after other threads' calls. Ctrl-C cancels the main thread's,
  // unless that has made its change already. While another cursor is at work, `beside` may run on a
  // spare engine in its place.
  void use(const Body& body, Queries beside = {});

  [[nodiscard]] Result result_of(const std::function<Result(Connection&)>& body);
  // The same, for what the public interface lacks.
  [[nodiscard]] Result result_within(const std::function<Result(Connection::State&)>& body);
  [[nodiscard]] bool is_used_by_this_thread() const;
  // For a `body`: whether its statements have read a frame or a result in a Python variable.
  [[nodiscard]] bool has_read_variables() const;
  // Leaves other cursors' statements alone.
  void interrupt();
  // How many of its calls have changed a table, a view or a file.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }
  // A notice becomes a warning, which needs the GIL and may raise, so it waits for the call's end.
  [[nodiscard]] std::vector<std::string> take_notices();

 private:
  struct Shared;
  struct Call;
  class Visit;

  explicit SharedConnection(std::shared_ptr<Shared> shared);
  // Returns whether it changed a table or a file.
  bool take_turn(const Body& body, Queries beside, Call& call);
  bool run_on_main(const Body& body, Call& call);

  std::shared_ptr<Shared> shared_;
  std::atomic<std::uint64_t> changes_ = 0;
};

}  // namespace sluice::python
