#pragma once

#include <string_view>
#include <vector>

#include "base/integers.h"

namespace sluice::io::parquet {

// Arrow stores a duration as a bare integer, and says so only in its own schema, which it adds to
// the footer. Gives each field's unit in nanoseconds, or 0 if it is no duration.
[[nodiscard]] std::vector<i64> find_durations(std::string_view encoded_schema);

}  // namespace sluice::io::parquet
