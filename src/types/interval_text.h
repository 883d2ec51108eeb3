// Intervals as text and back.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace sluice {

// A length of time. A day is 24 hours, but a month has no fixed length.
struct Span {
  i64 months = 0;
  i64 micros = 0;
  i64 days = 0;  // Those among `micros` that a text spelled as days or weeks, and not as hours.
};

// Of a unit's name in lower case, such as "days" or "min".
[[nodiscard]] std::optional<Span> span_of_unit(std::string_view unit);

// "2 days 03:04:05.6".
void append_interval(std::string& out, i64 micros);
// "1 year 2 months 3 days".
void append_interval(std::string& out, Span span);
// That, or amounts with any units: "1 year 2.5 hours ago".
[[nodiscard]] std::optional<Span> parse_interval(std::string_view text);

}  // namespace sluice
