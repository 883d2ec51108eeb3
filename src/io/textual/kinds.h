// Files that hold their values as text: what CSV and JSON share.
//
//   bytes -> to_utf8 -> survey, in chunks -> settle -> TextFile::read_parts
//                       each column's Kinds   its Reading
//
// `1,234` or `01/02/2024` means nothing alone. So a cell only adds to its column's kinds, and they
// are settled once all are known. What is then still in doubt is an error.
#pragma once

#include <string_view>

#include "base/integers.h"

namespace sluice::io::textual {

// A set of the kinds below: all that a column's cells have spelled.
using Kinds = u32;

inline constexpr Kinds kBoolean = 1 << 0;

inline constexpr Kinds kInteger = 1 << 1;
inline constexpr Kinds kReal = 1 << 2;
inline constexpr Kinds kPointMark = 1 << 3;     // A number only if the decimal mark is a point.
inline constexpr Kinds kCommaMark = 1 << 4;     // Only if it is a comma.
inline constexpr Kinds kPointInDoubt = 1 << 5;  // 1.234
inline constexpr Kinds kCommaInDoubt = 1 << 6;  // 1,234
inline constexpr Kinds kLikeList = 1 << 7;      // 3,10
inline constexpr Kinds kLongInteger = 1 << 8;   // Past what a DOUBLE holds exactly.
inline constexpr Kinds kLikePhone = 1 << 9;     // +49 or 555 123: a number only among fractions.
inline constexpr Kinds kNumbers = (kLikePhone << 1) - kInteger;

inline constexpr Kinds kDate = 1 << 10;
inline constexpr Kinds kTimestamp = 1 << 11;
inline constexpr Kinds kZoned = 1 << 12;
inline constexpr Kinds kDayFirst = 1 << 13;
inline constexpr Kinds kMonthFirst = 1 << 14;
inline constexpr Kinds kOrderInDoubt = 1 << 15;  // 01/02/2024
inline constexpr Kinds kShortYear = 1 << 16;     // 1/31/24
inline constexpr Kinds kMoments = (kShortYear << 1) - kDate;

// A value that `dateformat` or `timestampformat` does not read. They are unset without the option.
inline constexpr Kinds kOtherDate = 1 << 17;
inline constexpr Kinds kOtherTimestamp = 1 << 18;

// Words for a missing value. The first few are so plain that they can be one among text too.
inline constexpr Kinds kNa = 1 << 19;
inline constexpr Kinds kNotApplicable = 1 << 20;
inline constexpr Kinds kNull = 1 << 21;
inline constexpr Kinds kBackslashN = 1 << 22;
inline constexpr Kinds kDash = 1 << 23;  // Or another word that text may mean, such as None.
inline constexpr Kinds kMissing = (kDash << 1) - kNa;

inline constexpr Kinds kIdentifier = 1 << 24;  // Digits that must stay text, such as 0042.
inline constexpr Kinds kWords = 1 << 25;

[[nodiscard]] inline std::string_view trim(std::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  return text;
}

}  // namespace sluice::io::textual
