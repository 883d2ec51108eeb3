// A grouping of millions of keys needs its memory for a few milliseconds, and the system takes
// longer than that to hand out fresh pages. So large blocks are kept for the next query. A thread
// gives back those that have lain unused for a few seconds, and ends when none is left.
#pragma once

#include <cstddef>

namespace sluice::recycler {

inline constexpr std::size_t kLeastBytes = std::size_t{4} << 10;
// Smaller blocks go back to the system's allocator.
inline constexpr std::size_t kLeastKept = std::size_t{32} << 10;
inline constexpr std::size_t kAlignment = 64;  // Of every block.

// For sizes from `kLeastBytes`. A block counts against the thread's `MemoryBudget`, and is given
// back with the size that it was taken with. Taking a large one throws if the statement is
// cancelled.
[[nodiscard]] void* take(std::size_t bytes);
void give_back(void* block, std::size_t bytes) noexcept;

[[nodiscard]] std::size_t kept_bytes() noexcept;
void release_all() noexcept;
// Also trims the heap. A load frees pieces that together are as large as its table, and glibc would
// keep them.
void return_freed_memory() noexcept;

}  // namespace sluice::recycler
