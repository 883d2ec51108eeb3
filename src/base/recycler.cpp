#include "base/recycler.h"

#include <cstdlib>
#include <cstring>
#include <new>

#include "base/cancellation.h"
#include "base/memory_budget.h"
#include "base/os/memory.h"

namespace sluice::recycler {
namespace {

// The budget that a block is charged to is noted just past its end.
struct Trailer {
  MemoryBudget* budget;
};

// Null if there is no room.
void* allocate_with_trailer(size_t bytes, size_t alignment) {
  void* block = nullptr;
  return posix_memalign(&block, alignment, bytes + sizeof(Trailer)) == 0 ? block : nullptr;
}

// `find` gives a block, or null. It comes second, so that what is too large names the limit.
template <typename Find>
void* charge_and(size_t bytes, Find find) {
  // Long work on one thread is a chain of passes that each fill a large array, so it stops here.
  if (bytes >= size_t{4} << 20) Cancellation().check();
  const Trailer trailer{MemoryBudget::charge(bytes)};
  void* const block = find();
  if (block == nullptr) {
    trailer.budget->refund(bytes);
    throw std::bad_alloc();
  }
  std::memcpy(static_cast<char*>(block) + bytes, &trailer, sizeof(trailer));
  return block;
}

void refund(const void* block, size_t bytes) {
  Trailer trailer{};
  std::memcpy(&trailer, static_cast<const char*>(block) + bytes, sizeof(trailer));
  trailer.budget->refund(bytes);
}

void* take_fresh(size_t bytes) {
  return charge_and(bytes, [=] { return allocate_with_trailer(bytes, kAlignment); });
}

}  // namespace

void return_freed_memory() noexcept {
  release_all();
  os::trim_heap();
}

}  // namespace sluice::recycler

// WebAssembly's pages are never fresh twice, and the sanitizer has to see each block freed.
#if defined(__EMSCRIPTEN__) || defined(__SANITIZE_ADDRESS__)

namespace sluice::recycler {

void* take(size_t bytes) { return take_fresh(bytes); }

void give_back(void* block, size_t bytes) noexcept {
  refund(block, bytes);
  std::free(block);
}

size_t kept_bytes() noexcept { return 0; }
void release_all() noexcept {}

}  // namespace sluice::recycler

#else

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "base/fork.h"
#include "base/integers.h"
#include "base/machine_memory.h"

namespace sluice::recycler {
namespace {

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
  if (bytes < kHugePage) return allocate_with_trailer(bytes, kAlignment);
  void* const block = allocate_with_trailer(bytes, kHugePage);
  if (block != nullptr) os::prefer_huge_pages(block, bytes);
  return block;
}

class Recycler {
 public:
  Recycler() {
    after_fork(this, [this] { abandon(bins_, kept_bytes_, sweeping_); });
  }

  [[nodiscard]] size_t kept_bytes() const { return kept_bytes_; }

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
  size_t most_bytes_ = static_cast<size_t>(machine_memory() / 6);
};

// Never destroyed, because its thread and static buffers may outlive it.
Recycler& instance() {
  static auto* const kRecycler = new Recycler;
  return *kRecycler;
}

}  // namespace

void* take(size_t bytes) {
  if (bytes < kLeastKept) return take_fresh(bytes);
  const size_t bin = bin_of(bytes);
  return charge_and(size_of(bin), [bin] {
    if (void* const kept = instance().pop(bin)) return kept;
    if (void* const fresh = allocate(size_of(bin))) return fresh;
    release_all();
    return allocate(size_of(bin));
  });
}

void give_back(void* block, size_t bytes) noexcept {
  refund(block, bytes < kLeastKept ? bytes : size_of(bin_of(bytes)));
  bytes < kLeastKept ? std::free(block) : instance().push(block, bin_of(bytes));
}

size_t kept_bytes() noexcept { return instance().kept_bytes(); }
void release_all() noexcept { instance().release(false); }

}  // namespace sluice::recycler

#endif
