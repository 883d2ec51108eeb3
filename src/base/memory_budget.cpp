#include "base/memory_budget.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/machine_memory.h"
#include "base/recycler.h"

namespace sluice {
namespace {

struct Account {
  MemoryBudget* budget = nullptr;
  u64 credit = 0;
};

thread_local Account thread_account;

}  // namespace

OverMemoryLimit::OverMemoryLimit(std::string message)
    : message_(std::make_shared<std::string>(std::move(message))) {}

MemoryBudget::Scope::Scope(MemoryBudget& budget)
    : outer_(thread_account.budget), outer_credit_(thread_account.credit) {
  if (outer_ != &budget) thread_account = {&budget};
}

MemoryBudget::Scope::~Scope() {
  if (thread_account.budget == outer_) return;
  const Account closed = std::exchange(thread_account, {outer_, outer_credit_});
  if (closed.credit != 0) closed.budget->release(closed.credit);
}

// A thread holds two slices at most, so even 64 threads leave most of a small limit to the rest.
MemoryBudget::MemoryBudget(u64 limit)
    : limit_(limit), slice_(std::min(limit / 1024, u64{4} << 20)) {}

std::shared_ptr<MemoryBudget> MemoryBudget::with_limit(u64 limit) {
  return {new MemoryBudget(limit), [](MemoryBudget* budget) { budget->release(1); }};
}

// Never destroyed, because static buffers may outlive it.
MemoryBudget& MemoryBudget::of_process() {
  static const auto* const kBudget = new std::shared_ptr(with_limit(machine_memory() / 5 * 4));
  return **kBudget;
}

MemoryBudget& MemoryBudget::of_thread() {
  return thread_account.budget != nullptr ? *thread_account.budget : of_process();
}

MemoryBudget* MemoryBudget::charge(u64 bytes) {
  Account& account = thread_account;
  if (account.budget == nullptr) {
    of_process().draw(bytes);
    return &of_process();
  }
  MemoryBudget& budget = *account.budget;
  if (bytes > account.credit) {
    const u64 lacking = bytes - account.credit;
    const u64 room = budget.limit_ - std::min(budget.used(), budget.limit_);
    const u64 spare = room / 2 > lacking && room / 4 > budget.slice_ ? budget.slice_ : 0;
    budget.draw(lacking + spare);
    account.credit += lacking + spare;
  }
  account.credit -= bytes;
  return &budget;
}

void MemoryBudget::refund(u64 bytes) noexcept {
  Account& account = thread_account;
  if (account.budget != this) return release(bytes);
  account.credit += bytes;
  if (account.credit > 2 * slice_) release(std::exchange(account.credit, slice_) - slice_);
}

void MemoryBudget::draw(u64 bytes) {
  u64 used = used_;
  do {
    if (used > limit_ || bytes > limit_ - used) {
      throw OverMemoryLimit(fmt::format(
          "out of memory: the tables and this statement need more than the memory limit of {} "
          "MB{}; raise it, or ask for fewer rows, groups or columns",
          limit_ / 1'000'000,
          this == &of_process() ? ", which is 80% of the machine's or container's memory" : ""));
    }
  } while (!used_.compare_exchange_weak(used, used + bytes));
  // Blocks that are kept for reuse may fill only the room that is left, less some for what is not
  // counted. A few would not repay the trimming.
  const u64 kept = recycler::kept_bytes();
  if (kept <= limit_ / 64 || kept + (limit_ / 16) <= limit_ - used - bytes) return;
  recycler::return_freed_memory();
}

void MemoryBudget::release(u64 bytes) noexcept {
  if (used_.fetch_sub(bytes) == bytes) delete this;
}

}  // namespace sluice
