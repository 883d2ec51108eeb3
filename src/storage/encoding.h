#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>

#include "types/vector.h"

namespace sluice {

// What unsigned codes mean. A larger code is a larger value, so comparisons, min, max and sorting
// work on codes. Without a dictionary, a value's ordinal is `base + stride * code`.
struct Encoding {
  Type type;
  i128 base = 0;
  u64 stride = 1;
  std::shared_ptr<const Vector> dictionary;  // Sorted and distinct; never empty.
  u64 max_code = 0;                          // Of a value.
  // `max_code + 1`, unless values span all 64 bits: then a code that no value has.
  std::optional<u64> null_code;
  // False only for text that is computed just to be told apart, as a group's key is.
  bool is_sorted = true;

  // The largest code in use.
  [[nodiscard]] u64 last_code() const { return std::max(max_code, null_code.value_or(0)); }
  // Bytes that a code takes: 1, 2, 4 or 8.
  [[nodiscard]] unsigned width() const;
  [[nodiscard]] i128 ordinal(u64 code) const {
    return static_cast<i128>(static_cast<u128>(base) + (static_cast<u128>(stride) * code));
  }

  [[nodiscard]] Vector decode(std::span<const u64> codes) const;
  // Into Valid rows of this type, or of a narrower one that holds the values. For u32 and u64.
  template <typename Code>
  void decode(const Code* codes, Vector& out) const;
  // The same without NULLs, for floats without a dictionary.
  template <typename Code>
  void decode(const Code* codes, std::span<double> out) const;
  // The inverse, without a dictionary. Rows that are not Valid get the null code, or 0. The values
  // may be of a narrower type.
  void encode(const Vector& values, std::span<u64> codes) const;
};

// The fixed-point range that holds a set of floats: each finite one is a multiple of 2^low and
// smaller than 2^high. Empty, with `low > high`, when they are all zero.
struct ExponentRange {
  int low = 2000;
  int high = -2000;
  bool non_finite = false;
  bool negative_zero = false;
  int gap = 0;  // From `low` up to `least()`.

  // No value but zero is smaller than 2 to this.
  [[nodiscard]] int least() const { return low + gap; }
  void include(double value);
  void include(const ExponentRange& other);
};

// Calls `body(Code{})` with the unsigned type of that width.
template <typename Body>
decltype(auto) with_code_type(unsigned width, Body&& body) {
  switch (width) {
    case 1: return body(u8{});
    case 2: return body(u16{});
    case 4: return body(u32{});
    default: return body(u64{});
  }
}

constexpr unsigned width_for(u64 last_code) {
  if (last_code <= 0xff) return 1;
  if (last_code <= 0xffff) return 2;
  return last_code <= 0xffffffff ? 4 : 8;
}

}  // namespace sluice
