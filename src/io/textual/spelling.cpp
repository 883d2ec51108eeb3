#include "io/textual/spelling.h"

#include "base/word_list.h"
#include "io/textual/moments.h"
#include "io/textual/numbers.h"

namespace sluice::io::textual {
namespace {

Kinds own_kind(std::string_view text, const Spelling& spelling, DateLayout* column) {
  // Long numbers are the usual way to get here, and no date starts with five digits.
  const bool is_number = text.size() > 4 && std::ranges::all_of(text.substr(0, 5), is_digit);
  if (const Kinds moment = is_number ? 0 : moment_kind(text, column)) return moment;
  if (spelling.is_only_moments) return kWords;
  if (const Kinds number = number_kind(text, spelling.has_thousands.value_or(true))) return number;
  if (equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false")) return kBoolean;
  const Kinds missing = spelling.has_missing_words ? missing_kind(text) : 0;
  return missing != 0 ? missing : kWords;
}

}  // namespace

Kinds Spelling::kind_of(std::string_view text, DateLayout* column) const {
  if (text.empty()) return 0;
  Kinds kinds = own_kind(text, *this, column);
  if ((kinds & kMissing) != 0) return kinds;
  if (date_format && !date_format->read(text)) kinds |= kOtherDate;
  if (timestamp_format && !timestamp_format->read(text)) kinds |= kOtherTimestamp;
  return kinds;
}

Kinds missing_kind(std::string_view text) {
  if (text.size() > 4) return 0;
  if (WordList{"NA N/A n/a #N/A NULL null \\N"}.contains(text)) return kNullWord;
  constexpr WordList kOthers{"- -- \u2013 \u2014 ? . na n.a. N/a Null None none <NA> NaT"};
  return kOthers.contains(text) ? kDash : 0;
}

void Evidence::add_unusual(std::string_view text, Kinds kind) {
  constexpr Kinds kUnclear = kPointInDoubt | kCommaInDoubt | kCommaGroups | kLikeList | kCommaMark |
                             kOrderMatters | kShortYear | kNotDmy | kNotMdy;
  kinds |= kind;
  if ((kind & kUnclear) != 0 && example.empty()) example = text;
  const bool may_be_decimal = text.size() > kSurelyHeldBytes && (kind & kReal) != 0 &&
                              has_one_scale(kinds) && (kinds & kLongFraction) == 0;
  if (may_be_decimal && !is_held_by_double(text)) kinds |= kLongFraction;
}

void Evidence::merge(const Evidence& later) {
  kinds |= later.kinds;
  layout.merge(later.layout);
  if (example.empty()) example = later.example;
}

}  // namespace sluice::io::textual
