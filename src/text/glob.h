#pragma once

#include <string_view>

namespace sluice::text {

// `*` is any text, `?` any byte, and `[a-c]` or `[!a-c]` one in or outside a set. A backslash
// escapes. A malformed pattern matches nothing.
[[nodiscard]] bool matches_glob(std::string_view text, std::string_view pattern);

}  // namespace sluice::text
