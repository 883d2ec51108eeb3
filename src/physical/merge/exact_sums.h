#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "physical/merge/long_number.h"

namespace sluice::physical {

// One fixed-point number for each group, in two's complement, as wide as its addends need.
// Nothing rounds until a total is read, so the order of additions cannot matter.
class ExactSums {
 public:
  void resize(size_t groups);
  // Makes room for up to 2^63 values that are multiples of 2^low and smaller than 2^high.
  void cover(int low, int high);
  // Adds value * 2^exponent, where `exponent` is at least a covered `low`.
  void add(size_t group, i128 value, int exponent) {
    if (width_ != 2) {
      add_wide(group, value, exponent);
    } else if (exponent - low_ < 128) {
      const u128 total = two_words(group) + (static_cast<u128>(value) << (exponent - low_));
      words_[2 * group] = static_cast<u64>(total);
      words_[(2 * group) + 1] = static_cast<u64>(total >> 64);
    }
  }

  // Adds the total of the other's first group.
  void add(size_t group, const ExactSums& other);

  // For sums of integers. Nothing when the total needs more than 128 bits.
  [[nodiscard]] std::optional<i128> integer(size_t group) const {
    if (width_ != 2 && !fits_two_words(group)) return std::nullopt;
    return static_cast<i128>(two_words(group));
  }
  // total / (count * 10^scale), rounded once, to nearest and ties to even.
  [[nodiscard]] double quotient(size_t group, u64 count, int scale) const;

  [[nodiscard]] LongNumber exact(size_t group) const {
    return LongNumber::from_twos_complement(words_of(group), low_);
  }
  // Each place's exponent and every group's word there, from the lowest, without the places that
  // only repeat the sign.
  [[nodiscard]] std::vector<std::pair<int, std::vector<u64>>> significant_words() const;

 private:
  void add_wide(size_t group, i128 value, int exponent);
  [[nodiscard]] bool fits_two_words(size_t group) const;
  [[nodiscard]] u128 two_words(size_t group) const {
    return (u128{words_[(group * width_) + 1]} << 64) | words_[group * width_];
  }
  [[nodiscard]] std::span<const u64> words_of(size_t group) const {
    return std::span(words_).subspan(group * width_, width_);
  }

  int low_ = 0;  // A multiple of 64.
  size_t width_ = 2;
  Buffer<u64> words_;
};

}  // namespace sluice::physical
