// Dates and times in the spellings that need no format.
#pragma once

#include <optional>

#include "io/textual/date_layout.h"
#include "io/textual/kinds.h"
#include "types/type.h"

namespace sluice::io::textual {

[[nodiscard]] constexpr Kinds kind_against(DateOrder order) {
  return kNotDmy << static_cast<int>(order);
}

// Of trimmed text. Zero if it is no date. How it was written is added to `column`, if that is
// given.
[[nodiscard]] Kinds moment_kind(std::string_view text, DateLayout* column = nullptr);

// As a value of a temporal type, in UTC if it has a zone. Without an order, false if that matters.
[[nodiscard]] bool read_moment(std::string_view text, std::optional<DateOrder> order, TypeId type,
                               i64& value);

// Microseconds since 1970 as a value of a temporal type. False if it cannot hold them.
[[nodiscard]] bool from_micros(i64 micros, TypeId type, i64& value);

}  // namespace sluice::io::textual
