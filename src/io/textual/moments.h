// Dates and times in the spellings that need no format.
#pragma once

#include "io/textual/kinds.h"

namespace sluice::io::textual {

// Of trimmed text. Zero if it is no date, or a TIMESTAMP would lose some of it.
[[nodiscard]] Kinds moment_kind(std::string_view text);

// Microseconds since 1970, in UTC if it has a zone.
[[nodiscard]] bool read_micros(std::string_view text, bool is_day_first, i64& micros);

}  // namespace sluice::io::textual
