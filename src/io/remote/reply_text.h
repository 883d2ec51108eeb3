// The little parsing that headers, S3's XML and AWS's settings need.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace sluice::io::remote {

[[nodiscard]] std::string_view without_outer_spaces(std::string_view text);
[[nodiscard]] std::optional<u64> whole_number(std::string_view digits);

// What the next element of that name holds, as written. `xml` then starts after it.
// The element has no attributes, and holds none of its own name.
[[nodiscard]] std::optional<std::string_view> take_element(std::string_view& xml,
                                                           std::string_view name);
// The text of the first, with its entities replaced. Empty if there is none.
[[nodiscard]] std::string element_text(std::string_view xml, std::string_view name);

}  // namespace sluice::io::remote
