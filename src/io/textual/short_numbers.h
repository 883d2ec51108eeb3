// The usual numbers, without a loop whose length a branch must guess. They agree with `numbers.h`,
// and leave the rest to it. Each reads past `cell`, but only within `text`.
#pragma once

#include <cstring>

#include "io/textual/byte_masks.h"
#include "io/textual/kinds.h"

namespace sluice::io::textual {

inline bool has_room(std::string_view text, const char* from, size_t bytes) {
  return static_cast<size_t>(text.data() + text.size() - from) >= bytes;
}

// Of up to fifteen bytes: perhaps a minus, then digits with at most one point between them.
// Else no kind.
inline Kinds short_number_kind(std::string_view cell, std::string_view text) {
  if (cell.size() - 1 >= SixteenBytes::kSize - 1 ||
      !has_room(text, cell.data(), SixteenBytes::kSize)) {
    return 0;
  }
  const SixteenBytes bytes(cell.data());
  const u32 whole = (u32{1} << cell.size()) - 1;
  const u32 sign = cell.front() == '-' ? 1 : 0;
  const u32 first = sign + 1;
  const u32 last = (whole >> 1) + 1;
  const u32 digits = bytes.digits() & whole;
  const u32 points = bytes.equal('.') & whole;
  const u32 padding = bytes.equal('0') & first & (digits >> 1);
  const u32 faults = ((digits | points | sign) ^ whole) | ((first | last) & ~digits) | padding |
                     (points & (points - 1));
  if (faults != 0) return 0;
  if (points == 0) return kInteger;
  const bool may_be_thousands =
      points == last >> 3 && points <= first << 3 && (bytes.equal('0') & first) == 0;
  const size_t decimals = cell.size() - 1 - static_cast<size_t>(std::countr_zero(points));
  return (may_be_thousands ? kPointInDoubt : kReal | kPointMark) | scale_kind(decimals);
}

// Of up to eight digits, perhaps after a minus. Else false.
inline bool read_short_integer(std::string_view cell, std::string_view text, i64& value) {
  constexpr u64 kOnes = 0x0101010101010101;
  if (cell.empty() || !has_room(text, cell.data(), 1 + sizeof(u64))) return false;
  const size_t sign = cell.front() == '-' ? 1 : 0;
  const size_t digits = cell.size() - sign;
  if (digits - 1 >= sizeof(u64)) return false;
  u64 word = 0;
  std::memcpy(&word, cell.data() + sign, sizeof(word));
  // What follows the digits falls off, and zeros come in front.
  word = (word ^ ('0' * kOnes)) << (8 * (sizeof(word) - digits));
  if (((word | (word + (0x76 * kOnes))) & (0x80 * kOnes)) != 0) return false;
  word = ((word * 10) + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = ((word * 100) + (word >> 16)) & 0x0000ffff0000ffff;
  word = ((word * 10000) + (word >> 32)) & 0xffffffff;
  value = static_cast<i64>((word ^ (0 - u64{sign})) + sign);
  return true;
}

}  // namespace sluice::io::textual
