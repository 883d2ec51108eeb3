// The memory that a connection may take on the host. Memory is charged to the budget of the thread
// that allocates it, and refunded by whichever frees it, perhaps after the connection has closed.
//
// Inside a `Scope`, a thread draws on the budget a slice at a time and keeps what it has not spent
// as credit. Most charges and refunds therefore touch nothing that threads share.
#pragma once

#include <atomic>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "base/integers.h"

namespace sluice {

class OverMemoryLimit final : public std::bad_alloc {
 public:
  explicit OverMemoryLimit(std::string message);
  [[nodiscard]] const char* what() const noexcept override { return message_->c_str(); }

 private:
  std::shared_ptr<const std::string> message_;
};

class MemoryBudget : public std::enable_shared_from_this<MemoryBudget> {
 public:
  // Makes a budget this thread's, for a while. An owner of the budget must outlive it.
  class Scope {
   public:
    explicit Scope(MemoryBudget& budget);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    MemoryBudget* outer_;
    u64 outer_credit_;
  };

  [[nodiscard]] static std::shared_ptr<MemoryBudget> with_limit(u64 limit);
  // 80% of `machine_memory`. Every connection without a limit of its own shares it.
  [[nodiscard]] static MemoryBudget& of_process();
  // The process's, outside any scope.
  [[nodiscard]] static MemoryBudget& of_thread();

  [[nodiscard]] u64 limit() const { return limit_; }
  // With the credit that threads hold.
  [[nodiscard]] u64 used() const { return used_; }

  // Throws past the limit. The budget that it returns lasts until the refund.
  [[nodiscard]] static MemoryBudget* charge(u64 bytes);
  void refund(u64 bytes) noexcept;

 private:
  explicit MemoryBudget(u64 limit);
  void draw(u64 bytes);
  void release(u64 bytes) noexcept;

  u64 limit_;
  u64 slice_;
  // Its owners together hold one byte, and at zero it deletes itself.
  alignas(64) std::atomic<u64> used_ = 1;
};

// Charges this thread's budget for memory that is not in a `Buffer`, for as long as it lives.
class MemoryCharge {
 public:
  MemoryCharge() = default;
  explicit MemoryCharge(u64 bytes)
      : budget_(bytes == 0 ? nullptr : MemoryBudget::charge(bytes)), bytes_(bytes) {}
  MemoryCharge(MemoryCharge&& other) noexcept
      : budget_(std::exchange(other.budget_, nullptr)), bytes_(other.bytes_) {}
  MemoryCharge& operator=(MemoryCharge&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MemoryCharge() {
    if (budget_ != nullptr) budget_->refund(bytes_);
  }

 private:
  MemoryBudget* budget_ = nullptr;
  u64 bytes_ = 0;
};

}  // namespace sluice
