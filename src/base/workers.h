#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "base/cancellation.h"
#include "base/integers.h"
#include "base/memory_budget.h"
#include "base/task.h"

namespace sluice {

// A connection's threads, with the cancellation flag and the progress reports of their work.
// The calling thread is number 0 and takes its share, so a pool of one starts no thread.
class Workers {
 public:
  using Body = std::function<void(size_t index, unsigned thread)>;
  using ProgressSink = std::function<void(std::string_view what, u64 done, u64 total)>;
  using NoticeSink = std::function<void(std::string_view)>;

  // For a while, this thread's work is charged to their budget and stops at their flag.
  class Scope {
   public:
    explicit Scope(const Workers& workers)
        : budget_(*workers.budget_), cancellation_(workers.cancelled_) {}

   private:
    MemoryBudget::Scope budget_;
    Cancellation::Scope cancellation_;
  };

  // Held while a task is resumed. Many short loops then return to the host as one long one does.
  class Slice {
   public:
    Slice();
    Slice(const Slice&) = delete;
    Slice& operator=(const Slice&) = delete;
    ~Slice();
  };

  explicit Workers(unsigned threads, ProgressSink on_progress = {}, NoticeSink on_notice = {});
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  [[nodiscard]] unsigned size() const { return size_; }

  // Calls `body` for every index below `count`, handing them out in order. If calls throw, the
  // lowest index's exception comes back. A loop inside another's body stays on its thread.
  Task<Done> run(size_t count, Body body);
  // The same, blocking until the end.
  void for_each(size_t count, Body body) { run_to_end(run(count, std::move(body))); }

  // What their work is charged to. At first, the budget of the thread that made them.
  [[nodiscard]] const MemoryBudget& budget() const { return *budget_; }
  void set_budget(std::shared_ptr<MemoryBudget> budget) { budget_ = std::move(budget); }

  void set_cancelled(bool cancelled) noexcept { cancelled_ = cancelled; }
  void throw_if_cancelled() const;
  // Callable from any thread.
  void report(std::string_view what, u64 done, u64 total);
  // Only from the thread that is using the connection.
  void notify(std::string_view notice) const {
    if (on_notice_) on_notice_(notice);
  }

 private:
  class Loop;
  void offer(Loop& loop);
  void withdraw();
  void serve(unsigned thread);

  unsigned size_;
  std::vector<std::thread> threads_;  // Started by the first loop that can use them.
  std::mutex mutex_;
  std::condition_variable wake_;
  Loop* loop_ = nullptr;
  std::atomic<u64> offers_ = 0;
  bool stopping_ = false;
  std::atomic<bool> cancelled_ = false;
  std::mutex progress_mutex_;
  ProgressSink on_progress_;
  NoticeSink on_notice_;
  std::shared_ptr<MemoryBudget> budget_;
};

}  // namespace sluice
