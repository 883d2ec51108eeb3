#include "io/textual/spelling.h"

#include "base/word_list.h"
#include "io/textual/moments.h"
#include "io/textual/numbers.h"

namespace sluice::io::textual {
namespace {

Kinds own_kind(std::string_view text, const Spelling& spelling) {
  // Long numbers are the usual way to get here, and no date starts with five digits.
  const bool is_number = text.size() > 4 && std::ranges::all_of(text.substr(0, 5), is_digit);
  if (const Kinds moment = is_number ? 0 : moment_kind(text)) return moment;
  if (spelling.is_only_moments) return kWords;
  if (const Kinds number = number_kind(text, spelling.has_thousands.value_or(true))) return number;
  if (equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false")) return kBoolean;
  const Kinds missing = spelling.has_missing_words ? missing_kind(text) : 0;
  return missing != 0 ? missing : kWords;
}

}  // namespace

Kinds Spelling::kind_of(std::string_view text) const {
  if (text.empty()) return 0;
  Kinds kinds = own_kind(text, *this);
  if ((kinds & kMissing) != 0) return kinds;
  if (date_format && !date_format->read(text)) kinds |= kOtherDate;
  if (timestamp_format && !timestamp_format->read(text)) kinds |= kOtherTimestamp;
  return kinds;
}

Kinds missing_kind(std::string_view text) {
  if (text.size() > 4) return 0;
  if (text == "NA") return kNa;
  if (equal_ignoring_case(text, "n/a") || text == "#N/A") return kNotApplicable;
  if (text == "NULL" || text == "null") return kNull;
  if (text == "\\N") return kBackslashN;
  return WordList{"- -- \u2013 \u2014 ? . na n.a. Null None none <NA> NaT"}.contains(text) ? kDash
                                                                                           : 0;
}

}  // namespace sluice::io::textual
