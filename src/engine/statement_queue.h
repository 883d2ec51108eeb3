// Runs a connection's statements in the order that they arrive. Neighbouring queries form a
// membership: each runs until it wants a scan, one scan on each processor serves them, and each
// goes on. Only one of them is at work at any moment, so they take turns at the threads and the
// device.
#pragma once

#include <atomic>
#include <exception>
#include <list>
#include <memory>
#include <optional>

#include "engine/engine.h"

namespace sluice::engine {

class StatementQueue {
 public:
  // How one statement ended. An error also drops the rest of its ticket's statements.
  struct Outcome {
    u64 ticket = 0;
    bool is_last = false;  // Of its ticket.
    std::optional<Result> result;
    std::exception_ptr error;
  };

  explicit StatementQueue(Connection::State& connection) : connection_(connection) {}

  // Outcomes come in order within a ticket, and otherwise as they are ready.
  void add(u64 ticket, sql::Script script);
  // The ticket has no further outcome.
  void cancel(u64 ticket);

  // Does a short stretch of work. A full memory fails statements, and never this call.
  [[nodiscard]] std::optional<Outcome> resume();
  // Blocks for a few milliseconds at most, until `resume` has something to do.
  void wait() const;
  [[nodiscard]] bool empty() const { return membership_.empty() && waiting_.empty(); }
  [[nodiscard]] bool is_between_statements() const { return membership_.empty(); }
  // For any thread: whose statement `resume` last went on with.
  [[nodiscard]] u64 ticket_at_work() const { return ticket_at_work_; }

 private:
  struct Entry {
    u64 ticket = 0;
    std::shared_ptr<const sql::Script> script;
    size_t index = 0;
    bool cancelled = false;
    bool has_turn = false;
    exec::ScanMembership membership;
    std::optional<Driver<Result>> driver;
    std::exception_ptr failure_to_start;

    [[nodiscard]] bool is_done() const { return failure_to_start || (driver && driver->done()); }
    [[nodiscard]] bool is_at_work() const { return !is_done() && !membership.is_waiting(); }
  };
  using Entries = std::list<Entry>;

  void form_shared_scan();
  void advance(Entry& entry);
  void fail_members(const std::exception_ptr& error);
  void start_scan();
  [[nodiscard]] bool resume_scan();
  [[nodiscard]] Outcome finish(Entries::iterator entry);

  Connection::State& connection_;
  std::atomic<u64> ticket_at_work_ = 0;
  Entries waiting_;
  Entries membership_;
  std::optional<Driver<Done>> scan_;  // It uses the membership, so it is destroyed first.
};

}  // namespace sluice::engine
