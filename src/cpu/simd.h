// Loops over one batch, compiled for each instruction set and chosen when first called.
// `count` is at most `kBatchRows`. They work in whole blocks of 64, so every array they are given
// must have room up to the next multiple of 64.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "physical/key_packing.h"

namespace sluice::cpu {

// Small enough that a batch's arrays stay in the L1 cache.
inline constexpr u32 kBatchRows = 1024;

// On a cache line, or each wide load would span two.
template <typename T>
struct alignas(64) BatchArray : std::array<T, kBatchRows + 64> {};
// Bit i of word w is row 64 * w + i.
using Mask = std::array<u64, kBatchRows / 64>;

// Codes in place in a column.
struct CodeRun {
  const void* first;
  unsigned width;
  u32 count;
};

namespace simd {

// The one that was chosen, such as "AVX2".
[[nodiscard]] std::string_view instruction_set();

// Marks the codes with `code - low <= span`. Bits past the last code are arbitrary.
void mark_range(CodeRun codes, u64 low, u64 span, Mask& out);
// Marks the codes, of up to 4 bytes, whose bits are set in `words`.
void mark_members(CodeRun codes, const u32* words, Mask& out);
[[nodiscard]] u32 count_marked(const Mask& mask);
// Writes `first + i` for each marked i.
void list_marked(const Mask& mask, u32 first, u32* out);
// Copies codes of up to 4 bytes: all of them, or the marked ones.
void widen(CodeRun codes, const Mask* mask, u32* out);
// The same for codes of 8 bytes.
void widen(CodeRun codes, const Mask* mask, u64* out);

// Each code becomes the index of the last edge that is not above it. False, with nothing done,
// unless the edges are so few that comparing with each beats a search.
[[nodiscard]] bool find_few_pieces(std::span<const u64> edges, const u32* codes, u32 count,
                                   u32* out);
[[nodiscard]] bool find_few_pieces(std::span<const u64> edges, const u64* codes, u32 count,
                                   u32* out);
// In a table of up to 4 bytes an entry.
void look_up(const Codes& table, u32* codes, u32 count);
// out = slots * radix + codes. `out` may be `slots`.
void append_digit(const u32* slots, u32 radix, const u32* codes, u32 count, u32* out);

// Where a code is `wanted`, `out` takes `instead`.
void replace_where(const u32* codes, u32 wanted, const u32* instead, u32 count, u32* out);
// Marks each code that differs from the one before, and no bit past the last.
void mark_changes(const u32* codes, u32 count, Mask& out);

// These two read no more than `count` values.
[[nodiscard]] u64 sum(const u32* values, u32 count);
[[nodiscard]] u32 max(const u32* values, u32 count);

// Adds a field's bits of each code to `words`, and takes them out again. The field that holds a
// code's lowest bits must be extracted first.
void deposit(const u32* codes, u32 count, const physical::KeyField& field, u64* words);
void deposit(const u64* codes, u32 count, const physical::KeyField& field, u64* words);
void extract(const u64* words, u32 count, const physical::KeyField& field, u32* codes);
void extract(const u64* words, u32 count, const physical::KeyField& field, u64* codes);

}  // namespace simd
}  // namespace sluice::cpu
