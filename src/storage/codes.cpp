#include "storage/codes.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <new>

#include "base/os/memory.h"
#include "base/vectorised.h"

namespace sluice {
namespace {

// Checked, because WebAssembly's sizes have 32 bits.
size_t size_of(u64 bytes) {
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
  return static_cast<size_t>(bytes);
}

std::byte* allocate(size_t bytes) {
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t alignment = bytes >= 4 * kHugePage ? kHugePage : 64;
  const size_t rounded = ceil_div(std::max<size_t>(bytes, 1), alignment) * alignment;
  void* const memory = std::aligned_alloc(alignment, rounded);
  if (memory == nullptr) throw std::bad_alloc();
  // A scan at memory speed otherwise stalls on a TLB miss every 4 KiB.
  if (alignment == kHugePage) os::prefer_huge_pages(memory, rounded);
  return static_cast<std::byte*>(memory);
}

}  // namespace

void Codes::Free::operator()(std::byte* bytes) const {
  recycled != 0 ? recycler::give_back(bytes, recycled) : std::free(bytes);
}

Codes::Codes(unsigned width, u32 size, bool recycles)
    : width_(width),
      size_(size),
      padded_(size_of(u64{ceil_div(size, kPadding)} * kPadding * width)),
      bytes_(nullptr, Free{0}) {
  if (recycles && padded_ >= recycler::kLeastKept) {
    bytes_ = {static_cast<std::byte*>(recycler::take(padded_)), Free{padded_}};
  } else {
    charge_ = MemoryCharge(padded_);
    bytes_.reset(allocate(padded_));
  }
  const size_t used = size_t{size} * width;
  std::memset(bytes_.get() + used, 0, padded_ - used);
}

void Codes::read(u32 first, std::span<u64> out) const {
  visit([&](const auto* codes) {
    transform_each(out.size(), out.data(), std::identity(), codes + first);
  });
}

void Codes::gather(std::span<const u32> rows, std::span<u64> out) const {
  visit([&](const auto* codes) {
    std::ranges::transform(rows, out.begin(), [codes](u32 row) { return codes[row]; });
  });
}

void Codes::write(u32 first, std::span<const u64> codes) {
  with_code_type(width_, [&]<typename Code>(Code) {
    transform_each(
        codes.size(), data<Code>() + first, [](u64 code) { return static_cast<Code>(code); },
        codes.data());
  });
}

}  // namespace sluice
