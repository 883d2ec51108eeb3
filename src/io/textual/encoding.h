#pragma once

#include <string>

#include "io/textual/source.h"

namespace sluice::io::textual {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// A byte order mark outranks `encoding`, which is empty for UTF-8. Text that is UTF-8 already
// stays where it is, unchecked, and may start with its mark.
[[nodiscard]] Source to_utf8(Source source, const std::string& encoding);

// Where text begins, after any byte order mark.
[[nodiscard]] size_t past_byte_order_mark(std::string_view utf8);

}  // namespace sluice::io::textual
