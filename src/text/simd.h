// Loops that are compiled for each instruction set, and chosen when first called.
#pragma once

#include <array>
#include <span>

#include "base/integers.h"

namespace sluice::text::simd {

// Passes a place where `(text[place + offset] | ignored) == value`.
struct Probe {
  size_t offset = 0;
  u8 ignored = 0xff;
  u8 value = 0xff;
};

using Probes = std::array<Probe, 3>;

// The first place from `first` up to `end` that every probe passes, or `end`. The text must hold
// what the probes read at every place below `end`.
[[nodiscard]] size_t find(const char* text, size_t first, size_t end, const Probes& probes);
[[nodiscard]] u32 count_bits(std::span<const u32> words);

}  // namespace sluice::text::simd
