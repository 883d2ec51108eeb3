// Runs the statements of many threads on one connection, so that they share its tables and scans.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "engine/statement_queue.h"
#include "server/scratch.h"

namespace sluice::server {

// A request that was not run, or not to its end, though nothing is wrong with its SQL.
struct Declined {
  enum class Cause : u8 { Overload, TimeLimit, Dropped };
  Cause cause;
};

struct RequestLimits {
  double seconds = 30;  // With the time that it waits for others.
  // For all that are in hand, and for scratch tables. By default half of what the tables leave.
  std::optional<u64> bytes;
};

class Service {
 public:
  // From here on the connection reads and writes no file, and its tables cannot change.
  Service(Connection& connection, const RequestLimits& limits);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();

  // From any thread. Gives the last statement's result, and asks `is_dropped` while it waits.
  [[nodiscard]] Result run(Statements statements, const std::function<bool()>& is_dropped);
  [[nodiscard]] MemoryBudget& budget() const { return *budget_; }

 private:
  struct Request {
    Statements statements;
    std::condition_variable ended;
    std::optional<engine::StatementQueue::Outcome> outcome;
  };

  void work();
  // Returns whether to go on.
  bool take_news();
  void start(u64 ticket, const Statements& statements);
  void finish(engine::StatementQueue::Outcome outcome);

  engine::Turn turn_;
  std::chrono::duration<double> time_limit_;
  std::shared_ptr<MemoryBudget> budget_;
  ScratchTables scratch_;
  engine::StatementQueue queue_;

  std::mutex mutex_;  // For all that follows.
  std::condition_variable has_news_;
  std::map<u64, std::shared_ptr<Request>> requests_;
  std::vector<u64> arrived_;
  std::vector<u64> abandoned_;
  u64 last_ticket_ = 0;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace sluice::server
