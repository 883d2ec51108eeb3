#include "plan/long_number.h"

#include <algorithm>
#include <cmath>

#include "table/ordinal.h"

namespace sluice::plan {
namespace {

constexpr int kPrecision = 53;

LongNumber trimmed(LongNumber number) {
  std::vector<u64>& words = number.words;
  while (!words.empty() && words.back() == 0) words.pop_back();
  const auto zeros = std::ranges::find_if(words, [](u64 word) { return word != 0; });
  number.exponent += 64 * static_cast<int>(zeros - words.begin());
  words.erase(words.begin(), zeros);
  return number;
}

// In two's complement, from 2^low.
std::vector<u64> spread_out(const LongNumber& number, int low, size_t size) {
  std::vector<u64> words(size);
  std::ranges::copy(number.words, words.begin() + ((number.exponent - low) / 64));
  if (number.negative) negate(words);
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

  const int dropped = std::max(bits_in(top) - kPrecision, kLeastExponent - exponent);
  if (dropped > 128) return 0;
  const u128 half = u128{1} << (dropped - 1);
  auto mantissa = static_cast<u64>((top >> (dropped - 1)) >> 1);
  if ((top & half) != 0 && (inexact || (top & (half - 1)) != 0 || mantissa % 2 == 1)) ++mantissa;
  return std::ldexp(static_cast<double>(mantissa), exponent + dropped);
}

LongNumber LongNumber::from_twos_complement(std::span<const u64> words, int exponent) {
  LongNumber number{(words.back() >> 63) != 0, exponent, {words.begin(), words.end()}};
  if (number.negative) negate(number.words);
  return trimmed(std::move(number));
}

int LongNumber::top_exponent() const {
  if (is_zero()) return exponent;
  return exponent + (64 * (static_cast<int>(words.size()) - 1)) + bits_in(words.back());
}

double LongNumber::over(u64 a, u64 b, int scale) const {
  // Two for the divisors, and one for the result's precision.
  constexpr int kGuardWords = 3;
  if (is_zero()) return 0;
  std::vector<u64> quotient(kGuardWords + words.size());
  std::ranges::copy(words, quotient.begin() + kGuardWords);
  bool inexact = divide(quotient, a);
  inexact |= divide(quotient, b);
  const double result = nearest_double(quotient, exponent + scale - (64 * kGuardWords), inexact);
  return negative ? -result : result;
}

LongNumber operator*(const LongNumber& a, const LongNumber& b) {
  LongNumber product{a.negative != b.negative, a.exponent + b.exponent,
                     std::vector<u64>(a.words.size() + b.words.size())};
  for (size_t i = 0; i < a.words.size(); ++i) {
    u128 carry = 0;
    for (size_t j = 0; j < b.words.size(); ++j) {
      carry += (u128{a.words[i]} * b.words[j]) + product.words[i + j];
      product.words[i + j] = static_cast<u64>(carry);
      carry >>= 64;
    }
    product.words[i + b.words.size()] = static_cast<u64>(carry);
  }
  return trimmed(std::move(product));
}

LongNumber operator-(const LongNumber& a, const LongNumber& b) {
  const int low = std::min(a.exponent, b.exponent);
  const auto size =
      static_cast<size_t>((std::max(a.top_exponent(), b.top_exponent()) - low) / 64) + 2;
  std::vector<u64> words = spread_out(a, low, size);
  const std::vector<u64> taken = spread_out(b, low, size);
  u64 borrow = 0;
  for (size_t i = 0; i < size; ++i) {
    const u128 difference = u128{words[i]} - taken[i] - borrow;
    words[i] = static_cast<u64>(difference);
    borrow = static_cast<u64>(difference >> 127);
  }
  return LongNumber::from_twos_complement(words, low);
}

}  // namespace sluice::plan
