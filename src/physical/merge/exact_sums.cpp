#include "physical/merge/exact_sums.h"

#include <algorithm>
#include <array>

#include "types/ordinal.h"

namespace sluice::physical {
namespace {

// Fraction words for a division: the largest divisor has 153 bits, and 55 must remain.
constexpr size_t kGuardWords = 4;
// Every double and a band's overhang, the headroom, and the guard words.
constexpr size_t kMostWords = 48;

u64 sign_word(u64 word) { return (word >> 63) != 0 ? ~u64{0} : 0; }

}  // namespace

void ExactSums::resize(size_t groups) { words_.resize(groups * width_, 0); }

void ExactSums::cover(int low, int high) {
  const int new_low = std::min(low_, 64 * floor_div(low, 64));
  const auto below = static_cast<size_t>((low_ - new_low) / 64);
  const auto needed = static_cast<size_t>(std::max(ceil_div(high + 64 - new_low, 64), 0));
  const size_t width = std::max(below + width_, needed);
  if (width == width_) return;

  const size_t groups = words_.size() / width_;
  Buffer<u64> widened(groups * width, 0);
  for (size_t group = 0; group < groups; ++group) {
    const auto to = std::span(widened).subspan((group * width) + below, width - below);
    std::ranges::copy(words_of(group), to.begin());
    std::ranges::fill(to.subspan(width_), sign_word(words_of(group).back()));
  }
  words_ = std::move(widened);
  width_ = width;
  low_ = new_low;
}

void ExactSums::add(size_t group, const ExactSums& other) {
  const int top = other.low_ + (64 * static_cast<int>(other.width_ - 1));
  cover(other.low_, top);
  for (int exponent = other.low_; const u64 word : other.words_of(0)) {
    add(group, exponent == top ? i128{static_cast<i64>(word)} : i128{word}, exponent);
    exponent += 64;
  }
}

void ExactSums::add_wide(size_t group, i128 value, int exponent) {
  const auto first = static_cast<size_t>((exponent - low_) / 64);
  const int shift = (exponent - low_) % 64;
  const u128 shifted = static_cast<u128>(value) << shift;
  const std::array<u64, 4> parts = {static_cast<u64>(shifted), static_cast<u64>(shifted >> 64),
                                    static_cast<u64>((value >> 64) >> (64 - shift)),
                                    value < 0 ? ~u64{0} : 0};
  u128 carry = 0;
  for (size_t i = first; i < width_; ++i) {
    u64& word = words_[(group * width_) + i];
    carry += u128{word} + parts[std::min(i - first, parts.size() - 1)];
    word = static_cast<u64>(carry);
    carry >>= 64;
  }
}

std::vector<std::pair<int, std::vector<u64>>> ExactSums::significant_words() const {
  size_t needed = 1;
  for (size_t first = 0; first < words_.size(); first += width_) {
    size_t own = width_;
    while (own > needed && words_[first + own - 1] == sign_word(words_[first + own - 2])) --own;
    needed = own;
  }
  std::vector<std::pair<int, std::vector<u64>>> places(needed);
  for (size_t place = 0; place < needed; ++place) {
    places[place].first = low_ + (64 * static_cast<int>(place));
    for (size_t at = place; at < words_.size(); at += width_)
      places[place].second.push_back(words_[at]);
  }
  return places;
}

bool ExactSums::fits_two_words(size_t group) const {
  const auto words = words_of(group);
  return std::ranges::all_of(words.subspan(2),
                             [&](u64 word) { return word == sign_word(words[1]); });
}

double ExactSums::quotient(size_t group, u64 count, int scale) const {
  // IEEE division rounds correctly, when both sides are exact.
  if (const auto total = low_ == 0 && scale == 0 ? integer(group) : std::nullopt) {
    if (bits_in(magnitude(*total) | count) <= kSignificandBits) {
      return static_cast<double>(static_cast<i64>(*total)) / static_cast<double>(count);
    }
  }
  std::array<u64, kMostWords> scratch;
  const auto words = std::span(scratch).first(kGuardWords + width_);
  std::ranges::fill(words.first(kGuardWords), 0);
  std::ranges::copy(words_of(group), words.subspan(kGuardWords).begin());
  const bool negative = sign_word(words.back()) != 0;
  if (negative) negate(words);

  // 10^scale is 2^scale, which only moves the exponent, times 5^scale in two halves.
  bool inexact = divide(words, count);
  for (const int digits : {scale / 2, scale - (scale / 2)}) {
    inexact |= divide(words, static_cast<u64>(power_of_ten(digits) >> digits));
  }
  const int exponent = low_ - (64 * static_cast<int>(kGuardWords)) - scale;
  const double result = nearest_double(words, exponent, inexact);
  return negative ? -result : result;
}

}  // namespace sluice::physical
