#pragma once

#include "base/integers.h"
#include "io/bytes.h"

namespace sluice::io::textual {

// Only UTF-8 and UTF-16 can be detected. A byte order mark outranks what is asked.
enum class Encoding : u8 { Detected, Utf16Little, Utf16Big, Windows1252 };

// Text that is UTF-8 already stays where it is, unchecked, and may start with a byte order mark.
[[nodiscard]] Bytes to_utf8(Bytes bytes, Encoding encoding);

// Where text begins, after any byte order mark.
[[nodiscard]] size_t past_byte_order_mark(std::string_view utf8);

}  // namespace sluice::io::textual
