#include "base/workers.h"

#include <algorithm>
#include <chrono>

#include "base/fork.h"

namespace sluice {
namespace {

using Clock = std::chrono::steady_clock;

// How long the calling thread works before it returns to its host.
constexpr auto kSlice = std::chrono::milliseconds(4);
// A query is several short loops, and waking a sleeping thread costs more than this spin.
constexpr auto kSpin = std::chrono::microseconds(100);

thread_local bool inside_body = false;
// Once it has passed, each poll takes one step.
thread_local Clock::time_point slice_end = Clock::time_point::max();

template <typename Condition>
bool spin_until(Condition condition) {
  const auto deadline = Clock::now() + kSpin;
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

class Workers::Loop final : public Pending {
 public:
  Loop(Workers& workers, size_t count, const Body& body)
      : workers_(workers), count_(count), body_(body) {
    shared_ = count > 1 && workers.size() > 1 && !inside_body;
    if (shared_) workers.offer(*this);
  }
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() override {
    next_ = count_;
    close();
    std::unique_lock lock(mutex_);
    left_.wait(lock, [this] { return helpers_ == 0; });
  }

  bool poll() override {
    const Scope scope(workers_);
    const auto deadline = std::min(Clock::now() + kSlice, slice_end);
    while (step(0)) {
      if (Clock::now() > deadline) return false;
    }
    close();
    return helpers_ == 0;
  }

  void wait() override {
    const auto idle = [this] { return next_ < count_ || helpers_ == 0; };
    if (spin_until(idle)) return;
    std::unique_lock lock(mutex_);
    left_.wait_for(lock, kSlice, idle);
  }

  // Called under the pool's lock, so no helper arrives after `close`.
  void enter() { ++helpers_; }

  void help(unsigned thread) {
    const Scope scope(workers_);
    while (step(thread)) {
    }
    const std::scoped_lock lock(mutex_);
    if (--helpers_ == 0) left_.notify_all();
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  bool step(unsigned thread) {
    const size_t index = next_++;
    if (index >= count_) return false;
    const bool was_inside = std::exchange(inside_body, true);
    try {
      workers_.throw_if_cancelled();
      body_(index, thread);
    } catch (...) {
      next_ = count_;
      const std::scoped_lock lock(mutex_);
      if (!error_ || index < error_index_) {
        error_ = std::current_exception();
        error_index_ = index;
      }
    }
    inside_body = was_inside;
    return true;
  }

  void close() {
    if (std::exchange(shared_, false)) workers_.withdraw();
  }

  Workers& workers_;
  size_t count_;
  const Body& body_;
  bool shared_ = false;
  std::atomic<size_t> next_ = 0;
  std::atomic<unsigned> helpers_ = 0;
  std::mutex mutex_;
  std::condition_variable left_;
  std::exception_ptr error_;
  size_t error_index_ = 0;
};

Workers::Workers(unsigned threads, ProgressSink on_progress, NoticeSink on_notice)
    : size_(std::max(1U, threads != 0 ? threads : std::thread::hardware_concurrency())),
      on_progress_(std::move(on_progress)),
      on_notice_(std::move(on_notice)),
      budget_(MemoryBudget::of_thread().shared_from_this()) {
  after_fork(this, [this] { abandon(threads_, mutex_, wake_); });
}

Workers::~Workers() {
  forget_forks(this);
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    ++offers_;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

Task<Done> Workers::run(size_t count, Body body) {
  Loop loop(*this, count, body);
  co_await Until{loop};
  loop.rethrow();
  co_return Done{};
}

Workers::Slice::Slice() { slice_end = Clock::now() + kSlice; }
Workers::Slice::~Slice() { slice_end = Clock::time_point::max(); }

void Workers::throw_if_cancelled() const {
  if (cancelled_) fail_as_cancelled();
}

void Workers::report(std::string_view what, u64 done, u64 total) {
  if (!on_progress_) return;
  const std::scoped_lock lock(progress_mutex_);
  on_progress_(what, done, total);
}

void Workers::offer(Loop& loop) {
  while (threads_.size() + 1 < size_) {
    threads_.emplace_back(&Workers::serve, this, static_cast<unsigned>(threads_.size() + 1));
  }
  {
    const std::scoped_lock lock(mutex_);
    loop_ = &loop;
    ++offers_;
  }
  wake_.notify_all();
}

void Workers::withdraw() {
  const std::scoped_lock lock(mutex_);
  loop_ = nullptr;
}

void Workers::serve(unsigned thread) {
  u64 seen = 0;
  const auto offered = [&] { return offers_ != seen; };
  while (true) {
    spin_until(offered);
    std::unique_lock lock(mutex_);
    wake_.wait(lock, offered);
    if (stopping_) return;
    seen = offers_;
    Loop* const loop = loop_;
    if (loop == nullptr) continue;
    loop->enter();
    lock.unlock();
    loop->help(thread);
  }
}

}  // namespace sluice
