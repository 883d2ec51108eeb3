// Files that hold their values as text: what CSV and JSON share.
//
//   Source -> inspect, in chunks -> settle, over all files -> TextFile::read_parts
//             each column's Evidence   its Reading
//
// `1,234` or `01/02/2024` means nothing alone. So a cell only adds to its column's kinds, and they
// are settled once all are known. A column that still has two readings is doubtful, and stays text.
#pragma once

#include <string_view>

#include "base/integers.h"

namespace sluice::io::textual {

// A set of the kinds below: all that a column's cells have spelled.
using Kinds = u64;

inline constexpr Kinds kBoolean = 1 << 0;

inline constexpr Kinds kInteger = 1 << 1;
inline constexpr Kinds kReal = 1 << 2;
inline constexpr Kinds kPointMark = 1 << 3;      // A number only if the decimal mark is a point.
inline constexpr Kinds kCommaMark = 1 << 4;      // Only if it is a comma.
inline constexpr Kinds kPointInDoubt = 1 << 5;   // 1.234
inline constexpr Kinds kCommaInDoubt = 1 << 6;   // 1,234
inline constexpr Kinds kCommaGroups = 1 << 7;    // 204,205,206
inline constexpr Kinds kNoList = 1 << 8;         // Either of the last two, as in 1,050 or -1,234.
inline constexpr Kinds kLikeList = 1 << 9;       // 3,10
inline constexpr Kinds kLongInteger = 1 << 10;   // Past what a DOUBLE holds exactly.
inline constexpr Kinds kLongFraction = 1 << 11;  // Likewise.
inline constexpr Kinds kLikePhone = 1 << 12;     // +49 or 555 123: a number only among fractions.
inline constexpr Kinds kNonFinite = 1 << 13;     // "NaN" in JSON: a number only among numbers.
// Six bits for a fraction's count of decimals, and six for their complement. So the two overlap
// as soon as counts differ.
inline constexpr int kFirstScaleBit = 14;
inline constexpr Kinds kAnyScale = Kinds{0xfff} << kFirstScaleBit;
inline constexpr Kinds kNumbers = (Kinds{1} << 26) - kInteger;

inline constexpr Kinds kDate = Kinds{1} << 26;
inline constexpr Kinds kTimestamp = Kinds{1} << 27;
inline constexpr Kinds kZoned = Kinds{1} << 28;
inline constexpr Kinds kNanos = Kinds{1} << 29;
inline constexpr Kinds kFarYear = Kinds{1} << 30;  // Outside the range of TIMESTAMP_NS.
// It is no date in that order of its day, month and year.
inline constexpr Kinds kNotDmy = Kinds{1} << 31;
inline constexpr Kinds kNotMdy = Kinds{1} << 32;
inline constexpr Kinds kNotYmd = Kinds{1} << 33;
inline constexpr Kinds kOrderMatters = Kinds{1} << 34;  // 01/02/2024
inline constexpr Kinds kDotted = Kinds{1} << 35;        // 01.02.2024
inline constexpr Kinds kShortYear = Kinds{1} << 36;     // 1/31/24
// Exactly 2024-01-31, or that and 04:05:06 after a space or a T. Others record a `DateLayout`.
inline constexpr Kinds kIsoDate = Kinds{1} << 37;
inline constexpr Kinds kIsoSpace = Kinds{1} << 38;
inline constexpr Kinds kIsoT = Kinds{1} << 39;
inline constexpr Kinds kLocalDate = Kinds{1} << 40;  // Any date but 2024-01-31.
inline constexpr Kinds kMoments = (kLocalDate << 1) - kDate;

// A value that `dateformat` or `timestampformat` does not read. They are unset without the option.
inline constexpr Kinds kOtherDate = Kinds{1} << 41;
inline constexpr Kinds kOtherTimestamp = Kinds{1} << 42;
// Not of a cell: its file's delimiter or other columns suggest decimal commas.
inline constexpr Kinds kAmongDecimalCommas = Kinds{1} << 43;
// Nor this: a `kPointInDoubt` stands in a file that suggests none.
inline constexpr Kinds kAmongDecimalPoints = Kinds{1} << 48;
inline constexpr Kinds kHabits = kAmongDecimalCommas | kAmongDecimalPoints;

inline constexpr Kinds kNullWord = Kinds{1} << 44;  // NA, N/A, NULL or \N.
inline constexpr Kinds kDash = Kinds{1} << 45;      // Or a word that text may mean, such as None.
inline constexpr Kinds kMissing = kNullWord | kDash;

inline constexpr Kinds kIdentifier = Kinds{1} << 46;  // Digits that must stay text, such as 0042.
inline constexpr Kinds kWords = Kinds{1} << 47;
// Of a value that is text whatever it spells.
inline constexpr Kinds kOnlyText = kWords | kOtherDate | kOtherTimestamp;

[[nodiscard]] constexpr Kinds scale_kind(u64 decimals) {
  return (decimals | ((decimals ^ 63) << 6)) << kFirstScaleBit;
}
[[nodiscard]] constexpr int scale_in(Kinds kinds) { return (kinds >> kFirstScaleBit) & 63; }
[[nodiscard]] constexpr bool has_one_scale(Kinds kinds) {
  return (kinds & kAnyScale) == scale_kind(scale_in(kinds)) && (kinds & kInteger) == 0;
}

// Whether every value that is not missing belongs to the family.
[[nodiscard]] constexpr bool is_within(Kinds kinds, Kinds family) {
  return (kinds & ~(family | kMissing | kOtherDate | kOtherTimestamp | kHabits)) == 0;
}

[[nodiscard]] inline std::string_view trim(std::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  return text;
}

}  // namespace sluice::io::textual
