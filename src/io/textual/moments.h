// Dates and times in the spellings that need no format.
#pragma once

#include <optional>

#include "io/textual/kinds.h"

namespace sluice::io::textual {

// Of trimmed text. Zero if it is no date, or a TIMESTAMP would lose some of it.
[[nodiscard]] Kinds moment_kind(std::string_view text);

// Microseconds since 1970, in UTC if it has a zone.
[[nodiscard]] std::optional<i64> moment_value(std::string_view text, bool is_day_first);

}  // namespace sluice::io::textual
