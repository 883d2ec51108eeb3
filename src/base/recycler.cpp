#include "base/recycler.h"

#include <cstdlib>
#include <new>

#include "base/memory_budget.h"

// WebAssembly's pages are never fresh twice, and the sanitizer has to see each block freed.
#if defined(__EMSCRIPTEN__) || defined(__SANITIZE_ADDRESS__)

namespace sluice::recycler {

void* take(size_t bytes) {
  void* const block = std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  MemoryBudget::charge(block, bytes);
  return block;
}

void give_back(void* block, size_t /*bytes*/) noexcept {
  MemoryBudget::refund(block);
  std::free(block);
}

void release_all() noexcept {}

}  // namespace sluice::recycler

#else

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "base/fork.h"
#include "base/integers.h"

namespace sluice::recycler {
namespace {

constexpr size_t kLeastKept = size_t{32} << 10;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr auto kIdle = std::chrono::seconds(3);

// It is held for a few instructions, far less than sleeping would take.
class SpinLock {
 public:
  void lock() {
    for (int tries = 0; held_.test_and_set(std::memory_order_acquire); ++tries) {
      if (tries > 64) std::this_thread::yield();
    }
  }
  void unlock() { held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag held_;
};

// The free blocks of one size. Each starts with a pointer to the next.
struct alignas(64) Bin {
  SpinLock lock;
  void* first = nullptr;
  size_t count = 0;
  size_t fewest = 0;  // Since the last sweep, so this many were never needed.
};

// Four sizes for each power of two.
size_t bin_of(size_t bytes) {
  const auto shift = static_cast<size_t>(std::bit_width(bytes - 1)) - 3;
  return (4 * shift) + ((bytes - 1) >> shift) - 4;
}

size_t size_of(size_t bin) { return (5 + (bin % 4)) << (bin / 4); }

void* allocate(size_t bytes) {
  if (bytes < kHugePage) return std::aligned_alloc(64, bytes);
  const size_t rounded = ceil_div(bytes, kHugePage) * kHugePage;
  void* const block = std::aligned_alloc(kHugePage, rounded);
#ifdef MADV_HUGEPAGE
  if (block != nullptr) madvise(block, bytes, MADV_HUGEPAGE);
#endif
  return block;
}

class Recycler {
 public:
  Recycler() {
    after_fork(this, [this] { abandon(bins_, kept_bytes_, sweeping_); });
  }

  void* pop(size_t index) {
    Bin& bin = bins_[index];
    const std::scoped_lock lock(bin.lock);
    if (bin.count == 0) return nullptr;
    bin.fewest = std::min(bin.fewest, --bin.count);
    kept_bytes_ -= size_of(index);
    return std::exchange(bin.first, *static_cast<void**>(bin.first));
  }

  void push(void* block, size_t index) noexcept {
    if (kept_bytes_ + size_of(index) > most_bytes_) return std::free(block);
    {
      Bin& bin = bins_[index];
      const std::scoped_lock lock(bin.lock);
      *static_cast<void**>(block) = std::exchange(bin.first, block);
      ++bin.count;
      kept_bytes_ += size_of(index);
    }
    if (!sweeping_ && !sweeping_.exchange(true)) start_sweeping();
  }

  void release(bool only_unused) noexcept {
    for (size_t index = 0; index < bins_.size(); ++index) {
      Bin& bin = bins_[index];
      std::unique_lock lock(bin.lock);
      const size_t unused = std::exchange(bin.fewest, bin.count);
      size_t count = only_unused ? unused : bin.count;
      lock.unlock();
      while (count-- > 0) std::free(pop(index));
    }
  }

 private:
  void start_sweeping() noexcept {
    try {
      std::thread([this] { sweep(); }).detach();
    } catch (const std::exception&) {
      sweeping_ = false;
      release(false);
    }
  }

  void sweep() {
    while (true) {
      std::this_thread::sleep_for(kIdle);
      release(true);
      sweeping_ = false;
      if (kept_bytes_ == 0 || sweeping_.exchange(true)) return;
    }
  }

  std::array<Bin, size_t{4} * 62> bins_;
  std::atomic<size_t> kept_bytes_ = 0;
  std::atomic<bool> sweeping_ = false;
  size_t most_bytes_ = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) / 6;
};

// Never destroyed, because its thread and static buffers may outlive it.
Recycler& instance() {
  static auto* const kRecycler = new Recycler;
  return *kRecycler;
}

void* find_block(size_t bytes) {
  if (bytes < kLeastKept) return std::malloc(bytes);
  const size_t bin = bin_of(bytes);
  void* const block = instance().pop(bin);
  return block != nullptr ? block : allocate(size_of(bin));
}

}  // namespace

void* take(size_t bytes) {
  void* block = find_block(bytes);
  if (block == nullptr) {
    release_all();
    block = find_block(bytes);
  }
  if (block == nullptr) throw std::bad_alloc();
  MemoryBudget::charge(block, bytes < kLeastKept ? bytes : size_of(bin_of(bytes)));
  return block;
}

// Under a limit nothing is kept, since that would take memory outside it.
void give_back(void* block, size_t bytes) noexcept {
  if (MemoryBudget::refund(block) || bytes < kLeastKept) return std::free(block);
  instance().push(block, bin_of(bytes));
}

void release_all() noexcept { instance().release(false); }

}  // namespace sluice::recycler

#endif
