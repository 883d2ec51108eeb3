// Dates and timestamps as text and back. `type` is DATE, TIMESTAMP or TIMESTAMP_NS.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "table/type.h"

namespace sluice {

void append_temporal(std::string& out, i64 value, TypeId type);
[[nodiscard]] std::optional<i64> parse_temporal(std::string_view text, TypeId type);

}  // namespace sluice
