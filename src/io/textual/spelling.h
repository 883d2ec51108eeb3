// What a cell's text spells. The rules are stricter than CAST's, since a guess must lose nothing.
#pragma once

#include <optional>

#include "io/textual/kinds.h"
#include "table/time_format.h"

namespace sluice::io::textual {

// How a file spells its values, as far as options have said.
struct Spelling {
  std::optional<char> decimal_mark;
  std::optional<bool> has_thousands;
  std::optional<TimeFormat> date_format;
  std::optional<TimeFormat> timestamp_format;
  bool has_missing_words = true;
  // Of JSON's strings, which are never numbers or booleans.
  bool is_only_moments = false;

  [[nodiscard]] bool has_format() const { return date_format || timestamp_format; }
  // Whether no further cell can make a column anything but text.
  [[nodiscard]] bool is_text(Kinds kinds) const {
    return kinds >= kWords && (!date_format || (kinds & kOtherDate) != 0) &&
           (!timestamp_format || (kinds & kOtherTimestamp) != 0);
  }
  // The text is trimmed. Empty text has no kind.
  [[nodiscard]] Kinds kind_of(std::string_view text) const;
};

// One of `kMissing`, or zero.
[[nodiscard]] Kinds missing_kind(std::string_view text);

}  // namespace sluice::io::textual
