// What a cell's text spells. The rules are stricter than CAST's, since a guess must lose nothing.
#pragma once

#include <optional>
#include <string>

#include "io/textual/date_layout.h"
#include "io/textual/kinds.h"
#include "types/time_format.h"

namespace sluice::io::textual {

// How a file spells its values, as far as options have said.
struct Spelling {
  std::optional<char> decimal_mark;
  std::optional<bool> has_thousands;
  std::optional<DateOrder> date_order;
  std::optional<TimeFormat> date_format;
  std::optional<TimeFormat> timestamp_format;
  bool has_missing_words = true;
  // Of JSON's strings, which are never numbers or booleans.
  bool is_only_moments = false;

  [[nodiscard]] bool has_format() const { return date_format || timestamp_format; }
  // Whether no further cell can make a column anything but text.
  [[nodiscard]] bool is_text(Kinds kinds) const {
    return (kinds & kWords) != 0 && (!date_format || (kinds & kOtherDate) != 0) &&
           (!timestamp_format || (kinds & kOtherTimestamp) != 0);
  }
  // The text is trimmed. Empty text has no kind.
  [[nodiscard]] Kinds kind_of(std::string_view text, DateLayout* column = nullptr) const;
};

// One of `kMissing`, or zero.
[[nodiscard]] Kinds missing_kind(std::string_view text);

// What some of a column's cells have shown.
struct Evidence {
  Kinds kinds = 0;
  DateLayout layout;
  std::string example;  // The first value that would have two readings if it stood alone.

  void add(std::string_view text, Kinds kind) {
    // A DOUBLE's shortest digits vary in their count, so such columns are soon spared the test.
    const bool may_be_decimal = text.size() > kSurelyHeldBytes && has_one_scale(kinds | kind);
    if ((kind & ~kinds) != 0 || may_be_decimal) add_unusual(text, kind);
  }
  void merge(const Evidence& later);

 private:
  static constexpr size_t kSurelyHeldBytes = 16;  // By a DOUBLE: a point and 15 digits.

  void add_unusual(std::string_view text, Kinds kind);
};

}  // namespace sluice::io::textual
