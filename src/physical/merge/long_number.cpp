#include "physical/merge/long_number.h"

#include <algorithm>
#include <cmath>

#include "types/ordinal.h"

namespace sluice::physical {
namespace {

// In two's complement, from 2^low.
LongWords spread_out(const LongNumber& number, int low, size_t size) {
  LongWords words(size);
  if (number.is_zero()) return words;
  std::ranges::copy(number.words.span(), words.span().begin() + ((number.exponent - low) / 64));
  if (number.negative) negate(words.span());
  return words;
}

}  // namespace

void negate(std::span<u64> words) {
  bool carry = true;
  for (u64& word : words) {
    word = ~word + (carry ? 1 : 0);
    carry = carry && word == 0;
  }
}

bool divide(std::span<u64> words, u64 divisor) {
  if (divisor == 1) return false;
  u128 rest = 0;
  for (size_t i = words.size(); i-- > 0;) {
    rest = (rest << 64) | words[i];
    words[i] = static_cast<u64>(rest / divisor);
    rest -= u128{words[i]} * divisor;
  }
  return rest != 0;
}

double nearest_double(std::span<const u64> words, int exponent, bool inexact) {
  while (!words.empty() && words.back() == 0) words = words.first(words.size() - 1);
  if (words.empty()) return 0;
  u128 top = u128{words.back()} << 64;
  if (words.size() > 1) top |= words[words.size() - 2];
  for (size_t i = 0; i + 2 < words.size(); ++i) inexact |= words[i] != 0;
  exponent += 64 * (static_cast<int>(words.size()) - 2);

  const int dropped = std::max(bits_in(top) - kSignificandBits, kLeastExponent - exponent);
  if (dropped > 128) return 0;
  const u128 half = u128{1} << (dropped - 1);
  auto mantissa = static_cast<u64>((top >> (dropped - 1)) >> 1);
  if ((top & half) != 0 && (inexact || (top & (half - 1)) != 0 || mantissa % 2 == 1)) ++mantissa;
  const auto size = static_cast<double>(mantissa);
  exponent += dropped;
  return std::abs(exponent) < 1023 ? size * power_of_two(exponent) : std::ldexp(size, exponent);
}

LongNumber LongNumber::of(bool negative, std::span<const u64> words, int exponent) {
  while (!words.empty() && words.back() == 0) words = words.first(words.size() - 1);
  if (words.empty()) exponent = 0;
  for (; !words.empty() && words.front() == 0; exponent += 64) words = words.subspan(1);
  return {negative, exponent, LongWords(words)};
}

LongNumber LongNumber::from_twos_complement(std::span<const u64> words, int exponent) {
  if ((words.back() >> 63) == 0) return of(false, words, exponent);
  LongWords size(words);
  negate(size.span());
  return of(true, size.span(), exponent);
}

int LongNumber::top_exponent() const {
  if (is_zero()) return exponent;
  return exponent + (64 * (static_cast<int>(words.span().size()) - 1)) +
         bits_in(words.span().back());
}

double LongNumber::over(u64 a, u64 b, int scale) const {
  // Two for the divisors, and one for the result's precision.
  constexpr int kGuardWords = 3;
  if (is_zero()) return 0;
  if (const u128 divisor = u128{a} * b; divisor >> 64 == 0) {
    // The top 128 bits over that leave a quotient of 64 or more, and the rest only break a tie.
    const std::span<const u64> all = words.span();
    const auto from_top = [all](size_t place) {
      return place < all.size() ? all[all.size() - 1 - place] : 0;
    };
    const int zeros = std::countl_zero(all.back());
    const u128 third = u128{from_top(2)} << zeros;
    const u128 top = (((u128{all.back()} << 64) | from_top(1)) << zeros) | (third >> 64);
    const u128 whole = top / divisor;
    const bool inexact = whole * divisor != top || static_cast<u64>(third) != 0 || all.size() > 3;
    const std::array halves{static_cast<u64>(whole), static_cast<u64>(whole >> 64)};
    const double result = nearest_double(halves, top_exponent() - 128 + scale, inexact);
    return negative ? -result : result;
  }
  LongWords storage(kGuardWords + words.span().size());
  const std::span<u64> quotient = storage.span();
  std::ranges::copy(words.span(), quotient.begin() + kGuardWords);
  bool inexact = divide(quotient, a);
  inexact |= divide(quotient, b);
  const double result = nearest_double(quotient, exponent + scale - (64 * kGuardWords), inexact);
  return negative ? -result : result;
}

LongNumber operator*(const LongNumber& a, const LongNumber& b) {
  const std::span<const u64> left = a.words.span();
  const std::span<const u64> right = b.words.span();
  LongWords storage(left.size() + right.size());
  const std::span<u64> product = storage.span();
  for (size_t i = 0; i < left.size(); ++i) {
    u128 carry = 0;
    for (size_t j = 0; j < right.size(); ++j) {
      carry += (u128{left[i]} * right[j]) + product[i + j];
      product[i + j] = static_cast<u64>(carry);
      carry >>= 64;
    }
    product[i + right.size()] = static_cast<u64>(carry);
  }
  return LongNumber::of(a.negative != b.negative, product, a.exponent + b.exponent);
}

LongNumber operator-(const LongNumber& a, const LongNumber& b) {
  const int low = std::min(a.exponent, b.exponent);
  const int top = std::max(a.top_exponent(), b.top_exponent());
  const auto size = static_cast<size_t>((top - low) / 64) + 2;
  LongWords storage = spread_out(a, low, size);
  const LongWords taken = spread_out(b, low, size);
  u64 borrow = 0;
  for (size_t i = 0; u64& word : storage.span()) {
    const u128 difference = u128{word} - taken.span()[i++] - borrow;
    word = static_cast<u64>(difference);
    borrow = static_cast<u64>(difference >> 127);
  }
  return LongNumber::from_twos_complement(storage.span(), low);
}

}  // namespace sluice::physical
