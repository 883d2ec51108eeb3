#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "physical/search.h"

namespace sluice::gpu {

struct Chunk;

// What a search reads on a device: a row of items of any size, each a multiple of 16 bytes.
struct DeviceStrings {
  std::shared_ptr<const void> owner;
  u32 size = 0;
  std::function<u64(u32 item)> bytes_before;
  std::function<void(u32 item, std::byte* out)> write;

  // Each is within `most_bytes`, unless it is one item. The strings must outlive them.
  [[nodiscard]] std::vector<Chunk> chunks(u64 most_bytes) const;
};

// Neighbouring items in one buffer. It starts with a word for each: its place, in 16-byte units.
struct Chunk {
  const DeviceStrings& strings;
  u32 first = 0;
  u32 count = 0;

  [[nodiscard]] u64 bytes() const { return start_of(count); }
  // Gives whole items, about `wanted` bytes of them. `offset` is 0, or where an earlier read ended.
  void read(u64 offset, u64 wanted, Buffer<std::byte>& out) const;

 private:
  [[nodiscard]] u64 start_of(u32 item) const;
};

// A stripe of text starts with the place of each document and of its own end, in units from its
// own start. Documents are padded to whole units, and one that is too long for a GPU is empty.
inline constexpr u32 kStripeHeaderUnits = (text::kStripeDocuments / 4) + 1;

// The blocks of signatures for phase 1, or else the stripes of text.
[[nodiscard]] DeviceStrings strings_of(const physical::SearchProgram& program);

}  // namespace sluice::gpu
