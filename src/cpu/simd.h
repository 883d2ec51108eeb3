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

template <typename T>
using BatchArray = std::array<T, kBatchRows + 64>;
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

// Each code becomes the index of the last edge that is not above it.
void find_pieces(std::span<const u64> edges, const u32* codes, u32 count, u32* out);
void find_pieces(std::span<const u64> edges, const u64* codes, u32 count, u32* out);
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

// One 32-bit digit of each value's `MeasureKind::FloatSum` addend, for each of `out`'s arrays.
void float_digits(const double* values, u32 count, int low, std::span<u32* const> out);
// The same for `MeasureKind::FloatProduct`.
void product_digits(const double* a, const double* b, u32 count, int low,
                    std::span<u32* const> out);
// Decodes the floats of an affine encoding.
void reals_of(const u32* codes, u32 count, const Encoding& encoding, double* out);
void reals_of(const u64* codes, u32 count, const Encoding& encoding, double* out);

// Adds a field's bits of each code to `words`, and takes them out again. The field that holds a
// code's lowest bits must be extracted first.
void deposit(const u32* codes, u32 count, const physical::KeyField& field, u64* words);
void deposit(const u64* codes, u32 count, const physical::KeyField& field, u64* words);
void extract(const u64* words, u32 count, const physical::KeyField& field, u32* codes);
void extract(const u64* words, u32 count, const physical::KeyField& field, u64* codes);

// out = offset + factor * codes, out += other and out *= other, all wrapping.
void scale(const u64* codes, u32 count, u64 offset, u64 factor, u64* out);
void add(const u64* other, u32 count, u64* out);
void multiply(const u64* other, u32 count, u64* out);

}  // namespace simd
}  // namespace sluice::cpu
