#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "base/integers.h"

namespace sluice::physical {

// These three take a number as its 64-bit words, from the lowest.
void negate(std::span<u64> words);
// Returns whether there was a remainder.
bool divide(std::span<u64> words, u64 divisor);
// The double nearest to words * 2^exponent. `inexact` says that a little more lies below them.
[[nodiscard]] double nearest_double(std::span<const u64> words, int exponent, bool inexact);

// In place, because a statistic makes a dozen numbers for each group. Only those in use are copied.
class LongWords {
 public:
  // The square of a sum of squares of any doubles, and the guard words of a division.
  static constexpr size_t kMost = 160;

  explicit LongWords(size_t zeros = 0) : size_(zeros) { std::fill_n(words_.begin(), size_, 0); }
  explicit LongWords(std::span<const u64> words) : size_(words.size()) {
    // They are so few that a call to memmove would take longer.
    for (size_t index = 0; index < std::min(size_, kFew); ++index) words_[index] = words[index];
    if (size_ > kFew) std::ranges::copy(words, words_.begin());
  }
  LongWords(const LongWords& other) : LongWords(other.span()) {}
  LongWords& operator=(const LongWords&) = delete;
  ~LongWords() = default;

  [[nodiscard]] std::span<u64> span() { return {words_.data(), size_}; }
  [[nodiscard]] std::span<const u64> span() const { return {words_.data(), size_}; }

 private:
  static constexpr size_t kFew = 8;

  size_t size_;
  std::array<u64, kMost> words_;
};

// A long integer times a power of two. Those of a difference must differ by a power of 2^64.
struct LongNumber {
  bool negative = false;
  int exponent = 0;  // Of 2.
  LongWords words;   // Neither end is zero.

  static LongNumber of(bool negative, std::span<const u64> words, int exponent);
  static LongNumber from_twos_complement(std::span<const u64> words, int exponent);

  [[nodiscard]] bool is_zero() const { return words.span().empty(); }
  // Of its highest bit, plus one.
  [[nodiscard]] int top_exponent() const;
  // this * 2^scale / (a * b), rounded once.
  [[nodiscard]] double over(u64 a, u64 b, int scale = 0) const;
};

[[nodiscard]] LongNumber operator*(const LongNumber& a, const LongNumber& b);
[[nodiscard]] LongNumber operator-(const LongNumber& a, const LongNumber& b);

}  // namespace sluice::physical
