// The memory that a connection may take on the host. Arrays are charged to the budget of the
// thread that allocates them, and refunded by whichever frees them, perhaps after the connection.
#pragma once

#include <atomic>
#include <memory>
#include <new>
#include <string>

#include "base/integers.h"

namespace sluice {

class OverMemoryLimit final : public std::bad_alloc {
 public:
  explicit OverMemoryLimit(u64 limit);
  [[nodiscard]] const char* what() const noexcept override { return message_->c_str(); }

 private:
  std::shared_ptr<const std::string> message_;
};

class MemoryBudget : public std::enable_shared_from_this<MemoryBudget> {
 public:
  // Makes a budget this thread's, for a while. It may be null.
  class Scope {
   public:
    explicit Scope(MemoryBudget* budget);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    MemoryBudget* outer_;
  };

  explicit MemoryBudget(u64 limit) : limit_(limit) {}

  [[nodiscard]] u64 limit() const { return limit_; }
  [[nodiscard]] u64 used() const { return used_; }

  // For a block from malloc that nothing has written yet. Past the limit, frees it and throws.
  static void charge(void* block, size_t bytes);
  // For any block that is about to be freed. Returns whether it had been charged.
  static bool refund(const void* block) noexcept;

 private:
  u64 limit_;
  std::atomic<u64> used_ = 0;
};

}  // namespace sluice
