#pragma once

#include <string_view>
#include <vector>

namespace sluice::io::parquet {

// Arrow stores a duration as a bare integer, and says so only in its own schema, which it adds to
// the footer. Tells for each field of that schema whether it is one.
[[nodiscard]] std::vector<bool> find_durations(std::string_view encoded_schema);

}  // namespace sluice::io::parquet
