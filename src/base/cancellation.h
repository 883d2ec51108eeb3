// Lets long work that has no `Workers` at hand, such as parsing or one evaluation of a huge
// expression, find out that its statement was cancelled.
#pragma once

#include <atomic>

namespace sluice {

[[noreturn]] void fail_as_cancelled();

// The flag of the statement that this thread works for. Make one outside a loop, and ask it inside.
class Cancellation {
 public:
  // Makes a flag this thread's, for a while.
  class Scope {
   public:
    explicit Scope(const std::atomic<bool>& flag);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    const std::atomic<bool>* outer_;
  };

  Cancellation();

  [[nodiscard]] bool is_requested() const { return flag_->load(std::memory_order_relaxed); }
  void check() const {
    if (is_requested()) fail_as_cancelled();
  }

 private:
  const std::atomic<bool>* flag_;
};

// A comparison with which a long sort can be cancelled. The items are then unspecified.
template <typename Less>
auto cancellable(Less less) {
  return [less, cancellation = Cancellation()](const auto& a, const auto& b) {
    cancellation.check();
    return less(a, b);
  };
}

}  // namespace sluice
