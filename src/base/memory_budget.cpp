#include "base/memory_budget.h"

#include <fmt/format.h>

#include <cstdlib>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "base/fork.h"

namespace sluice {
namespace {

struct Charge {
  std::shared_ptr<MemoryBudget> budget;
  size_t bytes;
};

// Beside the blocks, so that without a limit they cost nothing more.
struct Ledger {
  Ledger() {
    after_fork(this, [this] { abandon(mutex, charges); });
  }

  std::mutex mutex;
  std::unordered_map<const void*, Charge> charges;
};

thread_local MemoryBudget* current = nullptr;
std::atomic<size_t> charged_blocks = 0;

// Never destroyed, because static buffers may outlive it.
Ledger& ledger() {
  static auto* const kLedger = new Ledger;
  return *kLedger;
}

}  // namespace

OverMemoryLimit::OverMemoryLimit(u64 limit)
    : message_(std::make_shared<std::string>(
          fmt::format("out of memory: the tables and this statement need more than the memory "
                      "limit of {} MB; raise it, or ask for fewer rows, groups or columns",
                      limit / 1'000'000))) {}

MemoryBudget::Scope::Scope(MemoryBudget* budget) : outer_(std::exchange(current, budget)) {}
MemoryBudget::Scope::~Scope() { current = outer_; }

void MemoryBudget::charge(void* block, size_t bytes) try {
  MemoryBudget* const budget = current;
  if (budget == nullptr) return;
  const std::scoped_lock lock(ledger().mutex);
  if (bytes > budget->limit_ - budget->used_) throw OverMemoryLimit(budget->limit_);
  ledger().charges.emplace(block, Charge{budget->shared_from_this(), bytes});
  budget->used_ += bytes;
  ++charged_blocks;
} catch (...) {
  std::free(block);
  throw;
}

bool MemoryBudget::refund(const void* block) noexcept {
  if (charged_blocks == 0) return false;
  const std::scoped_lock lock(ledger().mutex);
  const auto entry = ledger().charges.extract(block);
  if (!entry) return false;
  entry.mapped().budget->used_ -= entry.mapped().bytes;
  --charged_blocks;
  return true;
}

}  // namespace sluice
