// Dates and timestamps as text and back. `type` is a temporal one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "types/text_cursor.h"
#include "types/type.h"

namespace sluice {

void append_temporal(std::string& out, i64 value, TypeId type);
[[nodiscard]] std::optional<i64> parse_temporal(std::string_view text, TypeId type);

// Of a time or a timestamp, in microseconds. An offset is dropped.
[[nodiscard]] std::optional<i64> parse_time_of_day(std::string_view text);

// Their parts, for other spellings of time.
void append_padded(std::string& out, i64 value, size_t width);
// "04:05:06.789". The hours have no limit.
void append_time(std::string& out, i64 nanos);
// From one to `most` digits, or -1.
[[nodiscard]] int read_number(TextCursor& text, int most);
// The digits after a point, as nanoseconds. Any past those are dropped.
[[nodiscard]] i64 read_fraction(TextCursor& text);
// Reads Z, UTC or an offset such as +02, -0230 or +02:30, and gives seconds east of Greenwich.
// Zero if there is none of those.
[[nodiscard]] std::optional<i64> read_zone(TextCursor& text);

}  // namespace sluice
